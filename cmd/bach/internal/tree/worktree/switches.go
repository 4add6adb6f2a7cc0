package worktree

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bach/format/durable"
)

// SwitchedOff reports whether git's configuration sets bach.NAME to false. Asking git would be a fifth of a
// hook's time, so that is done only if something that git reads may have such a setting.
func (t Tree) SwitchedOff(name string) bool {
	return t.GitRoot != "" && t.mayConfigureBach() && t.Settings().IsFalse("bach."+name)
}

func (t Tree) mayConfigureBach() bool {
	configures := func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_CONFIG") && !strings.HasPrefix(variable, "GIT_CONFIG_NOSYSTEM=")
	}
	program, err := exec.LookPath("git")
	if err != nil || runtime.GOOS == "windows" || slices.ContainsFunc(os.Environ(), configures) {
		return true
	}
	home := os.Getenv("HOME")
	files := []string{
		filepath.Join(CommonDir(t.GitRoot), "config"), filepath.Join(GitDir(t.GitRoot), "config.worktree"),
		filepath.Join(home, ".gitconfig"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		"/etc/gitconfig", filepath.Join(program, "..", "..", "etc", "gitconfig"),
	}
	if real, err := filepath.EvalSymlinks(program); err == nil && real != program {
		files = append(files, filepath.Join(real, "..", "..", "etc", "gitconfig"))
	}
	return slices.ContainsFunc(files, func(path string) bool {
		text, err := os.ReadFile(path)
		text = bytes.ToLower(text)
		return err != nil && !durable.Absent(err) ||
			bytes.Contains(text, []byte("[bach")) || bytes.Contains(text, []byte("[include"))
	})
}
