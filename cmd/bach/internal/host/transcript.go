package host

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A transcript gathers a session from the rows that a host's reader hands it.
type transcript struct {
	host  *Host
	tree  worktree.Tree
	state *session.State

	id, cwd, branch string
	now             format.Time
	stamp           string // the time of the last row that had one
	lastReply       string
	tokens          int64
	busy            bool // the model has been asked and has not had its last word
	calls           map[string]call
	seen            map[string]bool
	outside         int
	trimmed         int // tasks that were left when finished ones were last dropped
}

// unnamed stands for the session's ID, which a later row may be the first to give.
const unnamed = "transcript"

// ReadTranscript returns the state that hooks would have recorded of a session,
// and the number of edits that it left out as being outside the project. It
// holds a few lines in memory at a time. now dates rows that have no time.
func ReadTranscript(input io.Reader, tree worktree.Tree, now format.Time) (*session.State, int, error) {
	t := &transcript{tree: tree, state: session.New(), now: now, calls: map[string]call{}, seen: map[string]bool{}}
	batches := make(chan []step)
	var err error
	go func() {
		defer close(batches)
		err = t.scan(input, batches)
	}()
	for batch := range batches {
		for _, run := range batch {
			run()
		}
	}
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, 0, errors.New("a line is over the limit of 64 MiB")
	case err != nil:
		return nil, 0, err
	case t.host == nil:
		return nil, 0, errors.New("it is not a JSON Lines transcript of Claude Code, Codex CLI or Gemini CLI")
	case len(t.state.Sessions) == 0 && t.lastReply == "":
		return nil, 0, errors.New("it holds no prompt, reply, task or edit")
	}
	return t.end(), t.outside, nil
}

// end records what only its last value is kept of, and names the session.
func (t *transcript) end() *session.State {
	e := session.Event{Kind: session.Reply, Text: capture(t.lastReply)}
	if t.tokens > 0 {
		e.Tokens = &t.tokens
	}
	t.apply(e, true)
	x := &t.state.Sessions[0]
	x.ID, x.Awaiting = cmp.Or(t.id, unnamed), t.busy
	for i := range t.state.Tasks {
		t.state.Tasks[i].SessionID = x.ID
	}
	for i := range t.state.Files {
		t.state.Files[i].SessionID = x.ID
	}
	return t.state
}

// identify keeps the first session and directory that the rows name.
func (t *transcript) identify(id, cwd string) { t.id, t.cwd = cmp.Or(t.id, id), cmp.Or(t.cwd, cwd) }

func (t *transcript) clock(stamp string) { t.stamp = cmp.Or(stamp, t.stamp) }

// first reports whether this is the first time that it is asked about id.
func (t *transcript) first(id string) bool {
	if t.seen[id] {
		return id == ""
	}
	t.seen[strings.Clone(id)] = true
	return true
}

func (t *transcript) count(tokens int64) {
	if tokens > 0 {
		t.tokens = tokens
	}
}

func (t *transcript) prompt(text string) {
	if text = capture(text); text != "" {
		t.busy = true
		t.apply(session.Event{Kind: session.Prompt, Text: text}, true)
	}
}

func (t *transcript) reply(text string) {
	if strings.TrimSpace(text) != "" {
		t.lastReply, t.busy = text, false
	}
}

// begin holds a call until finish has its result.
func (t *transcript) begin(id string, c call) {
	const mostRunning = 1000 // more than this are calls whose results are not coming
	if len(t.calls) == mostRunning {
		clear(t.calls)
	}
	t.calls[id] = c
}

func (t *transcript) finish(id string, response gjson.Result, succeeded func() bool) {
	c, followed := t.calls[id]
	if delete(t.calls, id); followed && succeeded() {
		c.response = response
		t.apply(t.host.tool(c))
	}
}

func (t *transcript) apply(e session.Event, ok bool) {
	if !ok {
		return
	}
	if at, err := time.Parse(time.RFC3339, t.stamp); err == nil {
		t.now = format.At(at)
	}
	var dropped int
	e.Files, dropped = relocate(e.Files, cmp.Or(t.cwd, t.tree.Root), t.locate)
	e.Host, e.Session, e.Branch, e.At = t.host.Name, unnamed, t.branch, t.now
	t.outside += dropped
	if e.Kind == session.CreateTask {
		e.Items[0].Unique = t.first("task " + e.Items[0].Key)
	}
	t.state.Apply(e)
	// Only the latest finished tasks reach a snapshot; the rest would slow each row.
	if len(t.state.Tasks) > 2*t.trimmed+2*session.MaxDone {
		done := t.state.DoneTasks()
		t.state.DeleteTasks(done[min(len(done), session.MaxDone):])
		t.trimmed = len(t.state.Tasks)
	}
}

// locate prefers the project to the transcript's directory, which may be a
// subfolder of it or its place on another machine.
func (t *transcript) locate(path string) (string, bool) {
	if t.cwd == "" {
		return t.tree.Rel(path)
	}
	if _, inside := worktree.Below(t.tree.Root, t.cwd); inside {
		return worktree.Below(t.tree.Root, path)
	}
	return worktree.Below(t.cwd, path)
}

// follows reports whether name is one of the tools, which are joined by bars.
func follows(tools, name string) bool {
	for tool := range strings.SplitSeq(tools, "|") {
		if tool == name {
			return true
		}
	}
	return false
}
