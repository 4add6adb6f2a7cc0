package cline

import (
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// A reader needs no state: a transcript is one row that holds the whole session.
type reader struct{}

func (*reader) Row(f *host.Feed, row gjson.Result) {
	id := row.Get("sessionId").Str
	if id == "" {
		return
	}
	about, compaction := manifest(id), lastCompaction(id)
	f.Identify(id, about.Get("cwd").Str, about.Get("metadata.git.branch").Str)
	f.Subagent = row.Get("agent").Str != "lead"

	c := conversation{Feed: f}
	compactedAfter := int(compaction.Get("source_message_count").Int())
	for i, message := range row.Get("messages").Array() {
		c.message(message)
		if i+1 == compactedAfter {
			summary := compaction.Get(`messages.#(metadata.kind=="compaction_summary").metadata.summary`).Str
			f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary})
		}
	}
	if about.Get("status").Str == "idle" {
		c.interruptIfBusy()
	}

	f.Scripted = c.mode == unattended
	if interactive := about.Get("interactive"); interactive.Exists() {
		f.Scripted = !interactive.Bool()
	}
}

// A mode is the one in which a prompt was sent.
type mode string

const (
	planning   mode = "plan"
	unattended mode = "yolo"
)

// A conversation is a session as far as it has been read.
type conversation struct {
	*host.Feed
	mode mode
	busy bool   // a turn has begun and not ended
	plan string // the last answer in plan mode, which is all that Cline has of a plan
}

func (c *conversation) message(message gjson.Result) {
	c.ClockAt(message.Get("ts").Int())
	content, metadata := message.Get("content"), message.Get("metadata")
	switch shownAs := metadata.Get("displayRole").Str; {
	case metadata.Get("kind").Str == "compaction_summary":
		c.Note(format.Entry{Kind: format.CompactionEntry, Text: metadata.Get("summary").Str})
	case shownAs == "error":
		c.Fail(host.TextOf(content), "")
		c.busy = false
	case shownAs == "system", shownAs == "status":
	case message.Get("role").Str == "assistant":
		c.SetTokens(message.Get("metrics.inputTokens").Int()) // it includes what was cached
		c.assistant(content)
	case message.Get("role").Str == "user":
		for _, result := range content.Get(`#(type=="tool_result")#`).Array() {
			c.result(result)
		}
		c.user(content, metadata)
	}
}

func (c *conversation) assistant(content gjson.Result) {
	text, uses := host.TextOf(content), content.Get(`#(type=="tool_use")#`).Array()
	answered := len(uses) == 0 && text != ""
	if answered && c.mode == planning {
		c.plan = text
		c.Plan(text, format.Proposed)
	} else {
		c.Say(text, "")
	}
	for _, use := range uses {
		call := host.Call{ID: use.Get("id").Str, Name: use.Get("name").Str, Input: use.Get("input")}
		c.Begin(call, placeholder(call))
	}
	c.busy = true
	if answered {
		c.finish()
	}
}

func (c *conversation) finish() {
	c.Stop(format.Finished, "")
	c.busy = false
}

// interruptIfBusy is called when a turn is known to be over. An interrupt while the model thinks leaves no
// trace but a turn without an end.
func (c *conversation) interruptIfBusy() {
	if c.busy {
		c.Interrupt("")
	}
	c.busy = false
}
