// Package remote carries a snapshot folder through a git remote, encrypted.
//
// It keeps a mirror, which is a plain snapshot folder that can be synced with as any other.
// Fetch fills the mirror from the remote, and Push sends what the remote lacks of it.
//
// On the remote each clone has one ref, refs/bach/SPACE/CLONE. SPACE is a keyed hash of the
// project, and CLONE is random. Each commit has one file, a parcel, and says nothing else.
package remote

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
	"bach/format/durable"
)

// Options are what a Remote takes from its caller.
type Options struct {
	Disk       *disk.Disk
	Limit      time.Duration // for each run of git
	Unattended bool          // nobody is there to type a password
	Warn       func(text string)
	Progress   func(doing string, done, total int)
}

// A Remote is one project's space on a git remote.
type Remote struct {
	Options
	Pushed int // snapshots, since Open

	key      Key
	space    string
	clone    disk.Dir // git's common directory or, for a dry run, a scratch directory
	name     string   // names this remote's files in clone
	run      git.Run
	settings git.Settings
	// pushURLs are where the user's settings have git push to, if that may not be where it fetches from.
	// "" stands for the address as git rewrites it. pushTo is the one in use.
	pushURLs     []string
	pushTo       string
	rewrites     git.Settings // pushInsteadOf
	seen         seen
	objectFormat string
	toShare      []string // the files that have been sent or unpacked since Open
	release      func()
}

// seen caches what the remote held when it was last read.
type seen struct {
	Clone string            `json:"clone"`
	Tips  map[string]string `json:"tips"` // the last commit of each clone's ref
	Files map[string]bool   `json:"files"`
	// Unreadable counts the parcels that did not decrypt.
	Unreadable int `json:"unreadable"`
	// Stale are the refs that a redaction or a forced sync has replaced, and that are still there.
	Stale map[string]staleRef `json:"stale,omitempty"`

	ParcelBytes int64 `json:"parcel_bytes,omitzero"` // read or sent since old parcels were last dropped

	Verified   string      `json:"verified,omitempty"`   // a hash of the push address that is known to arrive
	ParcelSize int         `json:"parcel_size,omitzero"` // if the remote has refused the usual one
	PaidUntil  format.Time `json:"paid_until,omitzero"`  // see [Remote.wait]
}

// A staleRef has the tip up to which a ref is not to be read, and the one at which its removal was last tried.
type staleRef struct {
	Tip   string `json:"tip"`
	Tried string `json:"tried,omitempty"`
}

func cloneOf(d *disk.Disk, t worktree.Tree) disk.Dir {
	return d.Dir(disk.Clone, worktree.CommonDir(t.GitRoot))
}

// Open locks what this clone keeps of a remote, given by its name or address, until Close.
func Open(t worktree.Tree, target string, opts Options) (*Remote, error) {
	key, err := ReadKey()
	if err = cmp.Or(git.CheckVersion(), err); err != nil {
		return nil, err
	}
	project, objectFormat, err := identify(t)
	if err == nil {
		project, err = pinFirstCommit(t, project, opts)
	}
	if err != nil {
		return nil, err
	}
	address, pushURLs := addresses(t, target)
	rewrites := t.Settings().Named("url", "pushinsteadof")
	if len(pushURLs) == 0 && len(rewrites) > 0 {
		pushURLs = []string{""}
	}
	r := &Remote{Options: opts, key: key, space: key.keyedHash(project), pushURLs: pushURLs, rewrites: rewrites}
	r.clone, r.name = cloneOf(opts.Disk, t), key.keyedHash(project+"\x00"+address)
	if err := r.lock(); err != nil {
		return nil, err
	}
	r.configure(t, target, address)
	if json.Unmarshal(r.file(disk.Seen).Content(), &r.seen) != nil || r.seen.Tips == nil || r.seen.Files == nil {
		r.resetSeen()
	}
	r.objectFormat = objectFormat
	if _, err := os.Lstat(filepath.Join(r.repository(), "HEAD")); err != nil || !r.file(disk.Mirror).Exists() {
		r.resetSeen()
		if err := r.create(); err != nil {
			r.file(disk.RemoteRepo).RemoveAll() // so that the next try begins anew
			r.Close()
			return nil, err
		}
	}
	r.removeLocks()
	return r, nil
}

