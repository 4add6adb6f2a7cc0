//go:build unix

package testscript

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReadOnlyFolderCanBeRead(t *testing.T) {
	d := newDir(t)
	d.bach("task", "add", "kept")
	d.bach("snapshot", "create", "on the shelf")
	// Without its index, lock or state, everything must be mended in memory.
	for _, name := range []string{"snapshots/index.json", "index.lock", "state.lock"} {
		os.Remove(filepath.Join(d.path, ".bach", name))
	}
	os.WriteFile(filepath.Join(d.path, ".bach", "state.json"), []byte("{"), 0o600)
	d.output(exec.Command("chmod", "-R", "a+rX", filepath.Dir(d.path), bin))
	d.output(exec.Command("chmod", "a+rx", scratch))
	d.output(exec.Command("chmod", "-R", "a-w", d.path))
	t.Cleanup(func() { d.output(exec.Command("chmod", "-R", "u+w", d.path)) })
	reader := func(args ...string) *exec.Cmd {
		cmd := d.command(args...)
		if os.Getuid() == 0 { // for whom nothing is read-only
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	for args, want := range map[string]string{"snapshot list": "on the shelf", "snapshot show 1": "kept", "task list": "kept", "brief": "kept"} {
		if out := d.output(reader(strings.Fields(args)...)); !strings.Contains(string(out), want) {
			t.Errorf("bach %s = %s", args, out)
		}
	}
	for _, args := range []string{"snapshot create", "snapshot delete 1"} {
		if out, err := reader(strings.Fields(args)...).CombinedOutput(); err == nil || !strings.Contains(string(out), "read-only") {
			t.Errorf("bach %s = %v, %s", args, err, out)
		}
	}
}

func TestRootLeavesAUsersProjectUsable(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("it takes root")
	}
	d := newDir(t)
	d.output(exec.Command("chmod", "a+rx", scratch, filepath.Dir(d.path), bin))
	d.shell("chown 65534:65534 . && bach hooks install claude && bach task add x && bach snapshot create && bach snapshot delete 1")
	d.hook("UserPromptSubmit", `"prompt":"as root"`)
	if out := d.shell("find . -user root"); out != "" {
		t.Errorf("root owns:\n%s", out)
	}
}
