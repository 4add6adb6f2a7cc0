// Package project finds the .bach that serves a directory, and knows where its files lie and how far
// they are to be trusted. It changes no live state: package txn does.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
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
	// StateDir, if set, holds what bach knows of this user's projects and sessions.
	StateDir string
	// DryRun keeps every file as it is.
	DryRun bool
	// Base lets a test fail any step on the disk.
	Base durable.Disk
	// JournalRoom lets a test lower the size limit of the journal.
	JournalRoom int64
	// Detach, if set, runs a bach command that may outlive this process. It reports
	// whether that has ended within wait.
	Detach func(wait time.Duration, args ...string) bool
}

// A Project is a directory tree and the .bach that serves it.
type Project struct {
	worktree.Tree
	Home *Home
	Dir  string // where the command runs
	// Session is the session to act for, if the caller names one.
	Session string
	// Host is the one whose agent is calling, if that is known.
	Host string

	Options      Options
	folder       store.Folder
	RulesPending bool // a redaction is waiting
	trackedOnce  func() []string
	disabled     func() bool // git config bach.enabled is false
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
	p := find(dir, opts)
	return p, p.Disk().Err() // without its redactions, nothing of it may be shown
}

func find(dir string, opts Options) *Project {
	opts.Disk = disk.New(disk.Options{DryRun: opts.DryRun, Warn: opts.Warn, Base: opts.Base})
	p := &Project{Dir: dir, Options: opts}
	p.Home, p.Tree = locate(dir, opts.Own)
	p.Home.Disk, p.Deadline = opts.Disk, opts.Deadline
	p.Tree = p.Remembering()
	p.findBackup()
	p.Home.distrustLinks(opts.GitLimit)
	p.trackedOnce = sync.OnceValue(p.askTracked)
	p.disabled = sync.OnceValue(func() bool { return p.DisabledIn(dir) })
	p.Home.keepFromGit = sync.OnceValue(p.keepFromGit)
	p.folder = p.findFolder()
	p.Home.Rules, p.RulesPending = p.Folder().Rules()
	for _, h := range hosts.Hooked() {
		p.OwnFiles = append(p.OwnFiles, h.File)
	}
	p.Runs = hosts.RunsIn(p.GitRoot, p.Root)
	return p
}

// Disk returns the Disk through which the project's files are read and written.
func (p *Project) Disk() *disk.Disk { return p.Options.Disk }

// Independent returns a copy of the project with its own Disk, so that a failure of one does not stop the other.
func (p *Project) Independent() *Project {
	q, home := *p, *p.Home
	home.Disk = p.Disk().Independent()
	q.Home, q.Options.Disk = &home, home.Disk
	q.folder, home.keepFromGit = q.findFolder(), sync.OnceValue(q.keepFromGit)
	return &q
}

// DryRun reports whether no file may change.
func (p *Project) DryRun() bool { return p.Disk().DryRun() }

// ReadOnly returns the project for a dry run.
func (p *Project) ReadOnly() *Project {
	opts := p.Options
	opts.DryRun = true
	q := find(p.Dir, opts)
	q.Session, q.Host = p.Session, p.Host
	return q
}

// Now returns the time.
func (p *Project) Now() format.Time { return format.At(p.Options.Now()) }

// Folder returns the snapshot folder, for reading objects without a lock.
func (p *Project) Folder() store.Folder { return p.folder }

func (p *Project) findFolder() store.Folder {
	return store.At(p.Disk(), p.Home.Path).BackedUpIn(p.Options.Backup)
}

// WithStore calls use with the snapshot folder locked and its index up to date. It creates
// nothing, and returns store.ErrEmpty where there is no .bach.
func (p *Project) WithStore(use func(*store.Store) error) error {
	if !p.Home.Exists {
		return store.ErrEmpty
	}
	st, err := store.Open(p.Folder(), p.Options.Options)
	if err != nil {
		return err
	}
	defer st.Close()
	return use(st)
}

// Query returns what look finds in the snapshot folder, or the zero T if the
// project has no .bach.
func Query[T any](p *Project, look func(*store.Store) (T, error)) (answer T, err error) {
	if p.Home.Exists {
		err = p.WithStore(func(st *store.Store) error {
			answer, err = look(st)
			return err
		})
	}
	return answer, err
}

// Get reads the snapshot that ref means.
func (p *Project) Get(ref string) (entry store.Fetched, err error) {
	err = p.WithStore(func(st *store.Store) error {
		entry, err = st.Get(ref, p.Home.Line)
		return err
	})
	return entry, err
}

// Abs resolves a path that was typed in the working directory.
func (p *Project) Abs(path string) string {
	// No shell has expanded the tilde.
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

// Hostname returns the name that this machine signs snapshots with.
func Hostname() string {
	name, _ := os.Hostname() // an empty name will do
	return name
}

// LongGitTimeout is the timeout for a call of git on edits or history that a person has asked for.
const LongGitTimeout = 5 * time.Minute

// IsBusy reports that a lock or the index could not be had in time.
func IsBusy(err error) bool {
	return errors.Is(err, filelock.ErrBusy) || errors.Is(err, store.ErrNoTime)
}

// FinishLater starts a detached bach to mend the index, if err says that a hook had no time to.
func (p *Project) FinishLater(err error) {
	if errors.Is(err, store.ErrNoTime) && p.Options.Detach != nil {
		p.Options.Detach(0, "-C", p.Root, "snapshot", "list")
	}
}

// Anonymiser returns the function that takes this machine's name and paths out of a text.
func (p *Project) Anonymiser() func(string) string {
	home, _ := os.UserHomeDir()            // without one there is none to take out
	real, _ := filepath.EvalSymlinks(home) // nor is there if it does not exist
	homes := slices.Compact([]string{filepath.Clean(real), filepath.Clean(home)})
	return phrase.Anonymiser(p.Root, Hostname(), homes...)
}
