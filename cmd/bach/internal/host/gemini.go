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
		Approval: "Gemini CLI runs them once you trust this folder, and only when started in it, not in a subfolder. " +
			"It warns about new hooks the first time.",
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
		reader: func(t *transcript) func(gjson.Result) {
			return (&geminiReader{transcript: t, seen: map[string]bool{}}).read
		},
		tokens: geminiTokens,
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

func geminiTokens(row gjson.Result) int64 { return row.Get("tokens.input").Int() }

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
	seen map[string]bool // prompts and calls, as a message is written again and again
	// copying is set while a compression writes the kept messages under new IDs.
	copying bool
}

// read ignores removals: they take messages from the model, not from history.
func (g *geminiReader) read(row gjson.Result) {
	if kind := row.Get("type").Str; kind != "" {
		g.message(kind, row)
		return
	}
	g.identify(row.Get("sessionId").Str, "")
	if row.Get("$patch").Exists() {
		g.copying = false
	}
	for _, path := range []string{"messages", "$set.messages"} {
		for _, m := range row.Get(path).Array() {
			g.message(m.Get("type").Str, m)
		}
	}
}

func (g *geminiReader) first(id string) bool {
	if g.seen[id] {
		return id == ""
	}
	g.seen[strings.Clone(id)] = true
	return true
}

func (g *geminiReader) message(kind string, m gjson.Result) {
	g.clock(m.Get("timestamp").Str)
	text := textOf(m.Get("content"))
	if kind == "user" {
		g.copying = g.copying || strings.Contains(text, "<state_snapshot>")
		if text = withoutContext(text); text != "" && !g.copying && g.first(m.Get("id").Str) {
			g.prompt(text)
		}
		return
	}
	tokens := geminiTokens(m)
	if g.copying = g.copying && tokens == 0; kind != "gemini" || g.copying {
		return
	}
	g.reply(text)
	g.count(tokens)
	m.Get("toolCalls").ForEach(func(_, c gjson.Result) bool {
		g.busy = true
		if name := c.Get("name").Str; follows(geminiTools, name) && c.Get("status").Str == "success" && g.first(c.Get("id").Str) {
			g.apply(geminiTool(call{name, c.Get("args"), c.Get("result.0.functionResponse.response")}))
		}
		return true
	})
}
