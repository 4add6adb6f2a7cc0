// Package items lists and changes tasks and notes. An item is added to the current line, and can be reached
// by its number from any line.
package items

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Task says which line it is in, if that is not the main one.
type Task struct {
	format.Task
	Line format.Line `json:"line,omitempty"`
}

// Tasks returns the open tasks of all lines, this one's first, and then the finished ones.
func Tasks(p *project.Project) (all []Task, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) error {
		var done []Task
		for _, line := range t.Lines() {
			all = appendWithLine(line, all, line.State.OpenTasks(line.Project.Actor(line.State)))
			done = appendWithLine(line, done, line.State.DoneTasks())
		}
		all = append(all, done...)
		return nil
	})
	return all, err
}

func appendWithLine(line *txn.Line, list []Task, tasks []format.Task) []Task {
	for _, task := range tasks {
		list = append(list, Task{Task: task})
		if line.State.Line != format.MainLine {
			list[len(list)-1].Line = line.State.Line
		}
	}
	return list
}

// Notes returns the notes of all lines, newest first.
func Notes(p *project.Project) (all []format.Note, err error) {
	err = txn.View(p, txn.Options{}, func(t *txn.Tx) error {
		all = t.State.Memory
		for _, other := range t.OtherLines() {
			if len(other.State.Memory) > 0 {
				all = slices.Concat(all, other.State.Memory)
				slices.SortStableFunc(all, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
			}
		}
		return nil
	})
	return all, err
}

// AddTask adds a task to this line.
func AddTask(p *project.Project, task format.Task) (added format.Task, err error) {
	err = edit(p, func(t *txn.Tx) (err error) {
		task.AddedIn = t.Caller()
		added, err = t.State.AddTask(task, p.Now())
		return err
	})
	return added, err
}

func edit(p *project.Project, change func(*txn.Tx) error) error {
	if !p.Home.Exists && !p.DryRun() { // an edit that fails leaves no .bach behind
		if err := txn.View(p, txn.Options{}, change); err != nil {
			return err
		}
	}
	return txn.Update(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) error {
		t.Act()
		return change(t)
	})
}

// groupByLine groups the IDs by the line that has each, or returns the first that no line has.
func groupByLine(t *txn.Tx, ids []int, has func(*session.State, int) bool) (byLine map[*txn.Line][]int, unknown *int) {
	byLine = map[*txn.Line][]int{}
	for _, id := range ids {
		lines := t.Lines()
		i := slices.IndexFunc(lines, func(line *txn.Line) bool { return has(line.State, id) })
		if i < 0 {
			return nil, &id
		}
		byLine[lines[i]] = append(byLine[lines[i]], id)
	}
	return byLine, nil
}

// ChangeTasks calls change with the tasks that sel selects in each line, and returns them as changed. A
// selection by age alone covers only this line.
func ChangeTasks(
	p *project.Project, sel session.Selection, change func(*session.State, []format.Task, format.Time) error,
) (all []format.Task, err error) {
	err = edit(p, func(t *txn.Tx) (err error) {
		all = nil
		byLine, unknown := groupByLine(t, sel.IDs, func(s *session.State, id int) bool {
			_, err := s.Task(id)
			return err == nil
		})
		if unknown != nil {
			return session.NoTask(*unknown)
		}
		sel := sel
		if sel.Session != "" {
			x, err := t.FindSession(sel.Session)
			if err != nil {
				return err
			}
			sel.Session = x.ID
		}
		for _, line := range t.Lines() {
			part := sel
			part.IDs = byLine[line]
			if len(part.IDs) == 0 && (len(sel.IDs) > 0 || sel.Session == "" && line.State != t.State) {
				continue
			}
			tasks := line.State.Select(part)
			if err := change(line.State, tasks, p.Now()); err != nil {
				return err
			}
			all, line.Changed = append(all, tasks...), len(tasks) > 0
		}
		return nil
	})
	return all, err
}

// DeleteNotes removes and returns the notes with these numbers, all or none.
func DeleteNotes(p *project.Project, ids []int) (gone []format.Note, err error) {
	err = edit(p, func(t *txn.Tx) error {
		byLine, unknown := groupByLine(t, ids, func(s *session.State, id int) bool {
			return slices.ContainsFunc(s.Memory, func(n format.Note) bool { return n.ID == id })
		})
		if unknown != nil {
			return fmt.Errorf("there is no note %d; see bach memory read", *unknown)
		}
		for _, line := range t.Lines() {
			notes := line.State.DeleteNotes(func(n format.Note) bool { return slices.Contains(byLine[line], n.ID) })
			gone, line.Changed = append(gone, notes...), len(notes) > 0
		}
		return nil
	})
	return gone, err
}

// ClearNotes removes and returns this line's notes.
func ClearNotes(p *project.Project) (gone []format.Note, err error) {
	err = edit(p, func(t *txn.Tx) error {
		gone = t.State.DeleteNotes(func(format.Note) bool { return true })
		return nil
	})
	return gone, err
}

// AddNote adds a note to this line. It is a session's if the caller names one.
func AddNote(p *project.Project, text string) (note format.Note, err error) {
	err = edit(p, func(t *txn.Tx) (err error) {
		note, err = t.State.AddNote(text, t.Caller(), p.Now())
		return err
	})
	return note, err
}
