package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAHostRunsIsKnownUnderAnyName(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	settings := `{"hooks":{"Stop":[{"command":"\"$DIR\"/scripts/hook.sh --all; cd a && ./b.sh; bash 'c/d e.sh'; python3 -m f.g; node h/i; ./linked; sh j/*.sh"}]},"plugin":["./k.js"],"allow":["Bash(cat README.md)"]}`
	if err := cmp.Or(
		os.MkdirAll(top+"/config/claude", 0o700), os.WriteFile(top+"/config/claude/settings.json", []byte(settings), 0o600),
		os.WriteFile(top+"/target.sh", nil, 0o600), os.Symlink("target.sh", top+"/linked"),
		os.Symlink("config/claude", top+"/.claude"), os.Symlink("config/unwritten.json", top+"/.mcp.json"),
	); err != nil {
		t.Skip(err)
	}
	runs := RunsIn(top, top)
	for name, want := range map[string]struct{ own, handed bool }{
		"config/claude/settings.json": {true, true}, "config/unwritten.json": {true, true}, "web/.Codex/config.toml": {true, true},
		"scripts/hook.sh": {false, true}, "config/claude/skills/x/run.sh": {false, true}, ".github/agents/a.agent.md": {false, true},
		"j/x.sh": {false, true}, "k.js": {false, true}, "a/b.sh": {false, true}, "c/d e.sh": {false, true}, "f/g.py": {false, true}, "h/i.js": {false, true}, "target.sh": {false, true},
		".kiro/settings/mcp.json": {true, true}, "a/other.sh": {}, "node.go": {},
		"config/other.json": {}, "README.md": {}, ".claude/CLAUDE.md": {}, ".github/workflows/ci.yml": {},
	} {
		if own, handed := runs(name, false), runs(name, true); own != want.own || handed != want.handed {
			t.Errorf("%s: %v and %v, want %v", name, own, handed, want)
		}
	}
}
