// Package snapshot saves the live state as snapshots, and lists, loads, compares, searches, imports, checks,
// redacts and deletes them. A load first saves whatever it would lose.
package snapshot

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"unicode/utf8"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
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
	Trim        bool // leave out the largest edits rather than fail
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
func Save(p *project.Project, req SaveRequest) (row *format.Row, saved bool, err error) {
	header := req.header()
	if err := header.Check(); err != nil {
		return nil, false, err
	}
	given, err := givenFiles(p, req.Files)
	if err != nil {
		return nil, false, err
	}
	err = txn.Update(p, txn.Options{Git: txn.NewGit(p, nil).Start()}, func(t *txn.Tx) error {
		if err := setFiles(t, given, req.Forget); err != nil {
			return err
		}
		how := files.None
		if req.WithChanges {
			how = files.All
		}
		if req.WithChanges && req.Trim {
			how = files.Most
		}
		saved = SaveCause{Trigger: format.OnCreate, Asked: !req.Auto, Edits: how}.Due(t)
		if saved {
			row, err = startPut(t, header, t.Act(), how)
			if err == nil && !req.Auto {
				t.Await(parallel.Go(func() error {
					files.Tie(t, *row)
					return nil
				}))
			}
		} else {
			row, err = t.ParentRow()
		}
		return err
	})
	return row, saved, err
}

// givenFiles turns the paths that a user typed into active files.
func givenFiles(p *project.Project, paths []string) ([]format.File, error) {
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
			p.Options.Warnf("--file %s does not exist; it is recorded as missing", path)
		}
		files = append(files, format.File{Path: rel, Source: format.Given})
	}
	return files, nil
}

func setFiles(t *txn.Tx, given []format.File, forget []string) error {
	for _, path := range forget {
		rel, _ := t.Project.Rel(t.Project.Abs(path)) // ForgetFile rejects a path outside the project
		if err := t.State.ForgetFile(rel); err != nil {
			return err
		}
	}
	for _, f := range slices.Backward(given) {
		isSame := func(old format.File) bool { return old.Path == f.Path && old.Source == f.Source }
		if !slices.ContainsFunc(t.State.Files, isSame) {
			t.State.AddFile(f)
		}
	}
	return nil
}

// refreshFiles brings the active files up to date. With keep, those that have a
// fingerprint keep it.
func refreshFiles(t *txn.Tx, keep bool) {
	if t.Project.Root == "" { // the work tree is gone
		return
	}
	p, s, status := t.Project, t.State, t.Git.Status()
	if status.TimedOut {
		p.Options.Warnf("git took longer than %v, so its changed files are those of the last save", p.Options.GitLimit)
		s.NoteGit(&format.Git{Branch: p.Branch(), Head: p.HeadCommit()})
	} else if s.NoteGit(status.Git); status.Git != nil {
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

// Put stores the state on behalf of the session x, and makes the snapshot its parent.
func Put(t *txn.Tx, h format.Header, x *session.Session, how files.Carrying) (*format.Row, error) {
	st, packed, err := pack(t, h, x, how)
	if err == nil {
		err = st.Put(packed.Packed)
	}
	if err != nil {
		return nil, err
	}
	return packed.markSaved(t), nil
}

// startPut is Put for the end of a transaction: the new state file is flushed while the snapshot is being
// written, and replaces the old one only once the snapshot is durable.
func startPut(t *txn.Tx, h format.Header, x *session.Session, how files.Carrying) (*format.Row, error) {
	st, packed, err := pack(t, h, x, how)
	if err != nil {
		return nil, err
	}
	t.Await(parallel.Go(func() error { return st.Put(packed.Packed) }))
	return packed.markSaved(t), nil
}

// A draft is a snapshot that is ready to be written.
type draft struct {
	store.Packed
	editsID string
}

func (d draft) markSaved(t *txn.Tx) *format.Row {
	t.Saved = true
	t.State.NoteEditsSaved(cmp.Or(d.editsID, t.State.EditsID))
	t.State.NoteStored(d.Row.Hash)
	return &d.Row
}

func pack(t *txn.Tx, h format.Header, x *session.Session, how files.Carrying) (*store.Store, draft, error) {
	t.Git.Start()
	st, err := t.Store()
	if err != nil {
		return nil, draft{}, err
	}
	x.NoteTokens(h.Tokens)
	h = completeHeader(t.Project, h, x)
	t.Trails.ReadAhead()
	refreshFiles(t, h.Trigger == format.OnRecovery)
	taken, err := files.Take(t, how)
	if err != nil {
		return nil, draft{}, err
	}
	snap := t.Snapshot(h)
	snap.Summary.Changes, snap.EditsID, snap.EditsFrom = taken.Changes, taken.ID, taken.From
	if h.Trigger == format.OnLoad && taken.Changes != nil {
		if err := st.KeepReplaced(snap); err != nil {
			return nil, draft{}, err
		}
	}
	packed, err := st.PackNext(snap)
	return st, draft{packed, taken.ID}, err
}

// AutoSave is Put for the snapshots that bach takes by itself.
func AutoSave(t *txn.Tx, trigger format.Trigger, x *session.Session, notes string) (*format.Row, error) {
	h := format.Header{Type: format.Auto, Trigger: trigger, Notes: notes, Turn: trigger == format.OnCreate}
	how := files.None
	if trigger != format.OnLoad {
		how = files.AutoCarrying(t.Project)
	}
	return Put(t, h, x, how)
}

// completeHeader fills in who saves, where and when.
func completeHeader(p *project.Project, h format.Header, x *session.Session) format.Header {
	now := p.Options.Now()
	h.SessionID, h.Tokens, h.CreatedAt = x.ID, x.Tokens, format.At(now)
	h.Name = cmp.Or(h.Name, h.Type.DefaultName(now))
	h.Origin = project.Hostname()
	return h
}
