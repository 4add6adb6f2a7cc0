package codex

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A job is a command or a script that Codex has left running, and the model may poll.
type job struct {
	Key  string `json:"key"` // the ID by which the model polls it
	Call string `json:"call"`
	Step int    `json:"step,omitzero"` // which of the call's steps it is
}

func (c *reader) addJob(j job) {
	const most = 32 // the older ones were never polled to their end
	j.Key, j.Call = strings.Clone(j.Key), strings.Clone(j.Call)
	c.takeJob(j.Key) // a resumed session counts from the start again
	c.Jobs = append(c.Jobs[max(0, len(c.Jobs)-most):], j)
}

// takeJob returns a job and forgets it.
func (c *reader) takeJob(key string) (job, bool) {
	i := slices.IndexFunc(c.Jobs, func(j job) bool { return j.Key == key })
	if i < 0 {
		return job{}, false
	}
	j := c.Jobs[i]
	c.Jobs = slices.Delete(c.Jobs, i, i+1)
	return j, true
}

// A result is what the model was told of a command.
type result struct {
	outcome format.Outcome // empty if the command did not start
	exit    int
	key     string // of its job, if it runs on
	output  string
}

func exited(code int, output string) result {
	return result{outcome: host.Exited(code), exit: code, output: output}
}

func resultOf(output string) result {
	if code := gjson.Get(output, "metadata.exit_code"); strings.HasPrefix(output, "{") && code.Exists() {
		return exited(int(code.Int()), gjson.Get(output, "output").Str)
	}
	header, printed, _ := strings.Cut(output, "Output:\n")
	for line := range strings.Lines(header) {
		if key, running := strings.CutPrefix(line, "Process running with session ID "); running {
			return result{outcome: format.Unfinished, key: strings.TrimSpace(key), output: printed}
		}
		code := strings.TrimPrefix(strings.TrimPrefix(line, "Exit code: "), "Process exited with code ")
		if exit, err := strconv.Atoi(strings.TrimSpace(code)); err == nil {
			return exited(exit, printed)
		}
	}
	return result{}
}

// result records the result of a command or a poll. place says which step of which call it is.
func (c *reader) result(f *host.Feed, step host.Call, place job, r result) {
	switch {
	case r.outcome == "":
	case step.Name == "write_stdin":
		if r.outcome == format.Succeeded || r.outcome == format.Failed {
			c.polled(f, step.Input.Get("session_id").String(), r)
		}
	case r.outcome == format.Unfinished:
		place.Key = r.key
		c.addJob(place)
		background(f, step, r.output)
	default:
		f.SetCommandDir(step.Input.Get("workdir").Str)
		ran(f, step.ID, shellCommand(step), r)
	}
}

// polledCommand returns the command that a call polls, or "".
func (c *reader) polledCommand(f *host.Feed, poll host.Call) string {
	key := cmp.Or(poll.Input.Get("session_id").String(), "cell "+poll.Input.Get("cell_id").String())
	i := slices.IndexFunc(c.Jobs, func(j job) bool { return j.Key == key })
	if i < 0 {
		return ""
	}
	call, _ := peek(f, c.Jobs[i].Call+copySuffix) // one that is no longer held has no steps
	var commands []string
	for _, step := range steps(call) {
		commands = append(commands, shellCommand(step))
	}
	return strings.TrimSpace(strings.Join(commands, "\n"))
}

// polled records the end of a job, as the result of the command that started it.
func (c *reader) polled(f *host.Feed, key string, r result) {
	j, known := c.takeJob(key)
	if !known {
		return
	}
	call, _ := peek(f, j.Call+copySuffix) // one that is no longer held has no command to record
	call.ID = j.Call
	if all := steps(call); j.Step < len(all) {
		c.result(f, all[j.Step], j, r)
	}
	c.release(f, j.Call)
}

func background(f *host.Feed, step host.Call, output string) {
	f.SetCommandDir(step.Input.Get("workdir").Str)
	f.BackgroundAfter(step.ID, shellCommand(step), output)
}

func ran(f *host.Feed, id, command string, r result) {
	f.Ran(id, command, r.outcome, r.exit, r.output)
	if r.outcome != format.Failed {
		f.Skill(skillRead(command))
	}
}

var readsSkill = phrase.Pattern(`^(?:cat|sed -n|Get-Content) [^;&|]*\.(?:codex|agents)[/\\]\S*?([^/\\]+)[/\\]SKILL\.md`)

// skillRead returns the installed skill that a command reads, which is how the model takes one up unasked.
func skillRead(command string) string {
	if match := readsSkill().FindStringSubmatch(command); match != nil {
		return match[1]
	}
	return ""
}

// command reads Codex's own record of a command's end, which comes whether the model polls or not.
func (c *reader) command(f *host.Feed, id string, item gjson.Result) {
	c.Jobs = slices.DeleteFunc(c.Jobs, func(j job) bool { return j.Call == id })
	f.End(id)
	c.release(f, id)
	command, parsed := commandLine(item.Get("command")), item.Get("parsed_cmd").Array()
	exit, dir := int(item.Get("exit_code").Int()), directory(item.Get("cwd").Str)
	notRead := func(part gjson.Result) bool { return part.Get("type").Str != "read" }
	switch {
	case item.Get("status").Str == "declined":
		f.Note(format.Entry{Kind: format.RejectionEntry, About: command})
	case slices.Contains(c.Aborted, id): // the interrupt is recorded; the process may end several turns later
	case exit == 0 && len(parsed) > 0 && !slices.ContainsFunc(parsed, notRead):
		input := gjson.Parse(`{"command":` + string(gjson.AppendJSONString(nil, command)) + "}")
		defer f.WithinCall(host.Call{ID: id, Name: "read", Input: input, Output: item.Get("aggregated_output").Str})()
		for _, part := range parsed {
			file := part.Get("path").Str
			if !path.IsAbs(file) && path.IsAbs(dir) {
				file = path.Join(dir, file)
			}
			f.Viewed(id, file)
		}
		f.Skill(skillRead(command))
	default:
		f.SetCommandDir(dir)
		ran(f, id, command, exited(exit, item.Get("aggregated_output").Str))
	}
}

// directory returns the path of a directory that newer versions give as a URL.
func directory(cwd string) string {
	dir, isURL := strings.CutPrefix(cwd, "file://")
	if plain, err := url.PathUnescape(dir); isURL && err == nil {
		dir = plain
	}
	if isURL && len(dir) > 2 && dir[2] == ':' { // a Windows drive
		return dir[1:]
	}
	return dir
}

// commandLine leaves out the shell that a command was given to.
func commandLine(command gjson.Result) string {
	words := host.Keys(command)
	if n := len(words); n == 3 && (words[1] == "-lc" || words[1] == "-c") || n >= 3 && words[n-2] == "-Command" {
		return words[n-1]
	}
	return strings.Join(words, " ")
}

func shellCommand(c host.Call) string {
	if c.Name != "exec_command" && c.Name != "shell" && c.Name != "shell_command" {
		return ""
	}
	return cmp.Or(c.Arg("cmd"), commandLine(c.Input.Get("command")))
}
