package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/secret"
	"bach/format"
)

const hashBase = 0x9E3779B97F4A7C15

// rollingHash returns a hash that can be moved along a text a byte at a time.
func rollingHash(text string) (sum uint64) {
	for i := range len(text) {
		sum = (sum + uint64(text[i])) * hashBase
	}
	return sum
}

func checksum(sum uint64) uint16 { return uint16(sum >> 48) }

// A span is the byte range of a match.
type span struct{ from, to int }

// find adds the matches of forms that are all of one length.
func find(forms []Form, salt, text string, found []span) []span {
	length := forms[0].Length
	if length < 1 || length > len(text) {
		return found
	}
	var checks [1 << 10]bool // a filter, indexed by a checksum's low bits
	for _, f := range forms {
		checks[f.Check%uint16(len(checks))] = true
	}
	sum, weight := rollingHash(text[:length]), uint64(1)
	for range length {
		weight *= hashBase
	}
	for from, to := 0, length; ; from, to = from+1, to+1 {
		if check := checksum(sum); checks[check%uint16(len(checks))] && slices.ContainsFunc(forms, func(f Form) bool {
			return f.Check == check && format.Sum([]byte(salt+text[from:to])) == f.SHA256
		}) {
			found = append(found, wholeRunes(text, span{from, to}))
		}
		if to == len(text) {
			return found
		}
		sum = (sum - weight*uint64(text[from]) + uint64(text[to])) * hashBase
	}
}

// wholeRunes widens a span to whole characters.
func wholeRunes(text string, s span) span {
	for s.from > 0 && !utf8.RuneStart(text[s.from]) {
		s.from--
	}
	for s.to < len(text) && !utf8.RuneStart(text[s.to]) {
		s.to++
	}
	return s
}

// Text masks all matches. An existing mask is never part of a match, unless the form contains one too.
func (rules Rules) Text(text string) string {
	if len(rules) == 0 || len(text) < minText {
		return text
	}
	if !strings.Contains(text, secret.Masked) {
		return rules.mask(text, false)
	}
	text = rules.mask(text, true)
	pieces := strings.Split(text, secret.Masked)
	for i, piece := range pieces {
		pieces[i] = rules.mask(piece, false)
	}
	return strings.Join(pieces, secret.Masked)
}

// Match reports whether any rule matches text.
func (rules Rules) Match(text string) bool { return rules.Text(text) != text }

// batchSize counts the leading forms that one pass over a text can find together.
func batchSize(forms []Form) int {
	n := 1
	for n < len(forms) && forms[n].Length == forms[0].Length && forms[n].Masked == forms[0].Masked {
		n++
	}
	return n
}

// mask replaces the matches of the forms that have a mask in them, or else of all others.
func (rules Rules) mask(text string, masked bool) string {
	var found []span
	for _, r := range rules {
		for forms := r.Forms; len(forms) > 0; {
			n := batchSize(forms)
			if forms[0].Masked == masked {
				found = find(forms[:n], r.Salt, text, found)
			}
			forms = forms[n:]
		}
	}
	if !masked {
		found = rules.atCuts(text, found)
	}
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	end := 0
	for i, s := range found {
		if s.from > end || i == 0 {
			out.WriteString(text[end:s.from] + secret.Masked)
		}
		end = max(end, s.to)
	}
	return out.String() + text[end:]
}
