package render

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Status adds where a project stands: first the work, then what waits, then how bach is set up.
func (p *Page) Status(s status.Report) {
	p.openWork(s)
	if len(s.Work) > 0 && s.Work[0].State == work.CutOff {
		p.field("To carry on", s.CarryOn())
	}
	p.fileNews(s.News)
	if s.Exists {
		p.field("Saved", p.saved(s))
		p.fromElsewhere(s)
		p.field("Sync", p.syncSummary(s.Sync))
	}
	p.field("Hooks", p.hookSummary(s.Hooks))
	if e := s.Ignored; e != nil {
		p.field("Ignored", phrase.Safe(fmt.Sprintf("%s, %s: the event %s, which this bach does not know",
			e.Host, phrase.Ago(e.At, p.Now), e.Text)))
	}
	if s.Problem != nil {
		p.field("Hook problem", phrase.Safe(fmt.Sprintf("%s, %s: %s",
			s.Problem.Host, phrase.Ago(s.Problem.At, p.Now), s.Problem.Text)))
	}
	if s.Exists {
		p.field("Folder", s.Folder)
		p.field("Disk", phrase.Bytes(s.DiskBytes)+", with "+phrase.Count(s.Snapshots, "snapshot"))
	} else {
		p.field("Folder", s.Folder+" (not made yet; it is made when there is something to keep)")
	}
}

// Glance adds the work that leads, and the one command to type next. It adds nothing if there is nothing to tell.
func (p *Page) Glance(s status.Report) {
	purpose, command := s.Next()
	if command == "" {
		return
	}
	others := max(len(s.Work)-1, 0)
	p.openWork(status.Report{Work: s.Work[:len(s.Work)-others], Request: s.Request})
	if others > 0 {
		p.field("Also open", phrase.Count(others, "other piece")+" of work")
	}
	if len(s.News.Losses) > 0 {
		p.field("Lost", lost(s.News.Losses[0]))
	}
	if s.Sync != nil && s.Sync.Problem != "" {
		p.field("Sync", p.syncSummary(s.Sync))
	}
	p.field("Next", p.paint(bold, command)+"  "+p.paint(dim, "# "+purpose))
	p.Linef("")
}

func (p *Page) openWork(s status.Report) {
	for i, piece := range s.Work {
		label, state := "Work", stateCell(piece)
		if i > 0 {
			label = "Also open"
		}
		facts := []string{phrase.ShortSession(piece.ID), piece.Host, piece.Branch, phrase.Ago(piece.UpdatedAt, p.Now)}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		if piece.ResetsAt != 0 {
			facts = append(facts, phrase.Reset(piece.ResetsAt, p.Now))
		}
		title := p.clip(phrase.Handed(piece.Piece.Handed, oneLine(piece.Title)), labelWidth+len(state.text)+2)
		p.Linef("%s%s: %s", p.label(label), p.paint(state.color, state.text), title)
		p.Linef("%s%s", p.label(""), p.paint(dim, phrase.Safe(strings.Join(facts, ", "))))
		if i == 0 && session.About(s.Request) != piece.Title {
			p.field("Request", p.clip(oneLine(s.Request), labelWidth))
		}
	}
	if len(s.Work) == 0 {
		p.field("Work", "none is open")
		p.field("Last asked", p.clip(oneLine(s.Request), labelWidth))
	}
	for _, line := range s.Lines {
		summary := strings.TrimSuffix(line.Describe(p.Now)+": "+oneLine(line.Request), ": ")
		p.field("Other tree", p.clip(summary, labelWidth))
	}
	if s.OpenTasks+s.Notes > 0 {
		p.field("Kept", phrase.Count(s.OpenTasks, "open task")+", "+phrase.Count(s.Notes, "note"))
	}
}

// fileNews adds the next loss, the removed work trees, and whether undo is off.
func (p *Page) fileNews(news brief.FileNews) {
	if len(news.Losses) > 0 {
		p.field("Lost", lost(news.Losses[0]))
	}
	for _, gone := range news.Removed {
		p.field("Lost", phrase.Safe(fmt.Sprintf("%s, with the work tree; %s and then bach undo there bring them back",
			some(gone.Files), gone.Add)))
	}
	if news.Interrupted != "" {
		p.field("Undo", "bach has not finished writing files; bach rewind "+news.Interrupted+" makes them as they were before")
	}
	if news.UndoIsOff {
		p.field("Undo", "off for commands, as git status takes longer than a hook can wait; "+
			"git config core.fsmonitor and core.untrackedCache make it quicker")
	}
}

