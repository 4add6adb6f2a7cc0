package cli

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// ownSession keeps a child from being killed with its parent's console.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
