package copilot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// A job is a command or a subagent that has outlasted its call.
type job struct {
	Handle string `json:"handle"` // the ID of its shell or agent
	Call   string `json:"call"`
	Agent  bool   `json:"agent,omitzero"`
	// Over is set by a notification. That has no output, so the job stays until the agent has had time to read it.
	Over bool `json:"over,omitzero"`
	Exit *int `json:"exit,omitempty"`
}

// copyPrefix begins the ID of a call's copy.
const copyPrefix = "spare:"

// keepCopy holds a copy of a call that may become a job. It has no placeholder, and is still there if the
// result comes in a later turn.
func keepCopy(f *host.Feed, c host.Call) {
	c.ID = copyPrefix + c.ID
	f.Keep(c, format.Entry{})
}

func (r *reader) isJob(c host.Call) bool {
	return slices.ContainsFunc(r.Jobs, func(j job) bool { return j.Call == strings.TrimPrefix(c.ID, copyPrefix) })
}

// startJob records a call whose result says only that it goes on, and reports whether it is one.
func (r *reader) startJob(f *host.Feed, c host.Call) bool {
	j := job{Call: strings.Clone(c.ID)}
	switch does, s := actionOf(c), shellOf(c.Output); {
	case c.Failed:
		return false
	case does == runs && s.id != "" && !s.exited:
		j.Handle = s.id
		f.Background(c.ID, c.Arg("command"))
	case does == delegates && (strings.HasPrefix(c.Output, "Agent started in background") ||
		strings.HasPrefix(c.Output, "Agent moved to background")):
		j.Handle, j.Agent = strings.Clone(wordAfter(c.Output, "agent_id: ")), true
		f.Note(host.Delegating(assignment(c)))
	default:
		return false
	}
	if old := r.find(j.Handle); old >= 0 { // the shell is used again
		r.endJob(f, old, host.Call{})
	}
	r.Jobs = append(r.Jobs, j)
	return true
}

func wordAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	var word string
	fmt.Sscan(rest, &word) // if there is none, it stays empty
	return strings.TrimRight(word, ".,)")
}

func (r *reader) find(handle string) int {
	return slices.IndexFunc(r.Jobs, func(j job) bool { return j.Handle == handle })
}

// poll ends the command that a call has looked at or stopped, if it is over.
func (r *reader) poll(f *host.Feed, c host.Call) {
	s := shellOf(c.Output)
	i := r.find(cmp.Or(s.id, c.Input.Get("shellId").String()))
	if i >= 0 && !c.Failed && (s.exited || actionOf(c) == stopsShell) {
		r.endJob(f, i, c)
	}
}

// readAgent records a subagent's latest words, which follow a line on its state.
func (r *reader) readAgent(f *host.Feed, c host.Call) {
	state, words, _ := strings.Cut(c.Output, "\n\n")
	if status := wordAfter(state, "status: "); c.Failed || status == "" || status == "running" {
		return
	}
	if at := strings.LastIndex("\n"+words, "\n[Turn "); at >= 0 {
		_, words, _ = strings.Cut(words[at:], "\n")
	}
	if i := r.find(c.Arg("agent_id")); i >= 0 {
		r.endJob(f, i, host.Call{Output: words})
		return
	}
	// Its job has ended before: it was given more to do, or is read late.
	_, about, _ := strings.Cut(state, "description: ")
	about, _, _ = strings.Cut(about, ", elapsed: ")
	f.Report(c.ID, about, words)
}

func (r *reader) notice(kind gjson.Result) {
	i := r.find(cmp.Or(kind.Get("shellId").Str, kind.Get("agentId").Str))
	if i < 0 {
		return
	}
	r.Jobs[i].Over = true
	if exit := kind.Get("exitCode"); exit.Type == gjson.Number {
		code := int(exit.Int())
		r.Jobs[i].Exit = &code
	}
}

// endJob records the call that began a job, with the result that came later.
func (r *reader) endJob(f *host.Feed, i int, result host.Call) {
	j := r.Jobs[i]
	r.Jobs = slices.Delete(r.Jobs, i, i+1)
	call, held := f.End(copyPrefix + j.Call)
	if !held {
		return
	}
	if j.Exit != nil && result.Output == "" {
		f.Ran(j.Call, call.Arg("command"), host.Exited(*j.Exit), *j.Exit, "")
		return
	}
	call.ID, call.Response, call.Output = j.Call, result.Response, result.Output
	tool(f, call)
}

// flushCommands records the commands that are over, and whose output the agent has not read.
func (r *reader) flushCommands(f *host.Feed) {
	r.flush(f, func(j job) bool { return j.Over && !j.Agent })
}

// flushJobs is flushCommands for subagents too, whose reports are often read later in the turn.
func (r *reader) flushJobs(f *host.Feed) {
	r.flush(f, func(j job) bool { return j.Over })
}

func (r *reader) flush(f *host.Feed, due func(job) bool) {
	for i := slices.IndexFunc(r.Jobs, due); i >= 0; i = slices.IndexFunc(r.Jobs, due) {
		r.endJob(f, i, host.Call{})
	}
}
