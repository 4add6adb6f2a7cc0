package host

import (
	"bytes"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/verdict"
	"bach/format"

	"github.com/tidwall/gjson"
)

// A Detail is what a transcript has of a step, and the trail does not keep. It leaves this package only masked.
type Detail struct {
	entry  format.Entry // as it was before masking and truncation
	output string
	input  gjson.Result
	mask   func(string) string
}

func (f *Feed) detail(whole format.Entry) Detail {
	d := Detail{entry: whole, output: f.output, mask: f.mask}
	if f.call != nil && HasOutput(whole) {
		d.input = f.call.Input
		if whole.Kind != format.CommandEntry {
			d.output = f.call.told()
		}
	}
	return d
}

// HasOutput reports whether an entry is a tool call that has been answered.
func HasOutput(e format.Entry) bool {
	switch e.Kind {
	case format.CommandEntry, format.ReadEntry, format.EditEntry, format.CallEntry, format.ActEntry:
		return e.Outcome != format.Unfinished
	}
	return false
}

// longestShown is how much of a text is shown on demand. The rest is cut from its middle, with a mark.
const longestShown = 32 << 10

// Text returns the step's own text whole, or "" if it may not be shown.
func (d Detail) Text() string {
	if runsRedact(d.entry.Text) {
		return ""
	}
	return phrase.Shorten(d.mask(d.entry.Text), maskWindow)
}

// Output returns what the tool printed, or why that is withheld.
func (d Detail) Output() (output, withheld string) {
	if withheld = d.whyWithheld(); withheld != "" {
		return "", withheld
	}
	return phrase.Shorten(d.mask(verdict.WithoutColour(d.output)), longestShown), ""
}

// Find returns the lines of the output around the first that matches, masked, or "" if none does or it is withheld.
func (d Detail) Find(matches func(text string) bool, first string) string {
	if !matches(d.output) || d.whyWithheld() != "" {
		return ""
	}
	text := d.output
	if len(text) > 2*maskWindow { // only so much is masked at once
		at := min(max(strings.Index(strings.ToLower(text), first), 0), len(text))
		text = text[max(0, at-maskWindow):min(len(text), at+maskWindow)]
	}
	if text = d.mask(verdict.WithoutColour(text)); !matches(text) {
		return ""
	}
	return text
}

// namedFile matches where the output of grep or diff, or of head with several files, names a file that it quotes.
var namedFile = phrase.Pattern(`(?m)^(?:\+\+\+ b/|--- a/|==> |File: )([^\s]+)|^([^\s:]+?)(?::|-\d+-)`)

func (d Detail) whyWithheld() string {
	const credentials = "it has read a file of credentials"
	e := d.entry
	named := []string{e.Path, e.Text, e.Dir}
	if e.Kind != format.EditEntry && e.Kind != format.CommandEntry {
		d.input.ForEach(func(_, value gjson.Result) bool {
			named = append(named, value.String())
			return true
		})
	}
	line := shell.Parse(e.Text)
	switch {
	case runsRedact(e.Text):
		return "it ran bach redact"
	case e.Kind == format.CommandEntry && line.PrintsEnvironment(), strings.Contains(e.Text+e.Path, "/environ"):
		return "it has printed the environment"
	case namesCredentials(strings.Join(named, " ")):
		return credentials
	}
	for _, quoted := range namedFile().FindAllStringSubmatch(d.output, -1) {
		if name := quoted[1] + quoted[2]; strings.ContainsAny(name, "./") && secret.InName(name) {
			return credentials
		}
	}
	return ""
}

// namesCredentials reports whether a text names a file of credentials, or has a pattern that may.
func namesCredentials(text string) bool {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=<>|;&(){}[],:", r) }
	return slices.ContainsFunc(strings.FieldsFunc(strings.ReplaceAll(text, `\`, "/"), separates), func(word string) bool {
		hidesEnv, _ := path.Match(path.Base(word), ".env") // a bad pattern matches nothing
		return secret.InName(strings.NewReplacer("*", "", "?", "").Replace(word)) || secret.InName(word) ||
			hidesEnv && strings.HasPrefix(path.Base(word), ".")
	})
}

// Reveal reads a transcript, and shows each of its items to see for as long as that returns true. If needle is not
// empty, only the first row and those that have it are read, which is several times faster.
func (h *Host) Reveal(path, needle string, s Setting, see func(trail.Item, Detail) bool) error {
	var input io.Reader
	file, _, err := openTranscript(path)
	if err == nil {
		defer file.Close()
		input = file
	} else if h.Export == nil {
		return err
	} else {
		data, err := h.Export(path)
		if err != nil {
			return err
		}
		input = bytes.NewReader(data)
	}
	more := true
	s.Reveal = func(it trail.Item, d Detail) { more = more && see(it, d) }
	f, reader := &Feed{setting: s, file: filepath.Base(path), dir: s.Dir}, h.NewReader()
	return scanRows(input, func(row gjson.Result, at int64) bool {
		if at == 0 || strings.Contains(row.Raw, needle) {
			reader.Row(f, row)
			f.Items = f.Items[max(0, len(f.Items)-1):]
		}
		return more
	})
}
