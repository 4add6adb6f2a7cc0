package trail

import (
	"strings"

	"bach/format"
)

// sameEvent reports whether two items are one event. Where a hook and a transcript word it differently,
// heard is the hook's.
func sameEvent(heard, read Item) bool {
	stopped := heard.Kind == format.InterruptEntry || heard.Kind == format.RejectionEntry
	if read.Terse && stopped && read.Kind == format.CommandEntry {
		return textPrefix(heard.About) == textPrefix(read.Text)
	}
	if read.Terse && heard.Kind == format.ReplyEntry && read.Kind == heard.Kind &&
		strings.HasPrefix(read.Text, textPrefix(heard.Text)) {
		return true // the row may go on with what the model thought
	}
	if heard.Kind != read.Kind { // Codex's hooks tell neither a rejection from an interrupt nor a read from a command
		return heard.Kind == format.InterruptEntry && read.Kind == format.RejectionEntry ||
			heard.Kind == format.CommandEntry && read.Kind == format.ReadEntry &&
				heard.Ref != "" && heard.Ref == read.Ref
	}
	switch heard.Kind {
	case format.PromptEntry:
		return !keysDiffer(heard.Turn, read.Turn) && samePrompt(heard, read)
	case format.ReplyEntry: // Gemini's hook has all of a turn's words in one
		return strings.HasSuffix(heard.Text, read.Text[max(0, len(read.Text)-200):])
	case format.StopEntry, format.InterruptEntry, format.CompactionEntry:
		return true
	case format.ReportEntry, format.ActEntry, format.CallEntry:
		if heard.About != read.About {
			return false
		}
	}
	return heard.Back == read.Back && heard.Until == read.Until &&
		!keysDiffer(heard.Ref, read.Ref) && heard.Path == read.Path &&
		heard.Commit == read.Commit && textPrefix(heard.Text) == textPrefix(read.Text)
}

// SameStep reports whether an item that has been read afresh from a transcript may be a step of the trail.
func SameStep(step, read Item) bool {
	if step.Ref != "" && step.Ref == read.Ref { // a project that has moved has other paths
		read.Path = step.Path
	}
	return step.Kind == read.Kind && sameEvent(step, read)
}

// samePrompt compares two prompts as they were typed, and as the host reworded them.
func samePrompt(heard, read Item) bool {
	return textPrefix(heard.Text) == textPrefix(read.Text) ||
		read.Alias != "" && textPrefix(heard.Text) == textPrefix(read.Alias) ||
		heard.Expands && textPrefix(heard.Alias) == textPrefix(read.Text)
}

// keysDiffer reports whether two keys are both known and not equal.
func keysDiffer(a, b string) bool { return a != "" && b != "" && a != b }

// textPrefix returns the start of a text, which truncation never changes.
func textPrefix(text string) string { return text[:min(len(text), 120)] }

// mergeTerse merges a hook's entry and a terse row. All that the row can add is why a turn was cut off.
func mergeTerse(heard, row format.Entry) format.Entry {
	if row.Kind == format.StopEntry && row.Outcome != format.Finished {
		heard.Outcome, heard.Text = row.Outcome, row.Text
	}
	return heard
}
