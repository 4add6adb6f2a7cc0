package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/base/disk"
)

// A .bach may be moved to another clone, or linked from several, whose settings know nothing of its
// past. So it lists the places that its text was copied to. As anybody may have written that list,
// a redaction only reports those places, and changes nothing in them.

// Copies returns the folders, hand-offs and backups that the .bach has been used with.
func (p *Project) Copies() (paths []string) {
	for line := range strings.Lines(string(p.Home.Dir().File(disk.Copies).Content())) {
		if path, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// noteCopies is best effort, as the settings have the same for this clone.
func (p *Project) noteCopies(paths ...string) {
	known := p.Copies()
	for _, path := range paths {
		if p.Home.Exists && filepath.IsAbs(path) && !slices.Contains(known, path) {
			p.Home.Dir().File(disk.Copies).Append([]byte(strconv.Quote(path) + "\n"))
		}
	}
}

// noteSharing lists this clone's backup in a .bach that other clones may link to as well.
func (p *Project) noteSharing() {
	if info, err := os.Lstat(p.Home.Path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		p.noteCopies(p.Options.Backup)
	}
}
