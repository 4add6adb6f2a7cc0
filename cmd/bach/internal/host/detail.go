package host

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/verdict"
	"bach/format"

	"github.com/tidwall/gjson"
)

// A Detail is what a transcript has of a step, and the trail does not keep. It leaves this package only masked.
type Detail struct {
	entry  format.Entry // as it was before masking and truncation
	output string
	input  gjson.Result
	polls  string
	mask   func(string) string
}

func (f *Feed) detail(whole format.Entry) Detail {
	d := Detail{entry: whole, output: f.output, mask: f.mask}
	if f.call != nil && HasOutput(whole) {
		d.input, d.polls = f.call.Input, f.call.Polls
		if whole.Kind != format.CommandEntry || whole.Outcome == format.Unfinished && d.output == "" {
			d.output = f.call.told()
		}
	}
	return d
}

// HasOutput reports whether an entry is a tool call that has been answered, if only to say that it runs on.
func HasOutput(e format.Entry) bool {
	switch e.Kind {
	case format.CommandEntry, format.ReadEntry, format.EditEntry, format.CallEntry, format.ActEntry:
		return e.Outcome != format.Unfinished || e.Background
	}
	return false
}

// LongestShown is how much of a text is shown on demand. The rest is cut from its middle, with a mark.
const LongestShown = 32 << 10

// Text returns the step's own text whole, or "" if it may not be shown.
func (d Detail) Text() string {
	if runsRedact(d.entry.Text) {
		return ""
	}
	text := d.entry.Text
	if d.entry.Kind == format.CommandEntry {
		text = withoutCredentials(text)
	}
	return phrase.Shorten(d.mask(text), maskWindow)
}

// Arguments returns a call's arguments, one to a line, or "" if they may not be shown.
func (d Detail) Arguments() string {
	if d.whyWithheld() != "" {
		return ""
	}
	var lines []string
	d.input.ForEach(func(name, value gjson.Result) bool {
		lines = append(lines, strings.TrimPrefix(name.Str+": ", ": ")+value.String())
		return true
	})
	return phrase.Shorten(d.mask(strings.Join(lines, "\n")), LongestShown)
}

// Output returns what the tool printed, or why that is withheld.
func (d Detail) Output() (output, withheld string) {
	if withheld = d.whyWithheld(); withheld != "" {
		return "", withheld
	}
	return phrase.Shorten(d.mask(verdict.WithoutColour(d.output)), LongestShown), ""
}

// Find returns the output, masked, if it matches and is not withheld, or else "". Of a huge one it takes only the part
// around the words.
func (d Detail) Find(matches func(text string) bool, words []string) string {
	if !matches(d.output) || d.whyWithheld() != "" {
		return ""
	}
	text := d.output
	if len(text) > 2*maskWindow { // only so much is masked at once
		lower := strings.ToLower(text)
		at := phrase.Find(lower, strings.Join(words, " "))
		if at < 0 {
			at = strings.Index(lower, slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
		}
		at = min(max(at, 0), len(text))
		text = text[max(0, at-maskWindow):min(len(text), at+maskWindow)]
	}
	if text = d.mask(verdict.WithoutColour(text)); !matches(text) {
		return ""
	}
	return text
}
