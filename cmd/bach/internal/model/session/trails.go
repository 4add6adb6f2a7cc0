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

// TrailInRecord is the TrailFunc that needs only a session's record. Where that has no trail, or only its
// tail, entries are made from the goal, prompts and reply.
func TrailInRecord(x Session) (entries []format.Entry) {
	if len(x.Trail) > 0 && x.TrailBefore.IsZero() {
		return x.Trail
	}
	if end := x.Trail; len(end) > 0 {
		x.Trail = nil
		return append(filter(TrailInRecord(x), func(e format.Entry) bool {
			sameText := func(other format.Entry) bool { return Capture(other.Text) == e.Text }
			return e.Kind != format.StopEntry && !slices.ContainsFunc(end, sameText)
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

// About shortens a request to fit one line of a listing.
func About(request string) string {
	const room = 80
	return phrase.Shorten(strings.Join(strings.Fields(request[:min(len(request), 20*room)]), " "), room)
}

// Request returns the last prompt in a session's record that states a request, or else its goal.
func Request(x format.Session) string {
	for _, prompt := range slices.Backward(x.Prompts) {
		if trail.StatesRequest(prompt) {
			return prompt
		}
	}
	return x.Goal
}
