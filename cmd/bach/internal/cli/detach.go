package cli

import (
	"os"
	"os/exec"
)

// detach starts a bach command that neither waits for this process nor holds its
// output open. It is best effort.
func detach(args ...string) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command(self, args...)
	if cmd.SysProcAttr = ownSession(); cmd.Start() == nil {
		cmd.Process.Release()
	}
}
