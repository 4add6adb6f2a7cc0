package session

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"bach/format"
)

// AddNote puts a note at the front of the working memory. The session that wrote it may be "".
func (s *State) AddNote(content, session string, now format.Time) (format.Note, error) {
	if strings.TrimSpace(content) == "" {
		return format.Note{}, errors.New("the note is empty")
	}
	if err := format.CheckText("the note", content); err != nil {
		return format.Note{}, err
	}
	s.LastNote++
	note := format.Note{ID: s.LastNote, Content: content, CreatedAt: now, SessionID: session}
	s.Memory = slices.Insert(s.Memory, 0, note)
	return note, nil
}

// DeleteNotes removes and returns the notes that match.
func (s *State) DeleteNotes(match func(format.Note) bool) []format.Note {
	gone := filter(s.Memory, match)
	s.Memory = filter(s.Memory, func(n format.Note) bool { return !match(n) })
	var ids []identity
	for _, n := range gone {
		ids = append(ids, noteIdentity(n))
	}
	s.recordFate(deleted, ids...)
	return gone
}

// addNotes inserts notes from elsewhere, keeping the list newest first.
func (s *State) addNotes(notes []format.Note) {
	if len(notes) > 0 {
		s.Memory = slices.Concat(s.Memory, notes)
		s.renumberItems() // before sorting, so that our notes keep their numbers
		slices.SortStableFunc(s.Memory, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	}
}