func (r *Remote) lock() (err error) {
	if !r.Disk.DryRun() {
		r.release, err = r.clone.File(disk.RemotesLock).Lock(r.Limit)
		return err
	}
	scratch, err := disk.NewScratch()
	r.clone, r.release = disk.New(disk.Options{}).Dir(disk.Clone, scratch), func() { disk.DropScratch(scratch) }
	return err
}

func (r *Remote) create() error {
	if err := r.file(disk.RemoteRepo).RemoveAll(); err != nil {
		return err
	}
	batch := r.clone.Disk.Batch()
	if err := batch.MkdirAll(r.repository()); err != nil {
		return err
	}
	if _, err := r.git("init", "-q", "--bare", "--template=", "--object-format="+r.objectFormat); err != nil {
		return err
	}
	return cmp.Or(batch.MkdirAll(r.Mirror()), batch.Commit())
}

func (r *Remote) file(kind *disk.Kind) disk.File { return r.clone.File(kind, r.name) }

// identify returns what all clones of a project agree on: its first commit and its folder.
func identify(t worktree.Tree) (project, objectFormat string, err error) {
	run := git.Run{Limit: time.Minute}
	facts, _ := t.Git(run, "rev-parse", "--is-shallow-repository", "--show-object-format", "--show-prefix")
	lines := strings.Split(facts, "\n")
	first, _ := t.Git(run, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
	if len(lines) < 3 || first == "" {
		return "", "", errors.New("a remote knows a project by its first commit, and there is none here")
	}
	if lines[0] == "true" {
		return "", "", errors.New("a remote knows a project by its first commit, which a shallow clone lacks; " +
			"git fetch --unshallow gets it")
	}
	return strings.TrimSpace(first) + "/" + lines[2], lines[1], nil
}

// pinFirstCommit returns the project's identity as of this clone's first sync. Its first
// commit may be rewritten, and a redaction must still reach what was sent before.
func pinFirstCommit(t worktree.Tree, project string, opts Options) (string, error) {
	first, folder, _ := strings.Cut(project, "/")
	file := cloneOf(opts.Disk, t).File(disk.FirstCommit)
	data, err := file.Read()
	if durable.Absent(err) && opts.Disk.DryRun() {
		return project, nil
	} else if durable.Absent(err) {
		return project, file.Write([]byte(first + "\n"))
	}
	known := strings.TrimSpace(string(data))
	if err == nil && known != first && opts.Warn != nil {
		opts.Warn("the first commit has changed, and this clone goes on syncing under the old one, " +
			"where a new clone does not look; to move, delete " + file.Path + " in every clone")
	}
	return known + "/" + folder, err
}

// removeLocks removes the lock files of a git that was killed. No other git runs here under bach's lock.
func (r *Remote) removeLocks() {
	for _, pattern := range []string{"*.lock", "refs/*.lock", "refs/*/*.lock"} {
		// A lock that is missed here stays, and git's error names it.
		locks, _ := fs.Glob(os.DirFS(r.repository()), pattern)
		for _, lock := range locks {
			os.Remove(filepath.Join(r.repository(), lock))
		}
	}
}

// Close releases the lock.
func (r *Remote) Close() { r.release() }

// Mirror returns the snapshot folder that stands for the remote.
func (r *Remote) Mirror() string { return r.file(disk.Mirror).Path }

func (r *Remote) repository() string { return r.file(disk.RemoteRepo).Path }

func newClone() string { return strings.ToLower(rand.Text()) }

// resetSeen makes the next Fetch read all of the remote again.
func (r *Remote) resetSeen() {
	r.seen.Clone, r.seen.Unreadable = cmp.Or(r.seen.Clone, newClone()), 0
	r.seen.Tips, r.seen.Files = map[string]string{}, map[string]bool{}
}

func (r *Remote) saveSeen() error {
	data, err := json.Marshal(r.seen)
	if err != nil {
		return err
	}
	return r.file(disk.Seen).Write(data)
}