func lost(l brief.Loss) string {
	what := "changes to " + some(l.Files())
	if l.By != "" {
		what += ", by " + oneLine(l.By)
	}
	switch what = phrase.Safe(what); {
	case len(l.Back) == 0 && len(l.Conflicts) > 0:
		return what + "; there are other changes now, and bach undo --conflicts writes both"
	case len(l.Back) == 0:
		return what + "; bach undo cannot bring them back"
	case !l.Next:
		return what + "; bach undo --file PATH brings back " + phrase.Safe(some(l.Back))
	case len(l.Back) < len(l.Files()):
		return what + "; bach undo brings back only " + phrase.Safe(some(l.Back))
	}
	return what + "; bach undo brings them back"
}

// some names the first of some files.
func some(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return paths[0] + " and " + phrase.Count(len(paths)-1, "other file")
}

// saved says how much of the work a snapshot has.
func (p *Page) saved(s status.Report) string {
	switch {
	case s.Unsaved && s.Parent != nil:
		return fmt.Sprintf("unsaved changes since snapshot %s (%s)",
			phrase.Label(*s.Parent), phrase.Ago(s.Parent.CreatedAt, p.Now))
	case s.Unsaved:
		return "unsaved changes; bach snapshot create saves them"
	case s.Parent != nil:
		return fmt.Sprintf("all of it, as snapshot %s (%s)",
			phrase.Label(*s.Parent), phrase.Ago(s.Parent.CreatedAt, p.Now))
	}
	return ""
}

// fromElsewhere adds what has come from other machines, and what could not go to them.
func (p *Page) fromElsewhere(s status.Report) {
	if row := s.Ahead; row != nil {
		p.field("Newer work", fmt.Sprintf("%s; bach resume, or an agent's next session, takes it up", p.arrival(*row)))
	}
	for _, row := range s.Forks {
		p.field("Diverged", fmt.Sprintf("%s; both sides have changes. To join them: bach snapshot load %d --merge",
			p.arrival(row), row.ID))
	}
	for _, row := range s.Elsewhere {
		place := phrase.Place(format.Git{Branch: row.Branch})
		p.field("Waiting", fmt.Sprintf("%s, for a work tree on %s", p.arrival(row), place))
	}
	if s.Edits.Due() {
		p.field("Edits", p.applyHint(s.Edits))
	}
	for _, f := range s.State.EditsLeftOut {
		p.field("Not sent", phrase.Safe(f.Path+": "+f.Reason))
	}
	for _, notice := range s.Notices {
		p.field("Notice", notice)
	}
}

func (p *Page) arrival(row format.Row) string {
	text := "snapshot " + phrase.Arrival(row) + ", " + phrase.Ago(row.CreatedAt, p.Now)
	if row.About != "" {
		text += `, on "` + phrase.Safe(phrase.Shorten(row.About, 60)) + `"`
	}
	return text
}

func (p *Page) hookSummary(hooks []setup.HookStatus) string {
	var all []string
	for _, w := range hooks {
		fired := "no event is recorded here yet"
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
			all = append(all, w.Host+": installed globally, "+fired)
		case w.Wired:
			all = append(all, w.Host+": installed, "+fired)
		case w.LastFired != nil || w.Outdated:
			all = append(all, w.Host+": not installed in this work tree, "+fired)
		}
	}
	if len(all) == 0 {
		return "none; bach hooks install all --global adds them"
	}
	return strings.Join(all, "\n")
}

func (p *Page) syncSummary(s *project.SyncStatus) string {
	if s == nil {
		return ""
	}
	facts := []string{phrase.Safe(s.Folder)}
	switch {
	case s.WithChanges:
		facts = append(facts, "automatic, with uncommitted edits")
	case s.Auto:
		facts = append(facts, "automatic")
	}
	if s.LastReached != nil {
		facts = append(facts, "last reached "+phrase.Ago(*s.LastReached, p.Now))
	} else {
		facts = append(facts, "not reached yet")
	}
	if s.Problem != "" {
		facts = append(facts, "at the last try: "+phrase.Safe(s.Problem))
	}
	if len(s.Unremoved) > 0 {
		facts = append(facts, "what was redacted or deleted could not be removed from "+strings.Join(s.Unremoved,
			" and "))
	}
	return strings.Join(facts, "; ")
}
