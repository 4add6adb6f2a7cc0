package antigravity

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

var (
	// exitLine begins a command's result, so that no output can pass for it.
	exitLine = phrase.Pattern(
		`^The command (?:completed successfully|failed with exit code: (-?\d+)|exited with code (-?\d+))\.?`)
	outputLabel = phrase.Pattern(`(?m)^\t*(?:Output|Stdout|Stderr):\n\t*`)
	startedAs   = phrase.Pattern(`^Tool is running as a background task with task id: (([^/\s]+)/\S+)`)
)

// commandOf returns "" for a call that is not the shell's.
func commandOf(c host.Call) string {
	if c.Name != "run_command" {
		return ""
	}
	return c.Arg("CommandLine")
}

// exitOf reads the exit code from the field that some versions have, or else from the prose.
func exitOf(told string, field gjson.Result) (code int, known bool) {
	if field.Type == gjson.Number {
		return int(field.Int()), true
	}
	m := exitLine().FindStringSubmatch(told)
	if m == nil {
		return 0, false
	}
	if digits := m[1] + m[2]; digits != "" {
		code, err := strconv.Atoi(digits)
		return code, err == nil
	}
	return 0, true
}

// ran records a command that is over.
func ran(f *host.Feed, id string, c host.Call) {
	outcome := format.Unknown
	code, known := exitOf(c.Output, c.Response)
	if known {
		outcome = host.Exited(code)
	}
	output := outputLabel().ReplaceAllString(c.Output[len(exitLine().FindString(c.Output)):]+"\n", "")
	f.Ran(id, commandOf(c), outcome, code, strings.TrimSpace(output))
}

// leftRunning records a command whose step has no exit code. One that takes longer than the model chose to
// wait continues as a background task.
func leftRunning(f *host.Feed, c host.Call) {
	task := startedAs().FindStringSubmatch(c.Output)
	if task == nil {
		ran(f, c.ID, c)
		return
	}
	f.Identify(task[2], "", "")
	f.Background(c.ID, commandOf(c))
	f.Linger(task[1])
}

// taskEnded reads a task's message. One that was cancelled has no exit code.
func taskEnded(f *host.Feed, task, message string) {
	head, result, _ := strings.Cut(message, "\n")
	if !strings.HasSuffix(strings.TrimSpace(head), " with result:") {
		return
	}
	if c, held := f.Lingering(task); held {
		c.Output, _, _ = strings.Cut(strings.TrimSpace(result), "\nLog: file://")
		ran(f, "", c)
	}
}

// taskManaged notes that the agent has ended a task, after which no message may come.
func taskManaged(f *host.Feed, c host.Call) {
	if c.Arg("Action") != "kill" {
		return
	}
	if killed, held := f.Lingering(c.Arg("TaskId")); held {
		f.RanUnknown("", commandOf(killed), "")
	}
}
