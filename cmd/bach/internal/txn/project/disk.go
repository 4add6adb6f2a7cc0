package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/worktree"
)

// clone returns git's directory, as all work trees share it.
func (p *Project) clone() disk.Dir { return p.Disk().Dir(disk.Clone, worktree.CommonDir(p.GitRoot)) }

// WorkTreeDirs returns git's directory for each work tree, the main one first.
func (p *Project) WorkTreeDirs() []disk.Dir {
	if p.GitRoot == "" {
		return nil
	}
	common := p.clone().Path
	dirs := []disk.Dir{p.Disk().Dir(disk.WorkTree, common)}
	names, _ := p.Disk().Names(filepath.Join(common, "worktrees")) // a failure stops the Disk
	for _, name := range names {
		dirs = append(dirs, p.Disk().Dir(disk.WorkTree, filepath.Join(common, "worktrees", name)))
	}
	return dirs
}

// Dirs returns all directories in which bach keeps files for the project.
func (p *Project) Dirs() []disk.Dir {
	dirs := []disk.Dir{p.Home.Dir(), p.Folder().Dir()}
	if p.Options.Backup != "" {
		dirs = append(dirs, p.Disk().Dir(disk.Snapshots, p.Options.Backup))
	}
	if p.GitRoot != "" {
		dirs = append(dirs, p.clone())
	}
	return append(dirs, p.WorkTreeDirs()...)
}

// DiskBytes returns the size of all files in [Project.Dirs]. Hard links count once.
func (p *Project) DiskBytes() (total int64) {
	type likeness struct{ size, changed int64 }
	counted := map[likeness][]fs.FileInfo{}
	for _, dir := range p.Dirs() {
		dir.Walk(func(_ disk.File, info fs.FileInfo) error { // a failure stops the Disk
			like := likeness{info.Size(), info.ModTime().UnixNano()}
			if !slices.ContainsFunc(counted[like], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				counted[like], total = append(counted[like], info), total+info.Size()
			}
			return nil
		})
	}
	return total
}
