package host

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
)

const geminiTools = "write_file|replace|write_todos|tracker_create_task|tracker_update_task"

func gemini() *Host {
	const milliseconds = 10_000
	return &Host{
		Name: "gemini", Title: "Gemini CLI",
		Approval: "Gemini CLI runs them once you trust this folder, after a warning the first time.\n" +
			"Start it here: in a subfolder it does not load them.",
		ProjectVar:  "GEMINI_PROJECT_DIR",
		settings:    ".gemini/settings.json",
		sessionVars: []string{"GEMINI_SESSION_ID"},
		hooks: []hook{
			{"SessionStart", session.Start, "", milliseconds},
			{"BeforeAgent", session.Prompt, "", milliseconds},
			{"AfterTool", session.Edit, "^(" + geminiTools + ")$", milliseconds},
			{"AfterAgent", session.Reply, "", milliseconds},
			{"PreCompress", session.Compact, "manual", milliseconds},
			{"SessionEnd", session.End, "", milliseconds},
		},
		refine: refineGemini,
		tool:   geminiTool,
		owns:   func(row gjson.Result) bool { return row.Get("projectHash").Exists() || row.Get("type").Str == "gemini" },
		reader: func(t *transcript) func(gjson.Result) step { return (&geminiReader{transcript: t}).read },
		tokens: func(row gjson.Result) int64 { return parseGeminiRow(row).tokens },
	}
}

// refineGemini defers briefings: Gemini drops what a hook says at /clear, and has
// no event after a compression.
func refineGemini(e *session.Event, p payload) bool {
	switch e.Kind {
	case session.Start:
		e.Late = e.Occasion == session.Cleared
	case session.Prompt:
		e.Text = withoutContext(e.Text)
	case session.Reply:
		e.Text, e.Late = ending(e.Text), true // the text is the whole turn's, and the answer comes last
	case session.Compact:
		e.Late = true
		return p.trigger == "manual" // "auto" fires before every request
	}
	return true
}

// withoutContext removes what Gemini wraps around a prompt, bach's briefing included.
func withoutContext(text string) string {
	for _, tag := range []string{"session_context", "hook_context"} {
		for {
			before, rest, opened := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed && strings.TrimSpace(before) != "" {
				break
			}
			text = before + after
		}
	}
	return text
}

func geminiTool(c call) (session.Event, bool) {
	if c.response.Get("error").Type != gjson.Null {
		return session.Event{}, false
	}
	switch c.name {
	case "write_file", "replace":
		return edited(c.input.Get("file_path").Str)
	case "write_todos":
		return plan(c.input.Get("todos"), "description")
	case "tracker_create_task":
		// The key is only in the sentence "Created task KEY: TITLE".
		_, rest, _ := strings.Cut(cmp.Or(c.response.Get("llmContent").String(), c.response.Get("output").Str), "Created task ")
		key, _, _ := strings.Cut(rest, ":")
		return keyed(session.CreateTask, key, c.input, "title")
	case "tracker_update_task":
		return keyed(session.UpdateTask, c.input.Get("id").String(), c.input, "title")
	}
	return session.Event{}, false
}

type geminiReader struct {
	*transcript
	// copying is set while a compression writes the kept messages under new IDs.
	copying bool
}

// A geminiRow holds the fields of a transcript row that matter.
type geminiRow struct {
	id, kind, time, session, text string
	tokens                        int64
	calls, kept                   string // JSON lists: the tool calls, and messages within this row
	patch                         bool
}

func parseGeminiRow(row gjson.Result) (r geminiRow) {
	row.ForEach(func(key, value gjson.Result) bool {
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
			if strings.Contains(value.Raw, `"text"`) || !value.IsArray() { // most lists are tool results
				r.text = textOf(value)
			}
		case "toolCalls":
			r.calls = value.Raw
		case "messages":
			r.kept = value.Raw
		case "$set":
			r.kept = value.Get("messages").Raw
		case "$patch":
			r.patch = true
		}
		return true
	})
	return r
}

// read ignores removals: they take messages from the model, not from history.
func (g *geminiReader) read(row gjson.Result) step {
	r := parseGeminiRow(row)
	if r.kind != "gemini" && r.text == "" && r.session == "" && r.kept == "" && !r.patch {
		return nil
	}
	return g.step(r)
}

// step is apart from read so that only rows that matter move to the heap.
func (g *geminiReader) step(r geminiRow) step {
	return func() {
		g.identify(r.session, "")
		g.copying = g.copying && !r.patch
		g.message(r)
		for _, m := range gjson.Parse(r.kept).Array() {
			g.message(parseGeminiRow(m))
		}
	}
}

// message takes each prompt and call once, as a message is written again and again.
func (g *geminiReader) message(r geminiRow) {
	g.clock(r.time)
	if r.kind == "user" && r.text != "" {
		g.copying = g.copying || strings.Contains(r.text, "<state_snapshot>")
		if text := withoutContext(r.text); text != "" && !g.copying && g.first(r.id) {
			g.prompt(text)
		}
	}
	if g.copying = g.copying && r.tokens == 0; r.kind != "gemini" || g.copying {
		return
	}
	g.reply(r.text)
	g.count(r.tokens)
	if g.busy = g.busy || len(r.calls) > len("[]"); strings.Contains(r.calls, `"success"`) {
		gjson.Parse(r.calls).ForEach(func(_, c gjson.Result) bool {
			g.call(c)
			return true
		})
	}
}

func (g *geminiReader) call(c gjson.Result) {
	name := c.Get("name").Str
	if !follows(geminiTools, name) || c.Get("status").Str != "success" || !g.first(c.Get("id").Str) {
		return
	}
	done := call{name: name, input: c.Get("args")}
	if name == "tracker_create_task" { // the only response that says more than the status
		done.response = c.Get("result.0.functionResponse.response")
	}
	g.apply(geminiTool(done))
}
