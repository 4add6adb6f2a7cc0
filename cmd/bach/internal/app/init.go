package app

import (
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/store"
	"bach/format/durable"
)

// trackSnapshots lets git see only files that never change, so that two
// branches that both saved cannot conflict.
const trackSnapshots = `# Written by bach init --git: only snapshots and their deletions are tracked.
/*
!/.gitignore
!/.gitattributes
!/snapshots/
/snapshots/*
!/snapshots/objects/
!/snapshots/deleted/
` + durable.TempPrefix + "*\n"

// Create makes .bach if it is not there.
func (p *Project) Create() error {
	if p.Exists {
		return nil
	}
	if err := makeHome(p.opts.Disk, p.Home); err != nil {
		return err
	}
	p.Exists = true
	return nil
}

// makeHome keeps a .gitignore that is there: a clone may have brought it.
func makeHome(disk durable.Disk, home string) error {
	batch := disk.Batch()
	var err error
	if ignore := filepath.Join(home, ".gitignore"); !exists(ignore) {
		err = batch.WriteFile(ignore, []byte("*\n"))
	}
	if err == nil {
		err = batch.MkdirAll(store.At(home).Path())
	}
	if err == nil {
		err = batch.Commit()
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", home, err)
	}
	return nil
}

// Init makes .bach and, with git, lets the repository track the snapshots.
func (p *Project) Init(git bool) error {
	if git && p.GitRoot == "" {
		return fmt.Errorf("%s is not in a git repository; run git init first", p.Root)
	}
	if err := makeHome(p.opts.Disk, p.Home); err != nil || !git {
		return err
	}
	if err := p.opts.Disk.WriteFile(filepath.Join(p.Home, ".gitattributes"), []byte("* -text\n")); err != nil {
		return err
	}
	return p.opts.Disk.WriteFile(filepath.Join(p.Home, ".gitignore"), []byte(trackSnapshots))
}
