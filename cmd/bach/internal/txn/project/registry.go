package project

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/base/disk"
)

// The list of projects has a line for each work tree that bach has written to. It can
// be lost without harm, so nothing that goes wrong with it fails a command.
func (p *Project) readRegistry() []byte {
	if p.Options.StateDir == "" {
		return nil
	}
	return p.userDir().File(disk.Projects).Content()
}

func (p *Project) userDir() disk.Dir { return p.Disk().Dir(disk.User, p.Options.StateDir) }

// Register adds the project to the list.
func (p *Project) Register() {
	p.noteSharing()
	line := []byte(strconv.Quote(p.Root) + "\n")
	if p.Options.StateDir != "" && p.Root != "" && !bytes.Contains(p.readRegistry(), line) {
		p.userDir().File(disk.Projects).Append(line)
	}
}

// Registered returns this project and the listed ones that are still where they were.
func (p *Project) Registered() []*Project {
	roots := []string{p.Root}
	for line := range strings.Lines(string(p.readRegistry())) {
		if root, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	all := make([]*Project, len(roots))
	p.Options.Each("", len(roots), func(i int) error {
		if q := find(roots[i], p.Options); q.Home.Exists && q.Root == roots[i] && Exists(q.Root) {
			all[i] = q
		}
		return nil
	})
	return slices.DeleteFunc(all, func(q *Project) bool { return q == nil })
}
