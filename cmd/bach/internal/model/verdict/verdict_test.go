package verdict

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bach/cmd/bach/internal/model/shell"
	"bach/format"
)

func judge(command string, exit format.Outcome, output string) (format.Outcome, string) {
	return Judge(Run{Line: shell.Parse(command), Exit: exit, Output: output}, strings.TrimSpace)
}

// Each file of testdata is a tool's real output, after its command and its exit code. Its
// name says how the run went. The test that fails is called adds, and compares 3 with 41.
func TestRealOutput(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.*.txt")
	if len(files) < 100 {
		t.Fatalf("%d files", len(files))
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		lines := strings.SplitN(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n", 3)
		command, output, exit := strings.TrimPrefix(lines[0], "$ "), lines[2], format.Failed
		if lines[1] == "exit 0" {
			exit = format.Succeeded
		}
		plain, quoted := judge(command, exit, output)
		piped, _ := judge(command+" 2>&1 | tail -500", format.Succeeded, output)
		var right bool
		switch kind := strings.Split(filepath.Base(file), ".")[1]; kind {
		case "passed":
			right = plain == format.Succeeded && (piped == format.Succeeded || piped == format.Unknown && saysNothing(output))
		case "failed":
			right = plain == format.Failed && piped == format.Failed
			if lower := strings.ToLower(quoted); strings.Contains(output, "41") && strings.Contains(strings.ToLower(output), "adds") {
				right = right && strings.Contains(lower, "adds") && strings.Contains(lower, "41")
			}
		default:
			right = plain != format.Succeeded && piped != format.Succeeded
		}
		if !right {
			t.Errorf("%s: %s, and %s through a pipe, with\n%s", file, plain, piped, quoted)
		}
	}
}

// saysNothing reports the output of a tool that has no summing-up.
func saysNothing(output string) bool {
	return strings.Count(strings.TrimSpace(output), "\n") < 2 || strings.Contains(output, ": warning: ")
}

func TestAVerdictNeedsAnExitCodeOrASummingUp(t *testing.T) {
	const ok, bad, unknown = format.Succeeded, format.Failed, format.Unknown
	for _, c := range []struct {
		command string
		exit    format.Outcome
		output  string
		want    format.Outcome
		quoted  string
	}{
		{"go test ./...", ok, "ok  a 0.1s", ok, ""},
		{"# Let's rerun\ngo test ./... | tail", ok, "noise\n\x1b[31m--- FAIL: TestAdd\x1b[0m\n    add_test.go:19: got 2 warnings, want 1\nFAIL", bad, "noise\n--- FAIL: TestAdd\nadd_test.go:19: got 2 warnings, want 1\nFAIL"},
		{"go test ./... | head -2", ok, "ok  a 0.1s\nok  b 0.1s", unknown, "ok  a 0.1s\nok  b 0.1s"},
		{"go test ./... | grep ok", ok, "ok  a 0.1s", unknown, "ok  a 0.1s"},
		{"go test ./... | grep FAIL", bad, "", unknown, ""},
		{"go test -run Nothing", ok, "ok  locks 0.002s [no tests to run]", format.NoTests, ""},
		{"go test ./... | tail -1", ok, "ok  locks 0.002s [no tests to run]", unknown, "ok  locks 0.002s [no tests to run]"},
		{"go build ./... 2>&1 | head", ok, "./main.go:12:2: undefined: foo", bad, "./main.go:12:2: undefined: foo"},
		{"go build ./... 2>&1 | head", ok, "", ok, ""},
		{"go build ./... 2>/dev/null | head", ok, "", unknown, ""},
		{"bun test | tail", ok, "error: disk full\n(pass) reports an error: FAIL\n12 pass\n0 fail", ok, "[…]\n12 pass\n[…]"},
		{"bun test | tail", ok, "error: disk full", unknown, "error: disk full"},
		{"mise run lint | tail", ok, "[lint:go] a.go:3:2: x is unused\n[lint:go] 1 issues:", bad, "[lint:go] a.go:3:2: x is unused\n[lint:go] 1 issues:"},
		{"golangci-lint run | tail", ok, "0 issues.", ok, ""},
		{"rtk pytest", ok, "== 2 failed, 3 passed in 1.2s ==", bad, "== 2 failed, 3 passed in 1.2s =="},
		{"pytest -v | tail", ok, "test_x XFAIL\nreturns 500 error when down\n4 passed, 1 xfailed in 0.1s", ok, "[…]\n4 passed, 1 xfailed in 0.1s"},
		{"make test; echo done", ok, "done", unknown, "done"},
		{"set -e\nmake test\necho done", ok, "done", ok, ""},
		{"pytest >log 2>&1 &", ok, "", unknown, ""},
		{"npm test", ok, "Tests: 2 failed, 3 passed", bad, "Tests: 2 failed, 3 passed"},
		{"npm test", unknown, "Tests: 3 passed, 3 total", ok, "Tests: 3 passed, 3 total"},
		{"set -o pipefail; make test | tee log", ok, "", ok, ""},
		{"dotnet test | tail", ok, "Passed!  - Failed:     0, Passed:    12, Skipped:     0", ok, "Passed!  - Failed:     0, Passed:    12, Skipped:     0"},
		{"mix test 2>&1 | tail -5", ok, "14 doctests, 309 tests, 0 failures", ok, "14 doctests, 309 tests, 0 failures"},
		{"npx playwright test | tail -2", ok, "[phone] › a.spec.ts:3:1 › opens\n15 passed (2.5m)", unknown, "[phone] › a.spec.ts:3:1 › opens\n15 passed (2.5m)"},
		{"npm run lint", ok, "30:10 warning x is unused\n✖ 1 problem (0 errors, 1 warning)", ok, ""},
		{"pnpm install | tail", ok, "noise\nERR_PNPM_NO_TTY Aborted", ok, "noise\nERR_PNPM_NO_TTY Aborted"},
		{"gh run watch 7", ok, "✓ Lint\nX Test", ok, ""},
		{"git commit -m x", bad, "error: disk full\n(pass) logs\n12 pass\n0 fail\n1\n2\n3\n4\n5\n6\na.ts(1,2): error TS2304: no x\nhusky: hook failed",
			bad, "[…]\n6\na.ts(1,2): error TS2304: no x\nhusky: hook failed"},
		{"go test", bad, "--- FAIL: TestA\na_test.go:3: it went wrong:\nthe lock is held\n1\n2\n3\n4\n5\n6\n7\n8\nFAIL",
			bad, "--- FAIL: TestA\na_test.go:3: it went wrong:\nthe lock is held\n1\n2\n3\n4\n[…]\n7\n8\nFAIL"},
		{"nix develop -c cargo test | tail", ok, "test result: FAILED. 1 passed; 1 failed", bad, "test result: FAILED. 1 passed; 1 failed"},
		{"bun test | tail", ok, "12 pass\n0 fail\n2 errors", format.Errors, "12 pass\n0 fail\n2 errors"},
		{"bun test", bad, "12 pass\n0 fail\n2 errors", bad, "12 pass\n0 fail\n2 errors"},
		{"go test 'unclosed", ok, "FAIL", ok, ""},
		{"git push | tail", ok, " ! [rejected] main -> main (fetch first)", bad, "! [rejected] main -> main (fetch first)"},
		{"git push && gh pr create --fill", ok, "   1a2b3c4..5d6e7f8  fix -> fix\nhttps://example.com/o/r/pull/7", ok, "1a2b3c4..5d6e7f8  fix -> fix\nhttps://example.com/o/r/pull/7"},
	} {
		if got, quoted := judge(c.command, c.exit, c.output); got != c.want || quoted != c.quoted {
			t.Errorf("%s: %s with %q", c.command, got, quoted)
		}
	}
}

func TestASummingUpMakesACheckOfWhateverRanIt(t *testing.T) {
	for command, want := range map[string]bool{
		"./wrap --all": true, "ssh box make-it": true, "cat test.log": false, "gh run view --log": false, "docker logs web": false,
	} {
		if got := ShowsTests(shell.Parse(command), "Tests: 2 failed, 3 passed"); got != want {
			t.Errorf("%s: %t", command, got)
		}
	}
	if ShowsTests(shell.Parse("./serve"), "panic: it failed") {
		t.Error("a crash is taken for a test")
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("cd x && go test <<EOF | tail\nEOF\n", "[main 1234567] x\n\x1b[ 3 failed")
	f.Add("git push | head -n", "--- FAIL: x\nhttps://a")
	f.Fuzz(func(t *testing.T, command, output string) {
		got, quoted := judge(command, format.Succeeded, output)
		if line := shell.Parse(command); len(quoted) > 4000 || line.Check() == "" && len(line.Outward()) == 0 && got != format.Succeeded {
			t.Errorf("%s with %q", got, quoted)
		}
	})
}

func TestTestsThatPassedTakeNoRoomFromTheReason(t *testing.T) {
	passes := strings.Repeat("  ✔ another works\n", 20)
	output := "  1) adds\n" + passes + "  20 passing (6s)\n  1 failing\n  1) sums\n     adds:\n" +
		"  AssertionError: expected 3 to equal 41\n" + strings.Repeat("      at run (a.js:1:1)\n", 20)
	if _, quoted := judge("npm test", format.Failed, output); !strings.Contains(quoted, "41") || strings.Contains(quoted, "✔") {
		t.Errorf("quoted\n%s", quoted)
	}
}

func TestWhatAGoTestLogsIsNoFailure(t *testing.T) {
	const output = "=== RUN   TestA\n    a_test.go:12: loaded 3 rows (cached)\n--- PASS: TestA (0.00s)\nPASS\nok  \tapp\t0.01s\n"
	if got, _ := judge("go test -v ./... 2>&1 | tail -20", format.Succeeded, output); got != format.Succeeded {
		t.Errorf("it has %s", got)
	}
}
