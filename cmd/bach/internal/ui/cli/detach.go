package cli

import (
	"os"
	"os/exec"
	"time"

	"bach/cmd/bach/internal/base/parallel"
)

// detach starts a bach command that may outlive this process, and does not hold its
// output open. It reports whether the command has ended within wait.
func detach(wait time.Duration, args ...string) bool {
	self, err := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = ownSession()
	if err != nil || cmd.Start() != nil || wait == 0 {
		return false
	}
	select {
	case <-parallel.Start(cmd.Wait):
		return true
	case <-time.After(wait):
		return false
	}
}
