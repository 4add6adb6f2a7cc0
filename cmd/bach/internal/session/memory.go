package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/format"
)

// AddNote puts a note at the front of the working memory.
func (s *State) AddNote(content string, now format.Time) (format.Note, error) {
	if strings.TrimSpace(content) == "" {
		return format.Note{}, errors.New("the note is empty")
	}
	if err := format.CheckText("the note", content); err != nil {
		return format.Note{}, err
	}
	s.LastNote++
	note := format.Note{ID: s.LastNote, Content: content, CreatedAt: now}
	s.Memory = slices.Insert(s.Memory, 0, note)
	return note, nil
}

// DeleteNotes removes and returns the notes with these IDs, all or none.
func (s *State) DeleteNotes(ids []int) ([]format.Note, error) {
	for _, id := range ids {
		if !slices.ContainsFunc(s.Memory, func(n format.Note) bool { return n.ID == id }) {
			return nil, fmt.Errorf("there is no note %d; see bach memory read", id)
		}
	}
	gone := filter(s.Memory, func(n format.Note) bool { return slices.Contains(ids, n.ID) })
	s.Memory = filter(s.Memory, func(n format.Note) bool { return !slices.Contains(ids, n.ID) })
	return gone, nil
}

// ClearMemory removes and returns all notes.
func (s *State) ClearMemory() []format.Note {
	gone := s.Memory
	s.Memory = nil
	return gone
}
