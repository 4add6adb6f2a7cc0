//go:build unix

package cli

import "syscall"

// ownSession keeps a child from being killed with its parent's group.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
