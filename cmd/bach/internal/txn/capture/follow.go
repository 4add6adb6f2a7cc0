// Package capture finds the sessions that hosts have had in a project, and reads their
// transcripts. It reads none that the user has switched bach off for.
package capture

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/project"
)

// Setting returns what a host's package needs to know of the project.
func Setting(p *project.Project) host.Setting {
	return host.Setting{Tree: p.Tree, Now: p.Now(), Redact: p.Home.Rules.Text, Deadline: p.Options.ReadUntil}
}

// Read returns what is new in a session's transcript, or nil. A failure to read it
// loses nothing that bach has already, so it is only a warning.
func Read(p *project.Project, f host.Found, cursor trail.Cursor) *session.Reading {
	if !p.Enabled() || IsOff(p, f.ID, f.Path) {
		return nil
	}
	setting := Setting(p)
	if strings.Contains(cursor.Dir, secret.Masked) {
		cursor.Dir = ""
	}
	setting.Dir, setting.Moved = f.Dir, f.Moved
	feed, err := f.Host.Follow(f.Path, cursor, setting)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.Options.Warnf("reading the transcript %s: %v", f.Path, err)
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

// HasUnread reports whether a session's transcript has changed since it was read.
func HasUnread(x session.Session) bool {
	info, err := os.Stat(x.Transcript)
	if x.Transcript != "" && err != nil {
		info, err = os.Stat(x.Transcript + ".zst")
	}
	return err == nil && info.Mode().IsRegular() && info.Size() != x.Followed
}
