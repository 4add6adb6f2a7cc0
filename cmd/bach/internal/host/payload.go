package host

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

const (
	maxPayload   = 64 << 20
	maxSessionID = 256
)

// A Payload holds the fields that bach reads of any host's hook input.
type Payload struct {
	Event, Session, Transcript, Dir string
	Agent, Turn                     string // the host's IDs for the subagent, if any, and the turn
	Source, Trigger                 string
	Prompt, Reply                   string
	Call                            Call
	Folders                         []string // the other folders of an editor's workspace
	Raw                             gjson.Result
}

// A Message is one hook input.
type Message struct {
	host    *Host
	payload Payload
}

// Receive reads one payload, which is h's unless one of the others claims it. It
// does not wait for the input to be closed.
func (h *Host) Receive(input io.Reader, others ...*Host) (Message, error) {
	limited := &io.LimitedReader{R: input, N: maxPayload}
	text := transform.NewReader(limited, unicode.BOMOverride(transform.Nop))
	decoder := jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	raw, err := decoder.ReadValue()
	if err != nil {
		if limited.N == 0 {
			return Message{}, errors.New("the payload is over the limit of 64 MiB")
		}
		return Message{}, fmt.Errorf("the payload is not JSON: %w", err)
	}
	p := Payload{Raw: gjson.ParseBytes(raw)}
	p.Raw.ForEach(func(key, value gjson.Result) bool {
		p.set(key.Str, value)
		return true
	})
	claims := func(other *Host) bool { return other.Claims != nil && other.Claims(&p) }
	if i := slices.IndexFunc(others, claims); i >= 0 {
		h = others[i]
	}
	if h.Parse != nil {
		h.Parse(&p)
	}
	m := Message{h, p}
	if p.Event == "" || p.Session == "" || len(p.Session) > maxSessionID {
		return m, errors.New("the payload has no usable hook_event_name and session_id")
	}
	return m, nil
}

func (p *Payload) set(key string, value gjson.Result) {
	switch key {
	case "hook_event_name":
		p.Event = value.Str
	case "session_id":
		p.Session = value.Str
	case "transcript_path":
		p.Transcript = value.Str
	case "cwd":
		p.Dir = value.Str
	case "agent_id":
		p.Agent = value.Str
	case "source":
		p.Source = value.Str
	case "trigger":
		p.Trigger = value.Str
	case "prompt":
		p.Prompt = value.Str
	case "last_assistant_message", "prompt_response":
		p.Reply = value.Str
	case "prompt_id", "turn_id":
		p.Turn = value.Str
	case "tool_use_id":
		p.Call.ID = value.Str
	case "tool_name":
		p.Call.Name = value.Str
	case "tool_input":
		p.Call.Input = value
	case "tool_response":
		p.Call.Response = value
	}
}

// Host returns the host that sent the message, or nil if it could not be read.
func (m Message) Host() *Host { return m.host }

// Session returns the ID and the transcript of the session that it is from.
func (m Message) Session() (id, transcript string) { return m.payload.Session, m.payload.Transcript }

// Unknown returns the name of the event if bach does not know it, or else "".
func (m Message) Unknown() string {
	if slices.ContainsFunc(m.host.Hooks, func(hk Hook) bool { return hk.Event == m.payload.Event }) {
		return ""
	}
	return m.payload.Event
}

// Dir returns the agent's working directory, or "" if it names none that exists
// here, as when the agent runs in a container.
func (m Message) Dir() string {
	if _, err := os.Stat(m.payload.Dir); err != nil {
		return ""
	}
	return m.payload.Dir
}

// Folders returns the workspace's folders other than Dir.
func (m Message) Folders() []string { return m.payload.Folders }

// EditedDir returns the directory of the file that a tool has written, or "".
func (m Message) EditedDir() string {
	paths := m.payload.Call.Written()
	if len(paths) == 0 {
		return ""
	}
	path := paths[0]
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.payload.Dir, path)
	}
	return filepath.Dir(path)
}

