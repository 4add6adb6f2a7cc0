//go:build unix

package edits

import (
	"fmt"
	"os"
	"syscall"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// anchorOf returns a hash that a copy of the work tree does not share, or "".
func anchorOf(gitRoot string) string {
	info, err := os.Stat(worktree.GitDir(gitRoot))
	if err != nil {
		return ""
	}
	machine, _ := os.ReadFile("/etc/machine-id") // not every system has one
	return format.Sum(fmt.Append(machine, gitRoot, "\x00", info.Sys().(*syscall.Stat_t).Ino)).Short()
}
