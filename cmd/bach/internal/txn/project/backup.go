package project

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/worktree"
)

// findBackup sets the folder that keeps hard links to the snapshots, out of git clean's reach.
// If a subfolder's .bach was cleaned away, the project is still that subfolder.
func (p *Project) findBackup() {
	p.Options.Backup = ""
	if p.GitRoot == "" {
		return
	}
	common := worktree.CommonDir(p.GitRoot)
	if filepath.Dir(p.Home.Path) == common {
		return
	}
	backupOf := func(root string) string {
		if rel, below := worktree.Below(p.GitRoot, root); below {
			return filepath.Join(common, "bach", "of-"+url.PathEscape(rel))
		}
		return filepath.Join(common, "bach")
	}
	for dir := range worktree.Upward(p.Dir) {
		if p.Home.Exists || dir == p.Root {
			break
		}
		if rel, _ := worktree.Below(p.Root, dir); Exists(filepath.Join(backupOf(dir), disk.Homes.Place)) {
			p.Root, p.Home.Path = dir, filepath.Join(filepath.Dir(p.Home.Path), rel, Name)
			break
		}
	}
	p.Options.Backup = backupOf(p.Root)
}

// HasLostBach reports whether the backup has something of a .bach that was removed.
func (p *Project) HasLostBach() bool { return p.Folder().HasLostSnapshots() || len(p.lostSpares()) > 0 }

// LostNotice returns a sentence on how to bring back the snapshots of a .bach that was
// removed, or "" if there is no such thing.
func (p *Project) LostNotice() string {
	const sentence = "a .bach was removed, as by git clean, but its snapshots, tasks and notes are kept: " +
		"`bach %ssync %s` brings them back, and removing that folder discards them"
	if p.HasLostBach() {
		return fmt.Sprintf(sentence, "", phrase.Quoted(p.Options.Backup))
	}
	if p.Home.Exists || p.Options.Backup == "" {
		return ""
	}
	names, _ := p.Disk().Optional().Names(p.Options.Backup) // the backup fails no command
	for _, name := range names {                            // those of subfolders
		name, ours := strings.CutPrefix(name, "of-")
		rel, err := url.PathUnescape(name)
		if !ours || err != nil || !filepath.IsLocal(rel) {
			continue
		}
		q := find(filepath.Join(p.GitRoot, rel), p.Options)
		if q.HasLostBach() {
			return fmt.Sprintf(sentence, "-C "+phrase.Quoted(q.Root)+" ", phrase.Quoted(q.Options.Backup))
		}
	}
	return ""
}