// Event returns what the message means, or false if it means nothing to bach.
// The hook's own directory dir stands in for the agent's if that does not exist here.
func (m Message) Event(s Setting, dir string) (e session.Event, ok bool) {
	h, p := m.host, m.payload
	i := slices.IndexFunc(h.Hooks, func(hk Hook) bool { return hk.Event == p.Event })
	if i < 0 {
		return e, false
	}
	f := &Feed{setting: s, dir: cmp.Or(p.Dir, dir), hooked: true}
	if p.Dir != "" && m.Dir() == "" {
		f.localDir = dir
	}
	e.Kind = h.Hooks[i].Kind
	if e.Kind == session.Start {
		e.Occasion = session.Fresh
		if p.Source == "clear" {
			e.Occasion = session.Cleared
		}
	}
	if h.Hear != nil && !h.Hear(&p, &e, f) {
		return e, false
	}
	e.Reach = session.Reach{Agent: p.Agent, Dir: cmp.Or(f.localDir, f.dir), Unannounced: !h.hasHook(session.Shell)}
	if e.Kind.IsPrelude() { // a subagent's calls change the same files
		f.prelude(&e, p.Call)
		e.Host, e.Session, e.Heard = h.Name, p.Session, f.Items
		return e, true
	}
	switch e.Kind {
	case session.Prompt:
		f.Prompt(p.Prompt, Mark{Turn: p.Turn})
	case session.Reply:
		f.Say(p.Reply, "")
		f.Stop(format.Finished, "")
	case session.Tool:
		h.Tool(f, p.Call)
		e.Reach.Files, e.Reach.Whole = f.written, p.Call.replacesWhole()
	}
	e.Host, e.Session, e.Transcript, e.Scripted = h.Name, p.Session, p.Transcript, f.Scripted
	e.Folder = s.Tree.FolderOf(f.dir)
	if e.Kind == session.Start || e.Kind == session.Prompt {
		e.Process = process.Caller(h.Program())
		if h.Process != nil {
			e.Process = h.Process()
		}
	}
	content := strings.Join([]string{
		p.Event, p.Session, p.Turn, p.Source, p.Prompt, p.Reply, p.Call.ID, p.Call.Name, p.Call.Input.Raw,
	}, "\x00")
	e.Digest, e.Briefed = crc32.ChecksumIEEE([]byte(content)), f.Briefed
	if f.Tokens > 0 {
		e.Tokens = &f.Tokens
	}
	if p.Agent != "" { // a subagent's replies, file reads and own task list are not the session's
		f.Items = slices.DeleteFunc(f.Items, func(it trail.Item) bool { return it.Kind != format.EditEntry })
		f.Tasks = slices.DeleteFunc(f.Tasks, func(c session.ListChange) bool { return c.Kind == session.Plan })
		e.Transcript, e.Tokens = "", nil
	}
	e.Hear(f.Items, f.Tasks)
	return e, len(f.Items)+len(f.Tasks) > 0 || e.Tokens != nil || h.Hooks[i].Kind != session.Tool && p.Agent == ""
}

// prelude fills in an event that comes before a call: an edit if the call names files to write, or else a command.
func (f *Feed) prelude(e *session.Event, c Call) {
	if paths := c.Written(); len(paths) > 0 {
		e.Kind, e.Reach.Whole = session.Editing, c.replacesWhole()
		for _, path := range paths {
			e.Reach.Files = append(e.Reach.Files, f.localPath(path))
		}
		return
	}
	e.Kind, e.Reach.Command = session.Shell, cmp.Or(c.Input.Get("command").String(), c.Arg("cmd"), trail.UnnamedCommand)
	if dir := cmp.Or(c.Dir, c.Arg("workdir"), c.Arg("dir_path"), c.Arg("directory")); dir != "" {
		e.Reach.Dir = f.localPath(dir)
	}
	f.Note(Running(e.Reach.Command))
}

// Silence is the answer of a hook that has nothing to say.
const Silence = "{}\n"

// Answer returns the output that puts context in front of the model. It has no
// other key, as Codex drops an answer with one that it does not know.
func (m Message) Answer(context string) string {
	if m.host.Answer != nil {
		return m.host.Answer(context)
	}
	var answer struct {
		Output struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	answer.Output.Event, answer.Output.Context = m.payload.Event, context
	data, _ := json.Marshal(answer, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return string(data) + "\n"
}

// AnswerAs returns the Answer of a host that takes the briefing under one key.
func AnswerAs(key string) func(briefing string) string {
	return func(briefing string) string {
		// Strings always encode.
		data, _ := json.Marshal(map[string]string{key: briefing}, jsontext.AllowInvalidUTF8(true))
		return string(data) + "\n"
	}
}

// Refusal returns the output that stops the host from going on, and tells the user why.
func Refusal(reason string) string {
	answer := struct {
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}{"block", reason}
	data, _ := json.Marshal(answer, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return string(data) + "\n"
}
