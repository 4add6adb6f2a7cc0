package app

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Tasks and notes are added to this line, and reached by their numbers in any.

// A Task says which line it is in, if that is not the main one.
type Task struct {
	format.Task
	Line format.Line `json:"line,omitempty"`
}

// Tasks returns the open tasks of all lines, this one's first, and then the finished ones.
func (p *Project) Tasks() (all []Task, err error) {
	err = p.rehearse(func(t *tx) error {
		var done []Task
		for _, line := range t.allLines() {
			all = line.label(all, line.state.OpenTasks(line.Actor(line.state)))
			done = line.label(done, line.state.DoneTasks())
		}
		all = append(all, done...)
		return nil
	})
	return all, err
}

func (t *tx) label(list []Task, tasks []format.Task) []Task {
	for _, task := range tasks {
		if list = append(list, Task{Task: task}); t.Home.Line != format.MainLine {
			list[len(list)-1].Line = t.Home.Line
		}
	}
	return list
}

// Notes returns those of all lines, newest first.
func (p *Project) Notes() (all []format.Note, err error) {
	err = p.rehearse(func(t *tx) error {
		all = t.state.Memory
		for _, other := range t.otherLines() {
			if len(other.state.Memory) > 0 {
				all = slices.Concat(all, other.state.Memory)
				slices.SortStableFunc(all, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
			}
		}
		return nil
	})
	return all, err
}

// Edit changes this line's tasks or memory. With dryRun nothing is kept.
func (p *Project) Edit(dryRun bool, edit func(s *session.State, now format.Time) error) error {
	return p.edit(dryRun, func(t *tx) error { return edit(t.state, p.now()) })
}

func (p *Project) edit(dryRun bool, edit func(*tx) error) error {
	if !p.Home.Exists && !dryRun { // an edit that fails leaves no .bach behind
		if err := p.rehearse(edit); err != nil {
			return err
		}
	}
	return p.attempt(dryRun, func(t *tx) error {
		t.act()
		return edit(t)
	})
}

// sortOut returns which of the numbers each line has, or one that none has.
func (t *tx) sortOut(ids []int, has func(*session.State, int) bool) (byLine map[*tx][]int, unknown *int) {
	byLine = map[*tx][]int{}
	for _, id := range ids {
		line := t
		if !has(t.state, id) {
			i := slices.IndexFunc(t.otherLines(), func(other *tx) bool { return has(other.state, id) })
			if i < 0 {
				return nil, &id
			}
			line = t.others[i]
		}
		byLine[line] = append(byLine[line], id)
	}
	return byLine, nil
}

// ChangeTasks calls change with the tasks that sel picks in each line, and returns
// them as it left them. An age alone picks in this line only.
func (p *Project) ChangeTasks(sel session.Selection, dryRun bool, change func(*session.State, []format.Task, format.Time) error) (all []format.Task, err error) {
	err = p.edit(dryRun, func(t *tx) (err error) {
		all = nil
		byLine, unknown := t.sortOut(sel.IDs, func(s *session.State, id int) bool {
			_, err := s.Task(id)
			return err == nil
		})
		if unknown != nil {
			return session.NoTask(*unknown)
		}
		sel := sel
		if sel.Session != "" {
			if sel.Session, _, err = t.findSession(sel.Session); err != nil {
				return err
			}
		}
		for _, line := range append([]*tx{t}, t.others...) {
			part := sel
			if part.IDs = byLine[line]; len(part.IDs) == 0 && (len(sel.IDs) > 0 || sel.Session == "" && line != t) {
				continue
			}
			tasks := line.state.Select(part)
			if err := change(line.state, tasks, p.now()); err != nil {
				return err
			}
			all, line.altered = append(all, tasks...), len(tasks) > 0
		}
		return nil
	})
	return all, err
}

// DeleteNotes removes and returns the notes with these numbers, all or none.
func (p *Project) DeleteNotes(ids []int, dryRun bool) (gone []format.Note, err error) {
	err = p.edit(dryRun, func(t *tx) error {
		byLine, unknown := t.sortOut(ids, func(s *session.State, id int) bool {
			return slices.ContainsFunc(s.Memory, func(n format.Note) bool { return n.ID == id })
		})
		if unknown != nil {
			return fmt.Errorf("there is no note %d; see bach memory read", *unknown)
		}
		for _, line := range append([]*tx{t}, t.others...) {
			notes := line.state.DeleteNotes(func(n format.Note) bool { return slices.Contains(byLine[line], n.ID) })
			gone, line.altered = append(gone, notes...), len(notes) > 0
		}
		return nil
	})
	return gone, err
}

// ClearNotes removes and returns this line's notes.
func (p *Project) ClearNotes(dryRun bool) (gone []format.Note, err error) {
	err = p.edit(dryRun, func(t *tx) error {
		gone = t.state.DeleteNotes(func(format.Note) bool { return true })
		return nil
	})
	return gone, err
}

// AddNote adds a note to this line. It is a session's if the caller names one.
func (p *Project) AddNote(text string) (note format.Note, err error) {
	err = p.edit(false, func(t *tx) (err error) {
		if note, err = t.state.AddNote(text, p.now()); err == nil {
			note.SessionID = p.named(t.state)
			t.state.Memory[0] = note
		}
		return err
	})
	return note, err
}
