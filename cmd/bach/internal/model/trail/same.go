package trail

import (
	"strings"

	"bach/format"
)

// same reports whether two items are one event. Where a hook and a transcript
// word it differently, heard is the hook's.
func same(heard, read Item) bool {
	if read.Terse && (heard.Kind == format.InterruptEntry || heard.Kind == format.RejectionEntry) && read.Kind == format.CommandEntry {
		return start(heard.About) == start(read.Text)
	}
	if read.Terse && heard.Kind == format.ReplyEntry && read.Kind == heard.Kind && strings.HasPrefix(read.Text, start(heard.Text)) {
		return true // the row may go on with what the model thought
	}
	if heard.Kind != read.Kind { // Codex's hooks tell neither a rejection from an interrupt nor a read from a command
		return heard.Kind == format.InterruptEntry && read.Kind == format.RejectionEntry ||
			heard.Kind == format.CommandEntry && read.Kind == format.ReadEntry && heard.Ref != "" && heard.Ref == read.Ref
	}
	switch heard.Kind {
	case format.PromptEntry:
		return !differ(heard.Turn, read.Turn) && samePrompt(heard, read)
	case format.ReplyEntry: // Gemini's hook has all of a turn's words in one
		return strings.HasSuffix(heard.Text, read.Text[max(0, len(read.Text)-200):])
	case format.StopEntry, format.InterruptEntry, format.CompactionEntry:
		return true
	case format.ReportEntry, format.ActEntry:
		if heard.About != read.About {
			return false
		}
	}
	return heard.Back == read.Back && !differ(heard.Ref, read.Ref) && heard.Path == read.Path && heard.Commit == read.Commit && start(heard.Text) == start(read.Text)
}

// samePrompt compares two prompts as they were typed, and as the host reworded them.
func samePrompt(heard, read Item) bool {
	return start(heard.Text) == start(read.Text) ||
		read.Alias != "" && start(heard.Text) == start(read.Alias) ||
		heard.Expands && start(heard.Alias) == start(read.Text)
}

// differ reports two keys that are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// start is as much of a text as no shortening changes.
func start(text string) string { return text[:min(len(text), 120)] }

// better joins a hook's entry and a terse row. The row knows more only of why a turn was cut off.
func better(heard, row format.Entry) format.Entry {
	if row.Kind == format.StopEntry && row.Outcome != format.Finished {
		heard.Outcome, heard.Text = row.Outcome, row.Text
	}
	return heard
}
