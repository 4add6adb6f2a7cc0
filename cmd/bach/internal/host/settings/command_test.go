package settings

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/host/hosts"
)

func TestEveryCommandLineIsKnownAgainAndNamesNoVariable(t *testing.T) {
	for _, h := range hosts.Hooked() {
		for _, system := range []string{"linux", "windows"} {
			for _, program := range []string{"bach", "/opt/my tools/bach", "/opt/bach-2"} {
				line := commandLine(h, program, true, system)
				c, ours := parseInvocation(line, h)
				if !ours || !c.guarded || !c.global || c.custom || c.compound || strings.Contains(line, "$") {
					t.Errorf("%s is read as %+v, %v", line, c, ours)
				}
				if system == "linux" && program == "/opt/my tools/bach" && c.fallback != program {
					t.Errorf("%s falls back on %q", line, c.fallback)
				}
			}
		}
	}
}

// On Windows, Claude Code runs a hook with bash if there is one, and else with PowerShell 5.1.
func TestClaudesWindowsCommandRunsInBothShells(t *testing.T) {
	h, err := hosts.Named("claude")
	if err != nil {
		t.Fatal(err)
	}
	line := commandLine(h, "bach", false, "windows")
	if strings.Contains(line, "||") || strings.Contains(line, "&&") || strings.Contains(line, "/dev/null") {
		t.Errorf("PowerShell 5.1 does not take %s", line)
	}
	withBach := t.TempDir()
	if err := os.WriteFile(filepath.Join(withBach, "bach"), []byte("#!/bin/sh\nread -r payload; echo \"$* $payload\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, shell := range [][]string{{"bash", "-c"}, {"pwsh", "-NoProfile", "-NonInteractive", "-Command"}} {
		t.Run(shell[0], func(t *testing.T) {
			program, err := exec.LookPath(shell[0])
			if err != nil || filepath.Separator != '/' {
				t.Skip("it needs that shell on a Unix system")
			}
			for path, want := range map[string]string{withBach: "hook claude {}\n", t.TempDir(): ""} {
				cmd := exec.Command(program, append(shell[1:], line)...)
				cmd.Env = append(cmd.Environ(), "PATH="+path+":/usr/bin:/bin", "HOME="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
				cmd.Stdin = strings.NewReader("{}\n")
				if got, err := cmd.Output(); err != nil || string(got) != want {
					t.Errorf("got %q, %v; want %q", got, err, want)
				}
			}
		})
	}
}

func TestACommandThatExtendsPathIsOutdatedUnlessAChangeCostsAnApproval(t *testing.T) {
	for name, want := range map[string]bool{"gemini": true, "cursor": true, "claude": true, "codex": false} {
		h, err := hosts.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		f := &File{host: h, program: "bach"}
		f.Install()
		current := string(f.content)
		line, _ := json.Marshal(commandLine(h, "bach", false, runtime.GOOS))
		older, _ := json.Marshal(`PATH="$PATH":/opt/tools bach hook ` + name + guard)
		f.content = []byte(strings.ReplaceAll(current, string(line), string(older)))
		if s := f.Installation(); string(f.content) == current || !s.Wired || s.Outdated != want {
			t.Errorf("%s: %+v of\n%s", name, s, f.content)
		}
		f.Install()
		if want && string(f.content) != current {
			t.Errorf("%s: Install leaves\n%s", name, f.content)
		}
	}
}
