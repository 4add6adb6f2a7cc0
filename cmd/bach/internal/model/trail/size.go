package trail

import (
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/shell"
	"bach/format"
)

// Size returns an upper bound on the bytes that e takes in a snapshot.
func Size(e format.Entry) int {
	const keys, eachKey = 110, 25 // with their indentation
	size := keys
	for _, text := range [...]string{e.Text, e.About, e.Path, e.Commit, string(e.Outcome), e.Output, e.Gist, e.Dir} {
		if text != "" {
			size += eachKey + len(text)
		}
		for i := range len(text) {
			switch c := text[i]; {
			case c == '\n', c == '\t', c == '"', c == '\\':
				size++
			case c < ' ':
				size += len(`u0000`)
			}
		}
	}
	if e.Exit != 0 || e.MidTurn || e.ResetsAt != 0 || e.Check || e.Added+e.Removed != 0 {
		size += 2 * eachKey
	}
	return size
}

// Dispensable reports whether an item may be dropped once a trail is past [format.MaxTrail].
func Dispensable(it Item) bool {
	return it.Kind == format.ReadEntry || it.Kind == format.CallEntry ||
		it.Kind == format.CommandEntry && Check(it.Entry) == "" && len(Command(it.Entry).Outward()) == 0
}

// IsClipped reports whether [Clip] may have cut an entry's text.
func IsClipped(e format.Entry) bool { return len(e.Text) > 512 && strings.Contains(e.Text, phrase.Gap) }

// Clip truncates e to the size limit for its kind, and copies its strings so that the transcript row they
// point into can be freed. They must be masked already.
func Clip(e format.Entry) format.Entry {
	limit := 16 << 10
	switch e.Kind {
	case format.PlanEntry:
		limit = 96 << 10
	case format.ReplyEntry, format.ReportEntry:
		limit = 6 << 10
	case format.CommandEntry, format.CommitEntry, format.StopEntry, format.CallEntry:
		limit = 1 << 10
	}
	if e.Kind == format.CommandEntry && len(e.Text) > limit {
		e.Gist = shell.Parse(e.Text).Gist()
	}
	e.Text, e.About = strings.Clone(phrase.Shorten(e.Text, limit)), strings.Clone(phrase.Shorten(e.About, 1<<10))
	e.Path, e.Commit, e.Output = strings.Clone(e.Path), strings.Clone(e.Commit), strings.Clone(e.Output)
	e.Dir = strings.Clone(e.Dir)
	return e
}
