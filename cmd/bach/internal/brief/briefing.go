// Package brief chooses and writes what a model is told. It reads no file or clock.
package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// How much a briefing shows when there is room.
const (
	briefTasks    = 10
	briefDone     = 3
	briefNotes    = 5
	briefFiles    = 20
	briefSessions = 3
)

const howToRecord = "Tasks outlast this session when recorded with `bach task add \"TITLE\"`; `bach task done ID` closes one.\n" +
	"Findings and decisions are kept with `bach memory write \"TEXT\"`; `bach memory delete ID` drops one.\n"

// Write returns Markdown of at most budget bytes that tells a model where work
// stands. Stored text always follows words of bach's on one line, so it cannot
// pass for the briefing's structure.
func Write(b Facts, budget int) string {
	d := draft{Facts: b}
	d.chooseSessions()
	return layout(d.sections(), budget)
}

type draft struct {
	Facts
	featured *format.Session  // the session told in full, if any
	others   []format.Session // those that get one line
	older    int              // those that are only counted
}

func (d *draft) chooseSessions() {
	var worked []format.Session
	for _, x := range d.State.Sessions {
		switch {
		case d.State.Idle(x):
		case x.ID == d.Viewer && x.Goal != "":
			worked = slices.Insert(worked, 0, x.Session)
		default:
			worked = append(worked, x.Session)
		}
	}
	d.others, d.older = worked[:min(len(worked), briefSessions)], max(0, len(worked)-briefSessions)
	if i := slices.IndexFunc(d.others, func(x format.Session) bool { return x.Goal != "" }); i >= 0 && d.Occasion != session.Cleared {
		d.featured = new(d.others[i])
		d.others = slices.Delete(d.others, i, i+1)
	}
}

// sections lists what there is to say, most needed first.
func (d *draft) sections() []section {
	all := []section{d.featuredSession(), d.snapshots()}
	if d.featured == nil {
		all = append(all, d.otherSessions())
	}
	all = append(all, d.openTasks(), d.doneTasks(), d.notes(), d.files(), d.drift())
	if d.featured != nil {
		all = append(all, d.otherSessions(), d.earlierPrompts())
	}
	return all
}

func (d *draft) about(x format.Session) string {
	facts := []string{brief(x.Host, 20) + " " + brief(phrase.ShortSession(x.ID), 40)}
	if x.Branch != "" {
		facts = append(facts, "branch "+brief(x.Branch, 60))
	}
	if x.ID != d.Viewer {
		facts = append(facts, phrase.Ago(x.UpdatedAt, d.Now), standing(x, d.Now))
	}
	return strings.Join(facts, ", ")
}

// lastPrompt returns "" where the last prompt is the goal.
func lastPrompt(x format.Session) string {
	if n := len(x.Prompts); n > 0 && x.Prompts[n-1] != x.Goal {
		return x.Prompts[n-1]
	}
	return ""
}

func (d *draft) featuredSession() (s section) {
	x := d.featured
	if x == nil {
		return s
	}
	if s.heading = "Most recent session"; x.ID == d.Viewer {
		s.heading = "This session"
	}
	s.heading += " (" + d.about(*x) + ")"
	s.add("Goal: ", x.Goal, 8, "")
	s.add("Last prompt: ", lastPrompt(*x), 8, "")
	if x.Awaiting {
		s.add("Reply to an earlier prompt: ", x.Reply, 3, "")
	} else {
		s.add("Last reply: ", x.Reply, 5, "")
	}
	s.noun, s.command = "session detail", "bach sessions --json"
	return s
}

func (d *draft) earlierPrompts() section {
	s := section{heading: "Earlier prompts", noun: "earlier prompt", command: "bach sessions --json"}
	prompts := d.featured.Prompts
	for _, prompt := range prompts[:max(0, len(prompts)-1)] {
		if prompt != d.featured.Goal {
			s.add("Prompt: ", prompt, 3, "")
		}
	}
	return s
}

func (d *draft) otherSessions() section {
	s := section{heading: "Recent sessions", hidden: d.older, noun: "session", command: "bach sessions"}
	if d.featured != nil {
		s.heading = "Other recent sessions"
	}
	for _, x := range d.others {
		s.add(d.about(x)+". Goal: ", cmp.Or(x.Goal, "none recorded"), 3, "")
	}
	return s
}

