package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// A SaveRequest is what a person can say about a snapshot.
type SaveRequest struct {
	Name, Notes string
	Tokens      *int64
	Files       []string // to make active, relative to the working directory
	Forget      []string // to make no longer active
	WithChanges bool
	Auto        bool // save only if there are unsaved changes
}

func (r SaveRequest) header() format.Header {
	h := format.Header{Type: format.Manual, Trigger: format.OnCreate, Name: r.Name, Notes: r.Notes, Tokens: r.Tokens}
	if r.Auto {
		h.Type = format.Auto
	}
	return h
}

// Save stores the live state. If an auto save finds nothing new, it reports
// false, with the row that already holds the state or nil.
func (p *Project) Save(req SaveRequest) (row *format.Row, saved bool, err error) {
	header := req.header()
	if err := header.Check(); err != nil {
		return nil, false, err
	}
	given, err := p.givenFiles(req.Files)
	if err != nil {
		return nil, false, err
	}
	t := p.newTx(nil)
	t.askGit()
	err = t.run(func(t *tx) error {
		t.catchUp()
		if err := t.setFiles(given, req.Forget); err != nil {
			return err
		}
		how := noEdits
		if req.WithChanges {
			how = allEdits
		}
		if saved = !req.Auto || p.Unsaved(t.state) || t.editsUnsaved(how); saved {
			t.endsWithSave = true
			row, err = t.save(header, t.act(), how)
		} else {
			row, err = t.parentRow()
		}
		return err
	})
	return row, saved, err
}

// givenFiles turns the paths that a user typed into active files.
func (p *Project) givenFiles(paths []string) ([]format.File, error) {
	var files []format.File
	for _, path := range paths {
		rel, ok := p.Rel(p.Abs(path))
		switch info, err := os.Stat(p.Abs(path)); {
		case err == nil && info.IsDir():
			return nil, fmt.Errorf("--file %s is a directory; name the files in it", path)
		case !ok:
			return nil, fmt.Errorf("--file %s is outside the project %s, or inside its .bach", path, p.Root)
		case !utf8.ValidString(rel):
			return nil, fmt.Errorf("--file %q is not valid UTF-8", path)
		case err != nil:
			p.opts.Warnf("--file %s does not exist; it is recorded as missing", path)
		}
		files = append(files, format.File{Path: rel, Source: format.Given})
	}
	return files, nil
}

// Abs resolves a path that was typed in the working directory.
func (p *Project) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

func (t *tx) setFiles(given []format.File, forget []string) error {
	for _, path := range forget {
		rel, _ := t.Rel(t.Abs(path))
		if err := t.state.ForgetFile(rel); err != nil {
			return err
		}
	}
	for _, f := range slices.Backward(given) {
		if !slices.ContainsFunc(t.state.Files, func(old format.File) bool { return old.Path == f.Path && old.Source == f.Source }) {
			t.state.AddFile(f)
		}
	}
	return nil
}

// refreshFiles brings the active files up to date. With keep, those that have a
// fingerprint keep it.
func (t *tx) refreshFiles(keep bool) {
	if t.Root == "" { // the work tree is gone
		return
	}
	p, s, status := t.Project, t.state, t.gitStatus()
	if status.TimedOut {
		p.opts.Warnf("git took longer than %v, so its changed files are those of the last save", p.opts.GitLimit)
		s.Git = &format.Git{Branch: p.Branch(), Head: p.LooseHead()}
	} else if s.Git = status.Git; status.Git != nil {
		s.SetDirty(status.Dirty)
	}
	for i, f := range s.Files {
		if keep && f.Source == format.Dirty && f.SHA256.IsZero() {
			p.Fingerprint(s.Files[i : i+1])
		}
	}
	if !keep {
		p.Fingerprint(s.Files)
	}
	s.RankFiles()
}

// save stores the state on behalf of the session x, and makes the snapshot its parent.
func (t *tx) save(h format.Header, x *session.Session, how carrying) (*format.Row, error) {
	t.askGit()
	t.catchUp()
	st, err := t.store()
	if err != nil {
		return nil, err
	}
	x.Tokens = cmp.Or(h.Tokens, x.Tokens)
	h = t.sign(h, x)
	// The trails are read while git is at work. Neither touches what the other does.
	read := parallel.Go(func() error {
		t.state.Story("", t.Branch(), t.trail)
		return nil
	})
	t.refreshFiles(h.Trigger == format.OnRecovery)
	changes, id, err := t.takeEdits(how)
	if err := cmp.Or(read(), err); err != nil {
		return nil, err
	}
	snap := t.state.Snapshot(h, t.trail)
	if snap.Summary.Changes = changes; changes != nil {
		snap.EditsID = id
	}
	packed, err := st.PackNext(snap)
	if err != nil {
		return nil, err
	}
	if t.endsWithSave {
		t.written = parallel.Go(func() error { return st.Put(packed) })
	} else if err := st.Put(packed); err != nil {
		return nil, err
	}
	t.state.EditsID, t.saved = cmp.Or(id, t.state.EditsID), true
	t.state.Stored(packed.Row.Hash)
	return &packed.Row, nil
}

// autoSave is save for the snapshots that bach takes by itself.
func (t *tx) autoSave(trigger format.Trigger, x *session.Session, notes string) (*format.Row, error) {
	h, how := format.Header{Type: format.Auto, Trigger: trigger, Notes: notes, Turn: trigger == format.OnCreate}, noEdits
	if trigger != format.OnLoad {
		how = t.autoCarrying()
	}
	return t.save(h, x, how)
}

// sign completes a header with who saves, where and when.
func (p *Project) sign(h format.Header, x *session.Session) format.Header {
	now := p.opts.Now()
	h.SessionID, h.Tokens, h.CreatedAt = x.ID, x.Tokens, format.At(now)
	h.Name = cmp.Or(h.Name, h.Type.DefaultName(now))
	h.Origin = hostname()
	return h
}

func (t *tx) parentRow() (*format.Row, error) {
	st, err := t.store()
	if err != nil {
		return nil, err
	}
	return st.Row(t.state.Parent)
}
