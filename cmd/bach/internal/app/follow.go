package app

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// Setting returns what a host's package needs to know of the project.
func (p *Project) Setting() host.Setting {
	return host.Setting{Tree: p.Tree, Now: p.now(), Redact: p.Home.Rules.Text, Deadline: p.opts.ReadUntil}
}

func (t *tx) cursor(id string) trail.Cursor {
	for _, r := range slices.Backward(t.draft(id).added) {
		if r.Cursor != nil {
			return *r.Cursor
		}
	}
	return t.Home.Cursor(id)
}

// read returns what is new in a session's transcript, or nil. A transcript that
// cannot be read costs nothing that is known, so it is no error.
func (t *tx) read(id, hostName, path string) *session.Reading {
	return t.readFrom(id, hostName, path, "")
}

// readFrom is read for a transcript that may not say its working directory.
func (t *tx) readFrom(id, hostName, path, dir string) *session.Reading {
	h, err := hosts.Named(hostName)
	if err != nil || path == "" {
		return nil
	}
	setting := t.Setting()
	setting.Dir = dir
	feed, err := h.Follow(path, t.cursor(id), setting)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.opts.Warnf("reading the transcript %s: %v", path, err)
	}
	if feed == nil {
		return nil
	}
	return &feed.Reading
}

func (t *tx) absorb(x *session.Session, r *session.Reading) {
	if r == nil {
		return
	}
	if r.Cursor.Line = t.Home.Line; t.Home.Rules.Silences(x.ID) {
		r.Items, r.Ahead = nil, nil
	}
	t.addRecord(x.ID, r.Record())
	if t.state.Absorb(x, r, t.now()); slices.ContainsFunc(r.Items, func(it trail.Item) bool { return it.Kind == trail.Rewind }) {
		t.state.Unwind(x, trail.Fold(t.records(x.ID)).Base.Items, r.Tasks)
	}
	for i, f := range t.state.Files {
		if f.Source == format.Edited && f.ModifiedAt == 0 && !f.Missing {
			t.Fingerprint(t.state.Files[i : i+1])
		}
	}
}

// behind reports whether a session's transcript has changed since it was read.
func behind(x session.Session) bool {
	info, err := os.Stat(x.Transcript)
	if x.Transcript != "" && err != nil {
		info, err = os.Stat(x.Transcript + ".zst")
	}
	return err == nil && info.Size() != x.Followed
}

// catchUp reads on in the transcripts of all sessions, the latest first. One that
// has moved on to another work tree is read there.
func (t *tx) catchUp() {
	for i := range t.state.Sessions {
		if x := &t.state.Sessions[i]; behind(*x) && !t.followed[x.ID] && cmp.Or(t.cursor(x.ID).Line, t.Home.Line) == t.Home.Line {
			t.seed(x)
			t.absorb(x, t.read(x.ID, x.Host, x.Transcript))
			t.followed[x.ID] = true
		}
	}
}

// caughtUp calls look on the state with all transcripts read. What is new in them is
// kept if that can be done, since hosts delete their transcripts.
func (p *Project) caughtUp(look func(*tx) error) error {
	if s, _, err := p.Home.ReadState(); err == nil && slices.ContainsFunc(s.Sessions, behind) {
		p.update(func(t *tx) error {
			t.catchUp()
			return nil
		})
	}
	return p.rehearse(func(t *tx) error {
		t.catchUp()
		return look(t)
	})
}
