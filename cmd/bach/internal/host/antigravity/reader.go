package antigravity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// A reader pairs calls with results by their steps, since calls have no IDs: the
// results take the steps that follow the model's response, in the order of its calls.
type reader struct {
	Waiting    []int `json:"waiting,omitempty"`    // the steps that are to have results
	NextPrompt int   `json:"next_prompt,omitzero"` // a prompt at an earlier step replaces one
	Subagent   bool  `json:"subagent,omitzero"`
	Revised    bool  `json:"revised,omitzero"` // the plan has been edited since it was written
}

// The IDs of what is held besides calls, whose IDs are their steps.
const (
	heldError  = "error"
	heldPlan   = "plan"
	heldResult = "result " // plus its step: a result that came before its call
	heldJob    = "job "    // plus its call's step and its index in the call
)

func (r *reader) Row(f *host.Feed, row gjson.Result) {
	s := stepOf(row)
	f.Clock(s.created)
	r.dropAnswered(f)
	r.Subagent = r.Subagent || s.parent() != ""
	f.Subagent = r.Subagent
	switch s.kind {
	case userInput:
		r.prompt(f, s)
	case modelResponse:
		f.SetTokens(row.Get("input_tokens").Int() + row.Get("cache_read_tokens").Int())
		r.response(f, s)
	case systemMessage:
		received(f, s)
	case checkpoint:
		if summary, real := s.compaction(); real {
			f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary})
		}
	case errorMessage:
		r.failure(f, s)
	default:
		if s.source == "MODEL" {
			r.result(f, s, row.Get("exit_code"))
		}
	}
}

// dropAnswered drops the calls that an earlier reading has ended. The feed restores all of a row's calls if
// one of them is still held.
func (r *reader) dropAnswered(f *host.Feed) {
	for {
		_, found := f.EndFirst(func(c host.Call) bool {
			index, err := strconv.Atoi(c.ID)
			return err == nil && !slices.Contains(r.Waiting, index) && !lingers(f, c.ID)
		})
		if !found {
			return
		}
	}
}

func lingers(f *host.Feed, id string) bool {
	for _, lingering := range f.Cursor.BackgroundCalls {
		if lingering == id {
			return true
		}
	}
	return false
}

func (r *reader) prompt(f *host.Feed, s step) {
	text, approves := s.request()
	if text == "" || r.Subagent {
		return
	}
	r.giveUp(f, format.Unfinished)
	if c, held := f.End(heldError); held {
		f.Fail(c.Output, "")
	}
	ref := "prompt " + strconv.Itoa(s.index)
	if s.index < r.NextPrompt {
		f.Rewind(ref)
	}
	r.NextPrompt = s.index + 1
	f.Prompt(text, host.Mark{Ref: ref})
	if approves {
		r.approvePlan(f)
	}
}

func (r *reader) response(f *host.Feed, s step) {
	calls, speaks := s.calls.Array(), strings.TrimSpace(s.content) != ""
	if len(calls) == 0 && !speaks {
		return
	}
	f.End(heldError) // a retry has helped
	if len(calls) == 0 {
		r.giveUp(f, format.Unknown)
	}
	if !r.Subagent {
		f.Say(s.content, "")
	}
	for i, raw := range calls {
		r.call(f, callOf(raw), s.index+1+i)
	}
	if len(calls) == 0 && !r.Subagent && s.status == "DONE" {
		f.Stop(format.Finished, "")
	}
}

func (r *reader) call(f *host.Feed, c host.Call, index int) {
	c.ID, c.Dir = strconv.Itoa(index), c.Arg("Cwd")
	if !isOwn(c.Dir) {
		f.Identify("", c.Dir, "")
	}
	keepPlan(f, c)
	keepJobs(f, c)
	f.Begin(c, host.Running(commandOf(c)))
	r.Waiting = append(r.Waiting, index)
	if early, held := f.End(heldResult + c.ID); held {
		r.result(f, step{index: index, status: early.Name, content: early.Output}, early.Response)
	}
}

// take returns the call that a step is the result of.
func (r *reader) take(f *host.Feed, index int) (host.Call, bool) {
	r.Waiting = slices.DeleteFunc(r.Waiting, func(waiting int) bool { return waiting == index })
	return f.End(strconv.Itoa(index))
}

func (r *reader) result(f *host.Feed, s step, exitCode gjson.Result) {
	c, held := r.take(f, s.index)
	if !held {
		early := host.Call{ID: heldResult + strconv.Itoa(s.index), Name: s.status, Output: s.body(), Response: exitCode}
		f.Begin(early, format.Entry{})
		return
	}
	c.Output, c.Response = s.body(), exitCode
	r.finished(f, c, s.status)
}

// failure reads an error. One at the step where a call's result is expected belongs to that call. Any other is
// recorded only if the model does not continue.
func (r *reader) failure(f *host.Feed, s step) {
	text := cmp.Or(s.problem, s.body())
	ofCall := slices.Contains(r.Waiting, s.index) && host.Failure(text, "").Outcome != format.UsageLimit
	retried := strings.Contains(text, "invalid tool call") || strings.Contains(text, "model output error")
	if ofCall {
		c, _ := r.take(f, s.index)
		c.Output = text
		r.failed(f, c)
	} else if !retried {
		f.Begin(host.Call{ID: heldError, Output: text}, host.Failure(text, ""))
	}
}

// giveUp records the commands of a turn for which the transcript has no result.
func (r *reader) giveUp(f *host.Feed, outcome format.Outcome) {
	for _, index := range slices.Clone(r.Waiting) {
		if c, held := r.take(f, index); held {
			f.Ran(c.ID, commandOf(c), outcome, 0, "")
		}
	}
}

// received reads a message that the agent was sent.
func received(f *host.Feed, s step) {
	sender, text := s.message()
	if strings.Contains(sender, "/task-") {
		taskEnded(f, sender, text)
	} else if job, held := f.Lingering(sender); held {
		f.Report("", job.Output, text)
		f.Linger(sender) // it may have more to say
	}
}
