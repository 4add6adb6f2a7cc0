package session

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// TrailFunc returns the trail of a session.
type TrailFunc func(Session) []format.Entry

// TrailInRecord is the Trails that needs only a session's record. Where that has no trail, or
// only its end, the goal, prompts and reply stand in.
func TrailInRecord(x Session) (entries []format.Entry) {
	if len(x.Trail) > 0 && x.TrailBefore.IsZero() {
		return x.Trail
	}
	if end := x.Trail; len(end) > 0 {
		x.Trail = nil
		return append(filter(TrailInRecord(x), func(e format.Entry) bool {
			return e.Kind != format.StopEntry && !slices.ContainsFunc(end, func(other format.Entry) bool { return Capture(other.Text) == e.Text })
		}), end...)
	}
	prompts := x.Prompts
	if x.Goal != "" && !slices.Contains(prompts, x.Goal) {
		prompts = slices.Concat([]string{x.Goal}, prompts)
	}
	for _, prompt := range prompts {
		entries = append(entries, format.Entry{Kind: format.PromptEntry, Text: prompt, Handed: x.Handed})
	}
	reply := format.Entry{Kind: format.ReplyEntry, Text: x.Reply}
	switch n := len(entries); {
	case x.Reply == "":
	case x.Awaiting && n > 0:
		return slices.Insert(entries, n-1, reply)
	default:
		entries = append(entries, reply)
	}
	if len(entries) > 0 && !x.Awaiting {
		entries = append(entries, format.Entry{Kind: format.StopEntry, Outcome: format.Finished})
	}
	return entries
}

// About returns as much of a request as a line of a listing has room for.
func About(request string) string {
	const room = 80
	return phrase.Shorten(strings.Join(strings.Fields(request[:min(len(request), 20*room)]), " "), room)
}

// Request returns the last prompt of a session's record that said something.
func Request(x format.Session) string {
	for _, prompt := range slices.Backward(x.Prompts) {
		if trail.StatesRequest(prompt) {
			return prompt
		}
	}
	return x.Goal
}
