// Package redact removes text from what bach has stored. A rule holds only salted hashes of its text, so it
// can be synced and stay in force without revealing it. Nothing here reads a file.
package redact

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/format"
)

// minText is the fewest characters that a rule's text may have.
const minText = 6

// A Rule masks one text, or silences one session.
type Rule struct {
	Session string `json:"session_id,omitempty"`
	Salt    string `json:"salt,omitempty"`
	Forms   []Form `json:"forms,omitempty"`
	Ends    []Ends `json:"ends,omitempty"`
}

// A Form is one spelling of a rule's text.
type Form struct {
	Length int         `json:"length"`   // in bytes
	Check  uint16      `json:"checksum"` // of the rolling hash; says where SHA256 is worth computing
	SHA256 format.Hash `json:"sha256"`   // of the salt and the text
	// Masked means that this is the text as bach stores a host's text, with a secret in it masked.
	Masked bool `json:"masked,omitzero"`
}

// ForText returns the rule for text, with any line ending, in either Unicode form and as JSON escapes it.
// The rule also matches each distinctive line of the text, and the other spellings that bach may have given
// it.
func ForText(text string, spellings ...string) (Rule, error) {
	text = plainText(text)
	if n := utf8.RuneCountInString(text); n < minText {
		return Rule{}, fmt.Errorf("the text has %d characters, and needs at least %d: "+
			"a shorter one would mask other words too", n, minText)
	}
	if err := format.CheckText("the text", text); err != nil {
		return Rule{}, err
	}
	if strings.Contains(text, secret.Masked) {
		return Rule{}, errors.New("the text has " + secret.Masked + " in it; give the part that is still to be masked")
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // it is valid UTF-8
	r := Rule{Salt: rand.Text()}
	forms := []string{
		text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		string(quoted[1 : len(quoted)-1]),
	}
	forms = append(forms, norm.NFC.String(text), norm.NFD.String(text))
	spaced := strings.Join(strings.Fields(text), " ") // as in a title
	for _, line := range slices.Concat(distinctiveLines(text), []string{text, spaced}, spellings) {
		for _, form := range []string{line, strings.Join(strings.Fields(line), " "), phrase.Safe(line)} {
			if len(form) >= minText {
				forms = append(forms, form, norm.NFC.String(form), norm.NFD.String(form))
			}
		}
		if ends := endsOf(r.Salt, line); len(line) > endSize && !slices.Contains(r.Ends, ends) {
			r.Ends = append(r.Ends, ends)
		}
	}
	// What is left beside a secret counts if it is more than the secret's name.
	if stored := secret.Mask(text); len(strings.Fields(stored)) > 2 {
		forms = append(forms, stored)
	}
	// Of a password with a space or a comma in it, only the first word was masked.
	if cut := strings.IndexAny(text, " ,;&\"'"); cut > 0 && len(text)-cut >= minText {
		forms = append(forms, secret.Masked+text[cut:])
	}
	for _, form := range slices.Concat(forms, chunks(text), chunks(spaced)) {
		f := Form{
			Length: len(form), Check: checksum(rollingHash(form)), SHA256: format.Sum([]byte(r.Salt + form)),
			Masked: strings.Contains(form, secret.Masked),
		}
		if len(form) >= minText && !slices.Contains(r.Forms, f) {
			r.Forms = append(r.Forms, f)
		}
	}
	r.SortForms()
	return r, nil
}

func plainText(typed string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(typed))
}

// distinctiveLines returns the lines of a multi-line text that other texts are unlikely to have.
func distinctiveLines(text string) (lines []string) {
	const most, shortest = 200, 8
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(lines) < most && len(line) >= shortest && distinctBytes(line) >= minText && line != text {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return len(a) - len(b) })
	return lines
}

// chunks splits the two ends of a long text into chunks, since a trail keeps only the ends of a long
// message. A chunk with few distinct bytes is left out: other texts have it too.
func chunks(text string) (parts []string) {
	const size, long, kept = chunkSize, 2 * chunkSize, 12 << 10
	for at := 0; at < len(text) && len(text) > long; at += size {
		part := text[min(at, len(text)-size):][:size]
		if (at < kept || at >= len(text)-kept) && distinctBytes(part) >= 12 {
			parts = append(parts, part)
		}
	}
	return parts
}

func distinctBytes(text string) int {
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(text)))))
}

// SortForms puts forms of one length together, for one pass to find. The first stays: it is the text itself.
func (r Rule) SortForms() {
	if len(r.Forms) > 0 {
		slices.SortStableFunc(r.Forms[1:], func(a, b Form) int { return a.Length - b.Length })
	}
}

// MostPasses is the limit on the sum of the rules' passes.
const MostPasses = 2000

// Passes returns how often a text has to be read to apply the rule. It is past the limit for a rule
// that bach cannot have made.
func (r Rule) Passes() int {
	const shortest = minText / 2 // composed letters take fewer bytes
	if len(r.Ends) > 1000 || slices.ContainsFunc(r.Forms, func(f Form) bool { return f.Length < shortest }) {
		return MostPasses + 1
	}
	passes := 0
	for forms := r.Forms; len(forms) > 0; passes++ {
		forms = forms[batchSize(forms):]
	}
	if passes > 700 { // three for each of a text's lines
		return MostPasses + 1
	}
	return max(passes, 1)
}

// Rules are all the rules in force in a project.
type Rules []Rule

// Covers reports whether the rules have one like r, whose text is given.
func (rules Rules) Covers(r Rule, text string) bool {
	if r.Session != "" {
		return rules.Silences(r.Session)
	}
	text = plainText(text)
	return slices.ContainsFunc(rules, func(old Rule) bool {
		return len(old.Forms) > 0 && old.Forms[0].SHA256 == format.Sum([]byte(old.Salt+text))
	})
}

// Include reports whether each of others is among the rules. A text's rule is known by its random salt.
func (rules Rules) Include(others Rules) bool {
	for _, other := range others {
		same := func(r Rule) bool { return r.Salt == other.Salt && r.Session == other.Session }
		if !slices.ContainsFunc(rules, same) {
			return false
		}
	}
	return true
}

// SilenceAny reports whether any session is silenced.
func (rules Rules) SilenceAny() bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Session != "" })
}

// Silences reports whether nothing of a session is kept but its tasks.
func (rules Rules) Silences(session string) bool {
	mayBeAlias := strings.HasPrefix(session, handedPrefix)
	return session != "" && slices.ContainsFunc(rules, func(r Rule) bool {
		return r.Session == session || mayBeAlias && slices.Contains(r.Sessions(), session)
	})
}

const handedPrefix = "handed-"

// HandedID returns the ID that a session or a piece of a hand-off gets if its own cannot be used here.
func HandedID(id string) string { return handedPrefix + format.Sum([]byte(id)).Short() }

// Sessions returns the rule's session, if it has one, with the IDs that it gets in hand-offs that go back and forth.
func (r Rule) Sessions() (ids []string) {
	const mostTrips = 8
	for id := r.Session; id != "" && len(ids) < mostTrips; id = HandedID(id) {
		ids = append(ids, id)
	}
	return ids
}
