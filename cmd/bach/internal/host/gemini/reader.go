package gemini

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	// Copying is set while a compression writes the kept messages under new IDs.
	Copying bool `json:"copying,omitzero"`
	// Seen has checksums of the last messages and calls, as each is written again
	// whenever one of its calls gets further.
	Seen []uint32 `json:"seen,omitempty"`
	Any  bool     `json:"any,omitzero"` // there has been a message
}

// A row holds the fields of a transcript row that matter.
type row struct {
	id, kind, time, session, text, typed, rewind string
	pictures                                     int
	tokens                                       int64
	calls, kept                                  gjson.Result // the tool calls, and messages within this row
	patch                                        bool
}

func parse(line gjson.Result) (r row) {
	line.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			r.id = value.Str
		case "type":
			r.kind = value.Str
		case "timestamp":
			r.time = value.Str
		case "sessionId":
			r.session = value.Str
		case "tokens":
			r.tokens = value.Get("input").Int()
		case "content":
			if !value.IsArray() || strings.Contains(value.Raw, `"text"`) { // most lists are tool results
				r.text = host.TextOf(value)
			}
			// A picture beside a result is one that the agent read.
			if strings.Contains(value.Raw, `"inlineData"`) && !value.Get("#(functionResponse)").Exists() {
				r.pictures = len(value.Get(`#(inlineData.mimeType%"image/*")#`).Array())
			}
		case "displayContent":
			r.typed = host.TextOf(value)
		case "toolCalls":
			r.calls = value
		case "messages":
			r.kept = value
		case "$set":
			r.kept = value.Get("messages")
		case "$patch":
			r.patch = true
		case "$rewindTo":
			r.rewind = value.Str
		}
		return true
	})
	return r
}

// Row ignores removals: they take messages out of the model's context, but do not undo them.
func (g *reader) Row(f *host.Feed, line gjson.Result) {
	// A third of the bytes are rows of tool results, which the message with the call repeats.
	start := line.Raw[:min(len(line.Raw), 140)]
	if strings.Contains(start, `"type":"user","content":[{"functionResponse"`) &&
		!strings.Contains(line.Raw, `{"text":`) {
		return
	}
	r := parse(line)
	f.Identify(r.session, "", "")
	if r.session != "" {
		f.Subagent = line.Get("kind").Str == "subagent"
	}
	g.Copying = g.Copying && !r.patch
	if r.rewind != "" {
		f.Rewind(r.rewind)
	}
	g.message(f, r)
	if !g.Any { // later lists repeat what has been read
		for _, m := range r.kept.Array() {
			g.message(f, parse(m))
		}
	}
}

// firstSeen reports whether an ID is new, and remembers it. An empty ID is always new.
func (g *reader) firstSeen(id string) bool {
	const remembered = 48
	sum := crc32.ChecksumIEEE([]byte(id))
	if id == "" || slices.Contains(g.Seen, sum) {
		return id == ""
	}
	g.Seen = append(g.Seen[max(0, len(g.Seen)-remembered):], sum)
	return true
}

func (g *reader) message(f *host.Feed, r row) {
	f.Clock(r.time)
	if summary := host.Between(r.text, "state_snapshot"); r.kind == "user" && summary != "" {
		g.Copying = true
		if g.firstSeen(r.id) {
			f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary})
		}
	}
	g.Copying = g.Copying && r.tokens == 0
	if g.Copying {
		return
	}
	switch r.kind {
	case "user":
		if (r.text != "" || r.pictures > 0) && g.firstSeen(r.id) {
			g.user(f, r)
		}
	case "gemini":
		g.model(f, r)
	case "error":
		f.Fail(r.text, "")
	case "info":
		if strings.HasPrefix(r.text, "Request cancelled") {
			f.Interrupt("")
		}
	}
}

func (g *reader) user(f *host.Feed, r row) {
	m := host.Mark{Ref: r.id}
	if r.typed != "" {
		m.Alias = host.Typed(r.text)
	}
	g.Any = f.Prompt(cmp.Or(r.typed, typed(r.text)), m) || r.pictures > 0 || g.Any
	for range r.pictures {
		f.Picture("")
	}
}

// typed takes off a prompt what Gemini CLI adds to it, or all of one that it wrote itself.
func typed(text string) string {
	if strings.HasPrefix(text, "Background execution update:\n<background_output>") {
		return ""
	}
	text, _, _ = strings.Cut(text, "\n--- Content from referenced files ---")
	return text
}

// model treats a reply without a tool call as the end of the turn. If the message is written again with a
// call, the turn goes on after all.
func (g *reader) model(f *host.Feed, r row) {
	f.SetTokens(r.tokens)
	calls := r.calls.Array()
	if strings.TrimSpace(r.text) != "" && !filler(r.text) &&
		(r.tokens > 0 || !strings.HasPrefix(r.text, "Got it. Thanks for the")) && g.firstSeen(r.id) {
		f.Say(r.text, r.id)
		if len(calls) == 0 {
			f.Stop(format.Finished, "")
		}
	}
	for _, c := range calls {
		g.call(f, c)
	}
}

func (g *reader) call(f *host.Feed, fields gjson.Result) {
	var c host.Call
	var status string
	var result gjson.Result
	fields.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			c.ID = value.Str
		case "name":
			c.Name = value.Str
		case "args":
			c.Input = value
		case "status":
			status = value.Str
		case "result":
			result = value
		}
		return status == "" || !result.Exists() || !c.Input.Exists() || c.Name == "" || c.ID == ""
	})
	if status != "success" && status != "cancelled" && status != "error" {
		f.Begin(c, tools.Meanwhile(c))
		return
	}
	f.End(c.ID)
	if !g.firstSeen(c.ID) {
		return
	}
	c.Response = result.Get("0.functionResponse.response")
	about := tools.Describe(c)
	c.Failed = status == "error" || c.Response.Get("error").Type != gjson.Null
	defer f.WithinCall(c)()
	switch {
	case status == "success":
		tool(f, c)
	case status == "error":
		if c.Name == "run_shell_command" {
			f.SetCommandDir(directory(c))
			f.Ran(c.ID, c.Arg("command"), format.Failed, 0, c.Response.Get("error").Str)
		}
	case strings.Contains(c.Response.Get("error").Str, "denied"):
		f.Note(format.Entry{Kind: format.RejectionEntry, About: about})
	default:
		f.Interrupt(about)
	}
}
