package project

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"bach/format/durable"
)

// The list of projects has a line for each work tree that bach has written to. It can
// be lost without harm, so nothing that goes wrong with it fails a command.

// ListFile returns the path of this user's list, or "".
func ListFile() string {
	dir := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); dir == "" && err == nil {
		dir = filepath.Join(home, ".local", "state")
	}
	if runtime.GOOS == "windows" {
		dir = cmp.Or(os.Getenv("XDG_STATE_HOME"), os.Getenv("LocalAppData"))
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "bach", "projects")
}

func (p *Project) Register() {
	if p.Options.ListFile == "" || p.Root == "" {
		return
	}
	text, err := os.ReadFile(p.Options.ListFile)
	line, disk := []byte(strconv.Quote(p.Root)+"\n"), p.Options.Disk.Unflushed()
	if err != nil && disk.Batch().MkdirAll(filepath.Dir(p.Options.ListFile)) == nil {
		if f, err := os.OpenFile(p.Options.ListFile, os.O_CREATE, 0o600); err == nil {
			f.Close()
			durable.Inherit(p.Options.ListFile)
		}
	}
	if !bytes.Contains(text, line) {
		disk.Append(p.Options.ListFile, line)
	}
}

// Known returns this project and the listed ones that are still where they were.
func (p *Project) Known() []*Project {
	text, _ := os.ReadFile(p.Options.ListFile)
	roots := []string{p.Root}
	for line := range strings.Lines(string(text)) {
		if root, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	all := make([]*Project, len(roots))
	p.Options.Each("", len(roots), func(i int) error {
		if q := find(roots[i], p.Options); q.Home.Exists && q.Root == roots[i] && Present(q.Root) {
			all[i] = q
		}
		return nil
	})
	return slices.DeleteFunc(all, func(q *Project) bool { return q == nil })
}
