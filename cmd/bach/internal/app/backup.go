package app

import (
	"fmt"
	"net/url"
	"path/filepath"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/worktree"
)

// findBackup sets where the snapshots have a second name that git clean leaves alone.
// If a subfolder's .bach was cleaned away, the project is still that subfolder.
func (p *Project) findBackup() {
	if p.opts.Backup = ""; p.GitRoot == "" {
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
		if rel, _ := worktree.Below(p.Root, dir); home.Present(filepath.Join(backupOf(dir), "homes")) {
			p.Root, p.Home.Path = dir, filepath.Join(filepath.Dir(p.Home.Path), rel, home.Name)
			break
		}
	}
	p.opts.Backup = backupOf(p.Root)
}

// Lost returns a sentence on how to bring back the snapshots of a .bach that was
// removed, or "" if there is no such thing.
func (p *Project) Lost() string {
	if !p.Folder().Lost(p.opts.Disk) {
		return ""
	}
	return fmt.Sprintf("a .bach was removed, as by git clean, but its snapshots are kept: `bach sync %s` brings them back, and removing that folder discards them",
		phrase.Quoted(p.opts.Backup))
}
