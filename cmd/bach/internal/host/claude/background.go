package claude

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// delegated takes the result of a call to a subagent: its report, or word that it has been started.
func delegated(f *host.Feed, c host.Call) {
	job := c.Job()
	if c.Response.Get("isAsync").Bool() || strings.HasPrefix(c.Output, "Async agent launched") {
		f.Note(host.Delegating(job))
		f.Linger(cmp.Or(c.Response.Get("agentId").Str, wordAfter(c.Output, "agentId: ")))
		return
	}
	if !strings.HasPrefix(c.Output, "Spawned successfully") { // a teammate, who reports by message
		report, _, _ := strings.Cut(c.Output, "agentId: ")
		f.Report(c.ID, job, report)
	}
}

// notices reads the notifications that Claude Code sends when background tasks end.
func notices(f *host.Feed, text string) {
	for _, notice := range strings.Split(text, "<task-notification>")[1:] {
		summary := host.Between(notice, "summary")
		task, status := host.Between(notice, "task-id"), host.Between(notice, "status")
		ended(f, task, status, wordAfter(summary, "exit code "), host.Between(notice, "result"))
	}
}

// polled reads the result of a call that asks for a background task's status.
func polled(f *host.Feed, c host.Call) {
	task := cmp.Or(c.Arg("task_id"), c.Arg("bash_id"))
	output := cmp.Or(c.Response.Get("task.result").Str, host.Between(c.Output, "output"),
		host.Between(c.Output, "stdout")+"\n"+host.Between(c.Output, "stderr"))
	ended(f, task, host.Between(c.Output, "status"), host.Between(c.Output, "exit_code"), output)
}

// ended records the result of a task, unless it still runs or has had its result.
func ended(f *host.Feed, task, status, exitCode, output string) {
	if status != "completed" && status != "failed" && status != "killed" && status != "stopped" {
		return
	}
	c, ok := f.Lingering(task)
	if !ok {
		return
	}
	if !isShell(c.Name) {
		f.Report("", c.Job(), output)
		return
	}
	outcome := format.Unknown
	exit, err := strconv.Atoi(exitCode)
	if err == nil && (status == "completed" || status == "failed") {
		outcome = host.Exited(exit)
	}
	f.Ran("", c.Arg("command"), outcome, exit, output)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// wordAfter returns the letters and digits that follow the first lead in a text.
func wordAfter(text, lead string) string {
	_, rest, _ := strings.Cut(text, lead)
	return rest[:strings.IndexFunc(rest+" ", func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })]
}
