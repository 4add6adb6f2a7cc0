package travel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/storage/remote"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
)

// remotePrefix marks a git remote in the sync settings, where a folder is an absolute path.
const remotePrefix = "remote "

// A peer is the other side of a sync: a folder, or the local mirror of a git remote.
type peer struct {
	store.Folder
	bach   string // the .bach around the folder, if it has one
	name   string // as the settings have it
	remote *remote.Remote
}

// openPeer opens the peer at a path, or at a remote that has remotePrefix. It fetches a remote into its
// mirror.
func openPeer(p *project.Project, where string, unattended bool) (c peer, err error) {
	target, isRemote := strings.CutPrefix(where, remotePrefix)
	if !isRemote {
		if !project.Exists(p.Abs(where)) && remote.IsNamed(p.Tree, where) {
			return c, fmt.Errorf("%s is a git remote; say bach sync --remote %s, or ./%s for a folder",
				where, where, where)
		}
		c.Folder, c.bach, err = otherSide(p, where)
		c.name = p.Abs(where)
		return c, err
	}
	if remote.IsPath(p.Tree, target) && !remote.IsNamed(p.Tree, target) {
		if !project.Exists(p.Abs(target)) {
			return c, fmt.Errorf("%s is neither a remote of this repository nor an address", target)
		}
		target = p.Abs(target)
	}
	opts := remote.Options{
		Disk: p.Options.Disk, Limit: 30 * time.Minute, Unattended: unattended, Warn: p.Options.Warn,
		Progress: p.Options.Progress,
	}
	if unattended {
		opts.Limit = time.Minute
	}
	if c.remote, err = remote.Open(p.Tree, target, opts); err != nil {
		return c, err
	}
	c.Folder, c.name = store.Bare(p.Disk(), c.remote.Mirror()), remotePrefix+target
	if err = c.remote.Fetch(); err != nil {
		c.remote.Close()
	}
	return c, err
}

// openKnownPeer opens one that has been synced with, and so must be there and be this repository's.
func openKnownPeer(p *project.Project, where string, unattended bool) (peer, error) {
	c, err := openPeer(p, where, unattended)
	if err != nil {
		return c, err
	}
	if err = errors.New("it is not there"); project.Exists(c.Path()) {
		_, err = checkIdentity(p, c)
	}
	if err != nil {
		c.close(p)
	}
	return c, err
}

// send pushes the mirror to its remote. For a folder it does nothing.
func (c peer) send(p *project.Project, anew bool) error {
	if c.remote == nil {
		return nil
	}
	err := c.remote.Push(anew)
	if !slices.Equal(p.SyncSettings().Unremoved[c.name], c.remote.Unremoved()) {
		p.UpdateSyncSettings(func(s *project.SyncSettings) { // failing that, the next sync tries again
			if s.Unremoved == nil {
				s.Unremoved = map[string][]string{}
			}
			s.Unremoved[c.name] = c.remote.Unremoved()
		})
	}
	if err != nil {
		return err
	}
	if rules, _ := c.Rules(); len(rules) > 0 && len(c.remote.Unremoved()) == 0 {
		p.UpdateSyncSettings(func(s *project.SyncSettings) { // failing that, the next redaction names the remote
			if s.RulesSent == nil {
				s.RulesSent = map[string]int{}
			}
			s.RulesSent[c.name] = len(rules)
		})
	}
	return c.remote.Problem()
}

// close releases a remote, and drops the mirrors that a redaction has not reached.
func (c peer) close(p *project.Project) {
	if c.remote != nil {
		if !p.Disk().DryRun() {
			c.remote.ShareWith(p.Folder().Path())
		}
		c.remote.Close()
	}
	if p.Disk().DryRun() {
		return
	}
	if err := dropStaleMirrors(p, time.Minute); err != nil {
		p.Options.Warnf("this clone's copy of a remote may still hold redacted text: %v", err)
	}
}

// dropStaleMirrors drops each mirror that lacks one of the project's redaction rules.
func dropStaleMirrors(p *project.Project, wait time.Duration) error {
	ours, _ := p.Folder().Rules()
	return remote.Forget(p.Disk(), p.Tree, wait, func(mirror string) bool {
		theirs, _ := store.Bare(p.Disk(), mirror).Rules()
		return !theirs.Include(ours)
	})
}

// displayName returns the peer's name, with any password in its address masked.
func (c peer) displayName() string {
	if c.remote != nil {
		return secret.Mask(c.name)
	}
	return c.Path()
}
