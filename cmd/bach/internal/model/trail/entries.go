package trail

import (
	"slices"

	"bach/format"
)

// OpensTurn reports whether e is a prompt that begins a turn.
func OpensTurn(e format.Entry) bool { return e.Kind == format.PromptEntry && !e.MidTurn }

// FromUser reports whether e is the user's doing.
func FromUser(e format.Entry) bool {
	switch e.Kind {
	case format.PromptEntry, format.AnswerEntry, format.RejectionEntry, format.InterruptEntry, format.HostEntry:
		return true
	}
	return false
}

// Worked reports whether a session changed or planned anything.
func Worked(entries []format.Entry) bool {
	return slices.ContainsFunc(entries, func(e format.Entry) bool {
		return e.Kind == format.PlanEntry || ChangesFiles(e)
	})
}

// ChangesFiles reports whether e plainly changed the project's files.
func ChangesFiles(e format.Entry) bool {
	return e.Kind == format.EditEntry || e.Kind == format.CommitEntry ||
		e.Kind == format.CommandEntry && Command(e).Writes()
}

// Edits is [ChangesFiles] without what git does.
func Edits(e format.Entry) bool {
	return e.Kind == format.EditEntry || e.Kind == format.CommandEntry && Command(e).Edits()
}

// Stopped returns how the last turn ended, or "" if it has not.
func Stopped(entries []format.Entry) format.Outcome {
	end := Ending(entries)
	if end.Kind == format.InterruptEntry || end.Kind == format.RejectionEntry {
		return format.Interrupted
	}
	return end.Outcome
}

// Ending returns the entry that says how the last turn stopped: a stop, an
// interrupt or a rejection. For a turn that was cut off it returns the zero Entry.
func Ending(entries []format.Entry) format.Entry {
	for _, e := range slices.Backward(entries) {
		switch {
		case IsAside(e):
		case e.Kind == format.StopEntry, e.Kind == format.InterruptEntry, e.Kind == format.RejectionEntry:
			return e
		default:
			return format.Entry{}
		}
	}
	return format.Entry{}
}

// IsAside reports whether e may come after a turn has ended, without beginning another.
func IsAside(e format.Entry) bool {
	switch e.Kind {
	case format.HostEntry, format.CompactionEntry, format.RewoundEntry, format.PictureEntry, format.ReportEntry,
		format.InstructionEntry:
		return true
	}
	return e.Background && e.Outcome != format.Unfinished
}

// WentWrong reports whether a command failed, or ended with errors.
func WentWrong(e format.Entry) bool { return e.Outcome == format.Failed || e.Outcome == format.Errors }

// Numbered returns a copy of entries with their steps, given how many came before them.
func Numbered(entries []format.Entry, before int) []format.Entry {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Step = before + i + 1
	}
	return entries
}

// NumberedEntries returns the entries of all of a trail's steps.
func NumberedEntries(steps []*Item) []format.Entry {
	entries := make([]format.Entry, len(steps))
	for i, it := range steps {
		entries[i] = it.Entry
		entries[i].Step = i + 1
	}
	return entries
}

// LastAt returns the time of the latest entry.
func LastAt(entries []format.Entry) (at format.Time) {
	for _, e := range entries {
		at = max(at, e.At)
	}
	return at
}
