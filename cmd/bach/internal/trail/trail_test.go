package trail

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bach/format"
)

func TestChecks(t *testing.T) {
	for line, want := range map[string]string{
		"cd web && CI=1 pnpm --filter api test:unit 2>&1 | tail -5": "CI=1 pnpm --filter api test:unit", "go vet ./... && go test ./...": "go vet ./... && go test ./...",
		"sh test.sh": "sh test.sh", "timeout 60 python -m pytest -x": "timeout 60 python -m pytest -x", "./scripts/run_tests.sh": "./scripts/run_tests.sh",
		`git commit -m "go test passes; make check too"`: "", "cat <<'EOF' >x\nnpm test\nEOF": "", "npm install jest": "", "ls test": "",
		"docker compose exec web pytest": "docker compose exec web pytest", "make -j8": "make -j8", "node --test": "node --test", `bash -c "pytest | tail"`: "pytest",
		"prettier --check .": "prettier --check .", `.\gradlew.bat test`: `.\gradlew.bat test`, "make clean": "", "npm ci": "", "npx playwright install": "",
		"pytest --version": "", "npm uninstall jest": "", "command -v pytest": "", "timeout 5 grep -rn pytest .": "",
		"git commit -m \"$(cat <<'EOF'\nDon't \"break\nEOF\n)\" && cargo test": "cargo test",
	} {
		if got := Check(line); got != want {
			t.Errorf("Check(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestAHiddenExitCodeIsNoPass(t *testing.T) {
	for _, c := range []struct {
		command, output string
		want            format.Outcome
		kept            string
	}{
		{"go test ./...", "ok  a", format.Succeeded, ""},
		{"go test ./... | tail", "noise\n\x1b[31m--- FAIL: TestAdd\x1b[0m\n    a_test.go:7: want 5\nFAIL", format.Failed, "--- FAIL: TestAdd\na_test.go:7: want 5\nFAIL"},
		{"bun test 2>&1 | tail", "(pass) reports an error: FAIL\n12 pass\n0 fail", format.Unknown, "12 pass\n0 fail"},
		{"pytest || true", "== 2 failed, 3 passed ==", format.Failed, "== 2 failed, 3 passed =="},
		{"make test; echo done", "done", format.Unknown, ""},
		{"pytest >log 2>&1 &", "", format.Unknown, ""},
		{"npm test", "Tests: 2 failed, 3 passed", format.Failed, "Tests: 2 failed, 3 passed"},
		{"go build ./... 2>&1 | head", "./main.go:12:2: undefined: foo", format.Failed, "./main.go:12:2: undefined: foo"},
		{"mvn test | tail -1", "Tests run: 12, Failures: 2, Errors: 0", format.Failed, "Tests run: 12, Failures: 2, Errors: 0"},
		{"mvn test | tail -1", "Tests run: 12, Failures: 0, Errors: 0", format.Unknown, "Tests run: 12, Failures: 0, Errors: 0"},
		{"node --test | tail", "# fail 2", format.Failed, "# fail 2"},
		{"pytest -v | tail", "test_x XFAIL\nreturns 500 error when down\n4 passed, 1 xfailed", format.Unknown, "4 passed, 1 xfailed"},
		{"set -o pipefail; make test | tee log", "", format.Succeeded, ""},
	} {
		got := Judge(format.Entry{Text: c.command, Outcome: format.Succeeded}, c.output, strings.TrimSpace)
		if got.Outcome != c.want || got.Output != c.kept {
			t.Errorf("%s: %s with %q", c.command, got.Outcome, got.Output)
		}
	}
}

func TestWrites(t *testing.T) {
	for line, want := range map[string]bool{
		"cd web && sed -i 's/a/b/' a.py": true, "cat > a.go <<EOF\nx\nEOF": true, "git rebase main": true, "pnpm add zod": true, "ruff check --fix .": true,
		"sed -n 1,5p a.py": false, "echo x > /tmp/note": false, "git status": false, "pytest > out.log": false, "cp a.py /tmp/": false,
	} {
		if Writes(line) != want {
			t.Errorf("Writes(%q) = %v", line, !want)
		}
	}
}

func TestThin(t *testing.T) {
	for prompt, want := range map[string]bool{
		"b": true, "yes, go ahead with that please": true, "mach weiter": true, "продолжай": true, "请继续": true, "続けてください": true,
		"Fix the login bug": false, "请把登录页面的按钮改成蓝色": false, "why this way?": false, "/review": false,
		"Bitte mach da weiter, wo du aufgehört hast": true, "Please continue with the remaining items": true, "Make the continue button blue": false,
	} {
		if Thin(prompt) != want {
			t.Errorf("Thin(%q) = %v", prompt, !want)
		}
	}
}

func TestTrimKeepsTheUsersWordsLongest(t *testing.T) {
	var entries []format.Entry
	for i := range 400 {
		entries = append(entries, format.Entry{Kind: format.PromptEntry, Text: fmt.Sprint("a request with the number ", i)},
			format.Entry{Kind: format.CommandEntry, Text: "ls", Outcome: format.Failed, Exit: 1, Output: "\x01\"\n"},
			format.Entry{Kind: format.ReplyEntry, Text: fmt.Sprint(i, strings.Repeat(" \"word\"\n", 300))})
	}
	all := Of(entries)
	all.Trim(format.MaxTrail)
	kept := all.Entries()
	data, _ := format.Marshal(format.Snapshot{Summary: format.Summary{Sessions: []format.Session{{Trail: kept}}}})
	prompts := len(slices.DeleteFunc(slices.Clone(kept), func(e format.Entry) bool { return e.Kind != format.PromptEntry }))
	if len(data) > format.MaxTrail || prompts != 400 || kept[len(kept)-1] != entries[len(entries)-1] {
		t.Errorf("%d bytes, %d prompts", len(data), prompts)
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("cd x && go test <<EOF | tail\nEOF\n'", "[main 1234567] x\n\x1b[ 3 failed")
	f.Fuzz(func(t *testing.T, line, output string) {
		e := Judge(format.Entry{Text: line, Outcome: format.Succeeded}, output, strings.TrimSpace)
		if Commits(line, output); len(e.Output) > 2000 || Check(line) == "" && e.Outcome != format.Succeeded {
			t.Errorf("%+v", e)
		}
	})
}
