package render

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/agent"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/wiring"
	"bach/format"
)

// Loaded adds what a load changed, the drift, and the way back.
func (p *Page) Loaded(l history.Loaded, req history.LoadRequest) {
	const shown = 15 // of each list; --json has all
	verb := Did(req.DryRun, "Loaded", "load")
	if req.Merge {
		verb = Did(req.DryRun, "Merged", "merge")
	}
	p.Linef("%s snapshot %s, saved %s.", verb, phrase.Label(l.Snapshot), p.when(l.Snapshot.CreatedAt))
	if l.Changes.Empty() {
		p.Linef("Tasks, notes and active files are the same as before.")
	}
	p.Diff(l.Changes, shown)
	p.Drift(l.Drift)
	if l.Edits.Due() {
		p.Linef("Its %s", p.applyHint(l.Edits))
	}
	if l.Newer != nil {
		p.Linef("A newer snapshot exists: %s.", phrase.Label(*l.Newer))
	}
	switch {
	case req.DryRun && l.Safety:
		p.Linef("The present state would be saved first, so that this can be undone.")
	case req.DryRun:
	case l.Safety:
		p.Linef("The state before was saved as snapshot %d. To undo: %s", l.Undo.ID, p.loadCommand(l.Undo.ID))
	case l.Undo != nil:
		p.Linef("To undo: %s", p.loadCommand(l.Undo.ID))
	}
}

func (p *Page) loadCommand(id format.ID) string {
	return p.paint(bold, fmt.Sprintf("bach snapshot load %d", id))
}

// Status adds where a project stands.
func (p *Page) Status(s agent.Status) {
	if !s.Exists {
		p.field("Folder", s.Folder+" (not made yet; the first task, note or snapshot makes it)")
		p.field("Hooks", p.wirings(s.Hooks))
		return
	}
	var pieces []string
	for _, piece := range s.Work {
		pieces = append(pieces, (&Page{Now: p.Now, Width: p.Width}).piece(piece, 13))
	}
	p.field("Work", strings.Join(pieces, "\n"))
	p.field("Folder", s.Folder)
	if x := s.State.Session(s.Session); x != nil {
		p.field("Session", phrase.Safe(fmt.Sprintf("%s (%s, active %s)", x.ID, x.Host, phrase.Ago(x.UpdatedAt, p.Now))))
	}
	p.field("Request", p.clip(oneLine(s.Request), 13))
	p.field("State", fmt.Sprintf("%s, %s, %s", phrase.Count(s.OpenTasks, "open task"), phrase.Count(s.Notes, "note"), phrase.Count(len(s.Files), "active file")))
	switch {
	case s.Unsaved && s.Parent != nil:
		p.field("Changes", "unsaved changes since snapshot "+phrase.Label(*s.Parent))
	case s.Unsaved:
		p.field("Changes", "unsaved changes; bach snapshot create saves them")
	case s.Parent != nil:
		p.field("Changes", "none since snapshot "+phrase.Label(*s.Parent))
	}
	if s.Latest != nil {
		p.field("Snapshots", fmt.Sprintf("%d; the latest is %s (%s)", s.Snapshots, phrase.Label(*s.Latest), phrase.Ago(s.Latest.CreatedAt, p.Now)))
	} else {
		p.field("Snapshots", fmt.Sprint(s.Snapshots))
	}
	p.field("Disk", phrase.Bytes(s.DiskBytes))
	if len(s.Arrivals) > 0 {
		p.field("Arrivals", fmt.Sprintf("%d since the last load; the newest is %s", len(s.Arrivals), phrase.Arrival(s.Arrivals[0])))
	}
	if s.Ahead != nil {
		p.field("Next", fmt.Sprintf("bach startup, or an agent's next session, loads snapshot %d", s.Ahead.ID))
	}
	for _, row := range s.Forks {
		p.field("Diverged", fmt.Sprintf("both sides have changes; to join them: bach snapshot load %d --merge", row.ID))
	}
	for _, row := range s.Elsewhere {
		p.field("Waiting", fmt.Sprintf("snapshot %s, for a work tree on %s", phrase.Arrival(row), phrase.Place(format.Git{Branch: row.Branch})))
	}
	for _, line := range s.Lines {
		p.field("Other tree", p.clip(strings.TrimSuffix(line.Describe(p.Now)+": "+oneLine(line.Request), ": "), 13))
	}
	if s.Edits.Due() {
		p.field("Edits", p.applyHint(s.Edits))
	}
	for _, f := range s.State.EditsLeftOut {
		p.field("Not saved", phrase.Safe(f.Path+": "+f.Reason))
	}
	if s.Sync != nil {
		p.field("Sync", p.syncing(s.Sync))
	}
	for _, notice := range s.Notices {
		p.field("Notice", notice)
	}
	p.field("Hooks", p.wirings(s.Hooks))
	if e := s.Ignored; e != nil {
		p.field("Ignored", phrase.Safe(fmt.Sprintf("%s, %s: the event %s, which this bach does not know", e.Host, phrase.Ago(e.At, p.Now), e.Text)))
	}
	if s.Problem != nil {
		p.field("Hook problem", phrase.Safe(fmt.Sprintf("%s, %s: %s", s.Problem.Host, phrase.Ago(s.Problem.At, p.Now), s.Problem.Text)))
	}
}

func (p *Page) wirings(hooks []wiring.Wiring) string {
	var all []string
	for _, w := range hooks {
		fired := "has not fired yet"
		if w.LastFired != nil {
			fired = "last fired " + phrase.Ago(*w.LastFired, p.Now)
		}
		install := "bach hooks install " + w.Host
		if w.Global && !w.OutdatedHere {
			install += " --global"
		}
		if w.Outdated {
			fired += "; out of date, run " + install
		}
		if w.Missing != "" {
			fired += " (" + w.Missing + ")"
		}
		switch {
		case w.Error != "":
			all = append(all, w.Host+": cannot run: "+phrase.Safe(w.Error))
		case w.Global:
			all = append(all, w.Host+": wired globally, "+fired)
		case w.Wired:
			all = append(all, w.Host+": wired, "+fired)
		case w.LastFired != nil || w.Outdated:
			all = append(all, w.Host+": not wired in this work tree, "+fired)
		}
	}
	if len(all) == 0 {
		return "none; bach hooks install all --global adds them"
	}
	return strings.Join(all, "\n")
}

// Check adds the findings of a check.
func (p *Page) Check(r history.Report) {
	for _, f := range r.Findings {
		subject, color := phrase.Safe(f.Path), red
		if f.ID != 0 {
			subject = fmt.Sprintf("snapshot %d, %s", f.ID, subject)
		}
		if f.Repaired {
			subject = "repaired: " + subject
		}
		if f.Repaired || f.Problem == store.Newer {
			color = yellow
		}
		p.Linef("%s\n  %s", p.paint(color, subject), phrase.Safe(f.Detail))
	}
	verdict := "all is well"
	if len(r.Findings) > 0 {
		verdict = phrase.Count(len(r.Findings), "finding")
	}
	p.Linef("Checked %s, the index and the state: %s.", phrase.Count(r.Checked, "snapshot"), verdict)
}
