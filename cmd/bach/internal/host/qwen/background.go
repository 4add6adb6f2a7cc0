package qwen

import (
	"cmp"
	"html"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// heldShell begins the ID under which a background command is held until its notification, which quotes only
// the start of a long command.
const heldShell = "shell:"

// trackShell notes which shell a call has started in the background, if any.
func (q *reader) trackShell(f *host.Feed, c host.Call) {
	rest, started := strings.CutPrefix(c.Output, "Background shell started.\nid: ")
	if !started {
		f.End(heldShell + c.ID)
		return
	}
	if q.Shells == nil {
		q.Shells = map[string]string{}
	}
	id, _, _ := strings.Cut(rest, "\n")
	q.Shells[strings.Clone(id)] = strings.Clone(c.ID)
}

// notices records how the commands and subagents in the background have ended.
func (q *reader) notices(f *host.Feed, text string) {
	for _, notice := range strings.Split(text, "<task-notification>")[1:] {
		if host.Between(notice, "kind") == "shell" {
			q.shellEnded(f, notice)
		} else if rest, ok := strings.CutPrefix(field(notice, "summary"), `Agent "`); ok {
			job := rest[:max(0, strings.LastIndexByte(rest, '"'))]
			f.Report(field(notice, "tool-use-id"), job, field(notice, "result"))
		}
	}
}

func (q *reader) shellEnded(f *host.Feed, notice string) {
	shell := field(notice, "task-id")
	id := q.Shells[shell]
	delete(q.Shells, shell)
	call, _ := f.End(heldShell + id) // none is held if the user moved the command to the background
	outcome := format.Unknown
	exit, err := strconv.Atoi(field(notice, "exit-code"))
	switch status := field(notice, "status"); {
	case status == "failed":
		outcome = format.Failed
	case status == "completed" && err == nil:
		outcome = host.Exited(exit)
	}
	f.SetCommandDir(field(notice, "cwd"))
	output := cmp.Or(field(notice, "output-tail"), field(notice, "result"))
	f.Ran(id, cmp.Or(call.Arg("command"), field(notice, "command")), outcome, exit, output)
}

// field is [host.Between] for an element that is escaped and may have attributes.
func field(notice, tag string) string {
	before, _, found := strings.Cut(notice, "</"+tag+">")
	if !found {
		return ""
	}
	return html.UnescapeString(before[strings.LastIndexByte(before, '>')+1:])
}
