//go:build unix

package durable

import (
	"os"
	"path/filepath"
	"syscall"
)

// Inherit gives a file that root has made to the owner of its directory, who
// could not read it otherwise.
func Inherit(path string) {
	var dir syscall.Stat_t
	if os.Geteuid() == 0 && syscall.Stat(filepath.Dir(path), &dir) == nil && dir.Uid != 0 {
		os.Lchown(path, int(dir.Uid), int(dir.Gid)) // some file systems have no owners
	}
}
