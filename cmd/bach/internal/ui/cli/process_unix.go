//go:build unix

package cli

import (
	"fmt"
	"os"
	"syscall"
)

// ownSession keeps a child from being killed with its parent's group.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// execProgram replaces this process by a program. It returns only if that fails.
func execProgram(program string, args []string) error {
	return fmt.Errorf("start %s: %w", program, syscall.Exec(program, args, os.Environ()))
}
