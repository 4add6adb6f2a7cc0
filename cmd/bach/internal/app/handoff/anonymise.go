package handoff

import (
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// anonymise removes what identifies this machine from a snapshot's texts. Carried edits stay as they are.
func anonymise(snap *format.Snapshot, without func(string) string) {
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = without(*text)
		}
	}
	entry := func(e *format.Entry) { clean(&e.Text, &e.About, &e.Output, &e.Gist, &e.Dir, &e.Path) }
	piece := &snap.Summary.Work[0]
	clean(&piece.Title)
	snap.About = session.About(piece.Title)
	for i := range piece.Said {
		entry(&piece.Said[i].Entry)
	}
	for i := range snap.Summary.Sessions {
		x := &snap.Summary.Sessions[i]
		for j := range x.Trail {
			entry(&x.Trail[j])
		}
		clean(&x.Goal, &x.Reply)
		for j := range x.Prompts {
			clean(&x.Prompts[j])
		}
	}
	for _, tasks := range [][]format.Task{snap.OpenTasks, snap.Summary.DoneTasks} {
		for i := range tasks {
			clean(&tasks[i].Title, &tasks[i].Description, &tasks[i].BlockReason)
		}
	}
	for i := range snap.Memory {
		clean(&snap.Memory[i].Content)
	}
}
