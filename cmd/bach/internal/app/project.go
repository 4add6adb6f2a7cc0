// Package app carries out what people and agents ask of a project: change the
// live state, save it, load it, start and end a session. A change is durable
// before it is reported.
package app

import (
	"fmt"
	"path/filepath"
	"time"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Options are what a Project takes from its caller.
type Options struct {
	store.Options
	Now      func() time.Time
	GitLimit time.Duration

	// Getenv, if set, reads the variables in which hosts name their sessions.
	Getenv func(name string) string
	// ReadUntil, if set, is when to leave the rest of a long transcript for later.
	ReadUntil time.Time
	// Own keeps a .bach in the user's home folder from serving what lies below it.
	Own bool
	// ListFile, if set, is the list of this user's projects.
	ListFile string
	// Detach, if set, runs a bach command that may outlive this process. It reports
	// whether that has ended within wait.
	Detach func(wait time.Duration, args ...string) bool
}

// A Project is a directory tree and the .bach that serves it.
type Project struct {
	worktree.Tree
	Home *home.Home
	Dir  string // where the command runs
	// Session is the session to act for, if the caller names one.
	Session string

	opts      Options
	unapplied bool // a redaction is waiting
}

// Find returns the project of dir.
func Find(dir string, opts Options) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("find the project: %w", err)
	}
	return find(dir, opts), nil
}

func find(dir string, opts Options) *Project {
	p := &Project{Dir: dir, opts: opts}
	p.Home, p.Tree = home.Find(dir, opts.Own)
	p.Home.Disk, p.Deadline = opts.Disk, opts.Deadline
	p.findBackup()
	p.Home.Rules, p.unapplied = p.Folder().Rules()
	for _, h := range hosts.All() {
		p.NotWork = append(p.NotWork, h.File)
	}
	return p
}

func (p *Project) now() format.Time { return format.At(p.opts.Now()) }

// Folder returns the snapshot folder, for reading objects without a lock.
func (p *Project) Folder() store.Folder { return store.At(p.Home.Path).BackedUpIn(p.opts.Backup) }

// withStore calls use with the snapshot folder locked and in step. It creates
// nothing, and returns store.ErrEmpty where there is no .bach.
func (p *Project) withStore(use func(*store.Store) error) error {
	if !p.Home.Exists {
		return store.ErrEmpty
	}
	st, err := store.Open(p.Home.Path, p.opts.Options)
	if err != nil {
		return err
	}
	defer st.Close()
	return use(st)
}

// ask returns what look finds in the snapshot folder, or the zero T if the
// project has no .bach.
func ask[T any](p *Project, look func(*store.Store) (T, error)) (answer T, err error) {
	if p.Home.Exists {
		err = p.withStore(func(st *store.Store) error {
			answer, err = look(st)
			return err
		})
	}
	return answer, err
}

// Get reads the snapshot that ref means.
func (p *Project) Get(ref string) (entry store.Entry, err error) {
	err = p.withStore(func(st *store.Store) error {
		entry, err = st.Get(ref, p.Home.Line)
		return err
	})
	return entry, err
}