func (d *draft) snapshots() section {
	s := section{heading: "Snapshots", noun: "snapshot fact", command: "bach status"}
	if row := d.Fork; row != nil {
		s.add(fmt.Sprintf("Work from elsewhere has diverged from the state below; `bach snapshot load %d --merge` joins the two. It is snapshot ", row.ID),
			phrase.Arrival(*row), 2, "")
	}
	if row := cmp.Or(d.Snapshot, d.Loaded); row != nil {
		s.add(fmt.Sprintf("This state was saved %s as snapshot ", phrase.Ago(row.CreatedAt, d.Now)), phrase.Arrival(*row), 2, "")
	}
	if row := d.Parent; row != nil && row.Trigger != format.OnLoad && row.Notes != row.Name {
		s.add(fmt.Sprintf("Notes on snapshot %d: ", row.ID), row.Notes, 4, "")
	}
	return s
}

// owner returns how to label a session's tasks, or false if they are only counted.
func (d *draft) owner(id string) (string, bool) {
	if id == "" || id == d.Viewer {
		return "", true
	}
	i := slices.IndexFunc(d.others, func(x format.Session) bool { return x.ID == id })
	if i < 0 && (d.featured == nil || d.featured.ID != id) {
		return "", false
	}
	return " (from session " + brief(phrase.ShortSession(id), 40) + ")", true
}

// lead returns the session whose tasks and files come first.
func (d *draft) lead() string {
	if d.featured != nil {
		return d.featured.ID
	}
	return d.Viewer
}

func (d *draft) openTasks() section {
	s := section{heading: "Open tasks", noun: "open task", command: "bach task list"}
	room := briefTasks
	for _, t := range d.State.OpenTasks(d.lead()) {
		label, shown := d.owner(t.SessionID)
		if !shown || room == 0 {
			s.hidden++
			continue
		}
		if len(s.items) > 0 || t.Status != format.InProgress {
			room-- // the task in progress comes on top of the ten
		}
		s.add(fmt.Sprintf("Task %d, %s, %s: ", t.ID, strings.ReplaceAll(string(t.Status), "_", " "), t.Priority), phrase.Title(t), 2, label)
	}
	return s
}

func (d *draft) doneTasks() section {
	s := section{heading: "Just finished", noun: "finished task", command: "bach task list done"}
	for _, t := range d.State.DoneTasks() {
		if len(s.items) == briefDone {
			s.hidden++
			continue
		}
		s.add(fmt.Sprintf("Task %d, done: ", t.ID), t.Title, 1, "")
	}
	return s
}

func (d *draft) notes() section {
	notes := d.State.Memory
	s := section{heading: "Notes, newest first", hidden: max(0, len(notes)-briefNotes), noun: "note", command: "bach memory read"}
	for _, n := range notes[:len(notes)-s.hidden] {
		s.add(fmt.Sprintf("Note %d: ", n.ID), n.Content, 3, "")
	}
	return s
}

func (d *draft) files() section {
	s := section{heading: "Active files", noun: "active file", command: "bach status --json"}
	for _, own := range []bool{true, false} {
		for _, f := range d.State.Files {
			switch {
			case own != (f.SessionID != "" && f.SessionID == d.lead()):
			case len(s.items) == briefFiles:
				s.hidden++
			case f.Source == format.Edited:
				s.add("Edited: ", f.Path, 2, "")
			default:
				s.add("File: ", f.Path, 2, "")
			}
		}
	}
	return s
}

func (d *draft) drift() section {
	all := phrase.DriftLines(d.Drift)
	s := section{heading: "Changed since it was recorded", hidden: max(0, len(all)-briefFiles), noun: "change", command: "git status"}
	for _, line := range all[:len(all)-s.hidden] {
		s.add("", line, 2, "")
	}
	return s
}

// standing says whether a session is over. Nothing tells a killed session from a
// silent one, so only age takes away the doubt.
func standing(x format.Session, now format.Time) string {
	switch recent := now.Sub(x.UpdatedAt) < 30*time.Minute; {
	case x.EndedAt != 0 && x.Awaiting:
		return "ended before replying"
	case x.EndedAt != 0:
		return "ended"
	case x.Awaiting && recent:
		return "cut off before replying, or may still be running"
	case x.Awaiting:
		return "cut off before replying"
	}
	return "may still be running"
}

// Facts are everything that a session is told about where work stands.
type Facts struct {
	State    *session.State
	Viewer   string // the session that it is for
	Occasion session.Occasion
	Drift    worktree.Drift
	Now      format.Time

	Snapshot  *format.Row // the snapshot described, if it is not the live state
	Parent    *format.Row // the snapshot that the live state came from
	Loaded    *format.Row // loaded by this start
	Recovered *format.Row // saved by this start
	Fork      *format.Row // an arrival that is to be merged
}
