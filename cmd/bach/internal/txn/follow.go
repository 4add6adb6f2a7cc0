package txn

import (
	"cmp"
	"slices"
	"time"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// followAll reads on in the transcripts of all sessions, the latest first. That of the hook's own waits for its event.
func (l *Line) followAll() {
	for _, x := range slices.Clone(l.State.Sessions) {
		if l.held == nil || l.held.Session != x.ID {
			l.followIfBehind(x)
		}
	}
}

// followIfBehind leaves a session that has moved on to another work tree to be read there.
func (l *Line) followIfBehind(x session.Session) {
	if !capture.HasUnread(x) {
		return
	}
	if line := l.Trails.cursor(x.ID).Line; (line == "" || line == l.State.Line) && !l.Project.ForeignState() {
		l.follow(x, session.Event{})
	}
}

// follow records what is new in a session's transcript, given the hook's event that calls for that, if any.
func (l *Line) follow(x session.Session, hook session.Event) {
	h, err := hosts.Named(x.Host)
	if err != nil || x.Transcript == "" || hook.Session != "" && hook.Transcript == "" && l.Project.ForeignState() {
		return
	}
	transcript := host.Found{Host: h, ID: x.ID, Path: cmp.Or(hook.Transcript, x.Transcript)}
	if news := l.readTranscript(transcript); news != nil {
		e := capture.Event(l.Project, x.ID, news)
		e.EndsTurn, e.Late = hook.Kind == session.Reply, hook.Late
		l.recordReading(e)
		isPrompt := func(it trail.Item) bool { return it.Kind == format.PromptEntry }
		if x := l.State.Session(x.ID); x != nil && hook.Session == "" && slices.ContainsFunc(news.Items, isPrompt) {
			x.Summarise(l.Trails.Abridged(*x)) // no hook may have reported that prompt
		}
	}
}

func (l *Line) readTranscript(f host.Found) *session.Reading {
	return capture.Read(l.Project, f, l.Trails.cursor(f.ID))
}

// recordReading only warns of a failure: the cursor has not moved, so the rows are read again.
func (l *Line) recordReading(e session.Event) {
	if err := l.record(e); err != nil {
		l.Project.Options.Warnf("%v", err)
	}
}

// keepTranscripts stores what is new in the transcripts of each line. This line comes first, so that its tasks get
// the numbers that a dry run shows. If the lock is held for long, the transaction does without.
func keepTranscripts(p *project.Project) {
	const wait = 2 * time.Second
	hasty := *p
	hasty.Options.Wait = min(p.Options.Wait, wait)
	for _, q := range slices.Concat([]*project.Project{&hasty}, hasty.OtherProjects()) {
		if q.Root != "" && !q.DryRun() && hasUnreadTranscripts(q) && project.IsBusy(Refresh(q)) {
			return
		}
	}
}

func hasUnreadTranscripts(p *project.Project) bool {
	s, _, err := p.Home.ReadState()
	return err == nil && slices.ContainsFunc(s.Sessions, capture.HasUnread)
}
