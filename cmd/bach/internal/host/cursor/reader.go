package cursor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

var tools = host.Tools{
	Shell:    []string{"Shell"},
	Edit:     []string{"Write", "StrReplace", "Edit", "Delete", "EditNotebook"},
	Read:     []string{"Read", "ReadFile"},
	Delegate: []string{"Task", "Subagent"},
	Plan:     []string{"CreatePlan"},
	Ask:      []string{"AskQuestion"},
}

type reader struct {
	// Turn is the time of the last prompt, which is all that dates the rows after it.
	Turn format.Time `json:"turn,omitzero"`
}

func (r *reader) Row(f *host.Feed, row gjson.Result) {
	f.ClockAt(int64(r.Turn))
	role, content := row.Get("role").Str, row.Get("message.content")
	if role == "" && row.Get("type").Str != "turn_ended" {
		return
	}
	finishCalls(f)
	switch role {
	case "user":
		r.user(f, host.TextOf(content))
	case "assistant":
		assistant(f, content)
	case "":
		turnEnded(f, row.Get("status").Str, row.Get("error").Str)
	}
}

func (r *reader) user(f *host.Feed, text string) {
	around, _, _ := strings.Cut(text, "<user_query>")
	if at, err := clock(host.Between(around, "timestamp")); err == nil {
		r.Turn = format.At(at)
		f.ClockAt(int64(r.Turn))
	}
	if f.Prompt(typed(text), host.Mark{}) && strings.Contains(around, "[Image]") {
		f.Picture("")
	}
}

// clock reads a time such as "Monday, Nov 2, 2026, 11:23 PM (UTC+5:30)".
func clock(stamp string) (time.Time, error) {
	local, zone, _ := strings.Cut(strings.ReplaceAll(stamp, "\u202f", " "), " (UTC")
	at, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", local)
	hours, minutes, _ := strings.Cut(strings.TrimSuffix(zone, ")"), ":")
	// Fails for plain "(UTC)", whose offset is 0.
	offset, _ := time.ParseDuration(hours + "h" + cmp.Or(minutes, "0") + "m")
	return at.Add(-offset), err
}

// typed takes the user's words out of a row.
func typed(text string) string {
	if _, query, found := strings.Cut(text, "<user_query>"); found {
		if end := strings.LastIndex(query, "</user_query>"); end >= 0 {
			query = query[:end]
		}
		text = query
	} else if strings.HasPrefix(text, "<timestamp>") {
		_, text, _ = strings.Cut(text, "</timestamp>")
	}
	return ofUser(text)
}

// ofUser returns "" for the prompts that Cursor writes itself when background work has ended.
func ofUser(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "Briefly inform the user about the task result") ||
		strings.HasPrefix(text, "The beginning of the above subagent result") {
		return ""
	}
	return text
}

// withoutThinking removes the trailing marks that stand for the model's hidden thinking.
func withoutThinking(text string) string {
	for {
		rest, marked := strings.CutSuffix(strings.TrimSpace(text), "[REDACTED]")
		if !marked {
			return rest
		}
		text = rest
	}
}

func assistant(f *host.Feed, content gjson.Result) {
	f.Say(withoutThinking(host.TextOf(content)), "")
	for i, block := range content.Array() {
		if block.Get("type").Str == "tool_use" {
			call(f, strconv.Itoa(i), host.Call{Name: block.Get("name").Str, Input: block.Get("input")})
		}
	}
}

// call records a call whose index in its row is place. A command or a subagent is held until another row shows
// that it is over.
func call(f *host.Feed, place string, c host.Call) {
	if c.Name == "CallDynamicTool" || c.Name == "CallMcpTool" {
		server, name := cmp.Or(c.Arg("namespace"), c.Arg("server")), c.Arg("toolName")
		c.Name, c.Input = name, c.Input.Get("arguments")
		if server != "cursor" {
			c.Name = "mcp__" + strings.TrimPrefix(server, "user-") + "__" + name
		}
	}
	switch waits := tools.Meanwhile(c); {
	case waits.Outcome == format.Unfinished && waits.Kind != format.CallEntry:
		c.ID, c.Dir = place, c.Arg("working_directory")
		f.Begin(c, waits)
	case c.Name == "ApplyPatch":
		f.Edited("", host.PatchedPaths(cmp.Or(c.Input.Str, c.Arg("patch"), c.Arg("input")))...)
	case c.Name == "TodoWrite":
		todos(f, c)
	case waits.Text != "" && waits.Kind != format.CallEntry:
		f.Note(waits)
	default:
		defer f.WithinCall(c)()
		tools.Record(f, c)
	}
}

func finishCalls(f *host.Feed) {
	for {
		c, held := f.EndFirst(func(host.Call) bool { return true })
		switch {
		case !held:
			return
		case slices.Contains(tools.Shell, c.Name):
			f.RanUnknown("", c.Arg("command"), "")
		default:
			f.Report("", c.Job(), "")
		}
	}
}

// todos takes a list whose items have keys. One that merges names only those that change.
func todos(f *host.Feed, c host.Call) {
	var keys []string
	for _, todo := range c.Input.Get("todos").Array() {
		it := host.Task(todo.Get("id").String(), todo, "content")
		keys = append(keys, it.Key)
		if it.Title != "" && !it.Removed {
			f.Change(session.CreateTask, session.Item{Key: it.Key, Title: it.Title, IfNew: true})
		}
		f.Change(session.UpdateTask, it)
	}
	if c.Input.Get("todos").IsArray() && !c.Input.Get("merge").Bool() {
		open := []format.Status{format.Pending, format.InProgress, format.Blocked}
		unlisted := &session.TaskFilter{Except: keys, Statuses: open}
		f.Change(session.UpdateTask, session.Item{Key: "%", Removed: true, Where: unlisted})
	}
}

func turnEnded(f *host.Feed, status, message string) {
	switch {
	case status == "aborted", strings.HasPrefix(message, "User aborted"):
		f.Interrupt("")
	case status == "error":
		f.Fail(message, "")
	default:
		f.Stop(format.Finished, "")
	}
}
