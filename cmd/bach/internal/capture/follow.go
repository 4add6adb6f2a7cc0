// Package capture finds the sessions that hosts have had in a project, and follows
// their transcripts.
package capture

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
)

// Setting returns what a host's package needs to know of the project.
func Setting(p *project.Project) host.Setting {
	return host.Setting{Tree: p.Tree, Now: p.Now(), Redact: p.Home.Rules.Text, Deadline: p.Options.ReadUntil}
}

// read returns what is new in a session's transcript, or nil. A transcript that cannot
// be read costs nothing that is known, so it is no error.
func read(t *project.Tx, f host.Found) *session.Reading {
	t.Followed[f.ID] = true
	if !t.Enabled() || IsOff(t.Project, f.ID, f.Path) {
		return nil
	}
	setting, cursor := Setting(t.Project), t.Cursor(f.ID)
	if strings.Contains(cursor.Dir, secret.Masked) {
		cursor.Dir = ""
	}
	setting.Dir, setting.Moved = f.Dir, f.Moved
	feed, err := f.Host.Follow(f.Path, cursor, setting)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Options.Warnf("reading the transcript %s: %v", f.Path, err)
	}
	if feed == nil {
		return nil
	}
	return &feed.Reading
}

// Event returns a reading of a session as one record, with the files that it edited as they are now.
func Event(p *project.Project, id string, r *session.Reading) session.Event {
	r.Cursor.Line = p.Home.Line
	e := r.Event(id, p.Now())
	e.Folder = p.FolderOf(r.Cursor.Dir)
	p.Fingerprint(e.Files)
	return e
}

// Follow records what is new in the transcript of the session that a hook has come from.
func Follow(t *project.Tx, hook session.Event) {
	x := t.State.Session(hook.Session)
	h, err := hosts.Named(x.Host)
	if err != nil || x.Transcript == "" || hook.Transcript == "" && t.ForeignState() {
		return
	}
	if news := read(t, host.Found{Host: h, ID: x.ID, Path: cmp.Or(hook.Transcript, x.Transcript)}); news != nil {
		e := Event(t.Project, x.ID, news)
		e.EndsTurn, e.Late = hook.Kind == session.Reply, hook.Late
		record(t, e)
	}
}

// record only warns of a failure: the cursor has not moved, so the rows are read again.
func record(t *project.Tx, e session.Event) {
	if err := t.Record(e); err != nil {
		t.Options.Warnf("%v", err)
	}
}

// behind reports whether a session's transcript has changed since it was read.
func behind(x session.Session) bool {
	info, err := os.Stat(x.Transcript)
	if x.Transcript != "" && err != nil {
		info, err = os.Stat(x.Transcript + ".zst")
	}
	return err == nil && info.Mode().IsRegular() && info.Size() != x.Followed
}

// CatchUp reads on in the transcripts of all sessions, the latest first. One that
// has moved on to another work tree is read there.
func CatchUp(t *project.Tx) {
	for _, x := range slices.Clone(t.State.Sessions) {
		if !t.Followed[x.ID] && behind(x) && cmp.Or(t.Cursor(x.ID).Line, t.Home.Line) == t.Home.Line && t.State.Session(x.ID) != nil {
			Follow(t, session.Event{Session: x.ID})
		}
	}
}

// CaughtUp calls look on the state with all transcripts read. What is new in them is
// kept if that can be done, since hosts delete their transcripts.
func CaughtUp(p *project.Project, look func(*project.Tx) error) error {
	if s, _, err := p.Home.ReadState(); err == nil && slices.ContainsFunc(s.Sessions, behind) {
		p.Update(func(t *project.Tx) error {
			CatchUp(t)
			return nil
		})
	}
	return p.Look(func(t *project.Tx) error {
		CatchUp(t)
		return look(t)
	})
}
