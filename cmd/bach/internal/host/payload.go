package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

const (
	maxPayload   = 64 << 20
	maxSessionID = 256
)

// A payload holds the fields that bach reads of any host's hook input.
type payload struct {
	event, session, transcript, cwd, agent string
	source, trigger                        string
	prompt, reply                          string
	call                                   call
}

// A Message is one hook input.
type Message struct {
	host    *Host
	payload payload
}

// Receive reads one payload. It does not wait for the input to be closed.
func (h *Host) Receive(input io.Reader) (Message, error) {
	limited := &io.LimitedReader{R: input, N: maxPayload}
	raw, err := jsontext.NewDecoder(limited, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)).ReadValue()
	if err != nil {
		if limited.N == 0 {
			return Message{}, errors.New("the payload is over the limit of 64 MiB")
		}
		return Message{}, fmt.Errorf("the payload is not JSON: %w", err)
	}
	var p payload
	gjson.ParseBytes(raw).ForEach(func(key, value gjson.Result) bool {
		p.set(key.Str, value)
		return true
	})
	m := Message{h, p}
	if p.event == "" || p.session == "" || len(p.session) > maxSessionID {
		return m, errors.New("the payload has no usable hook_event_name and session_id")
	}
	return m, nil
}

func (p *payload) set(key string, value gjson.Result) {
	switch key {
	case "hook_event_name":
		p.event = value.Str
	case "session_id":
		p.session = value.Str
	case "transcript_path":
		p.transcript = value.Str
	case "cwd":
		p.cwd = value.Str
	case "agent_id":
		p.agent = value.Str
	case "source":
		p.source = value.Str
	case "trigger":
		p.trigger = value.Str
	case "prompt":
		p.prompt = value.Str
	case "last_assistant_message", "prompt_response":
		p.reply = value.Str
	case "tool_name":
		p.call.name = value.Str
	case "tool_input":
		p.call.input = value
	case "tool_response":
		p.call.response = value
	}
}

// Dir returns the agent's working directory, or "" if it names none that exists
// here, as when the agent runs in a container.
func (m Message) Dir() string {
	if _, err := os.Stat(m.payload.cwd); err != nil {
		return ""
	}
	return m.payload.cwd
}

// Event returns what the message means, or false if it means nothing to bach.
// Edits outside tree are left out. The hook's own directory dir stands in for
// the agent's if that does not exist here.
func (m Message) Event(tree worktree.Tree, dir string) (e session.Event, ok bool) {
	h, p := m.host, m.payload
	i := slices.IndexFunc(h.hooks, func(hk hook) bool { return hk.event == p.event })
	if i < 0 {
		return e, false
	}
	if e.Kind = h.hooks[i].kind; e.Kind == session.Edit {
		if e, ok = h.tool(p.call); !ok {
			return e, false
		}
		e.Files, _ = relocate(e.Files, cmp.Or(p.cwd, dir), func(path string) (string, bool) {
			if rel, below := worktree.Below(p.cwd, path); below && m.Dir() == "" {
				path = filepath.Join(dir, rel)
			}
			return tree.Rel(path)
		})
	}
	e.Host, e.Session = h.Name, p.session
	if p.agent == "" {
		e.Transcript = p.transcript
	} else if !slices.Contains([]session.Kind{session.Edit, session.CreateTask, session.UpdateTask}, e.Kind) {
		return e, false // a subagent's prompts and private list are not the session's
	}
	switch e.Kind {
	case session.Start:
		if e.Occasion = session.Fresh; p.source == "clear" {
			e.Occasion = session.Cleared
		}
	case session.Prompt:
		e.Text = p.prompt
	case session.Reply:
		e.Text, e.Tokens = p.reply, Tokens(h.Name, e.Transcript)
	}
	ok = h.refine == nil || h.refine(&e, p)
	e.Text = capture(e.Text)
	return e, ok
}

// relocate resolves paths against dir and returns those that locate accepts,
// with the number of the others.
func relocate(files []format.File, dir string, locate func(string) (string, bool)) (kept []format.File, dropped int) {
	for _, f := range files {
		if !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(dir, f.Path)
		}
		if rel, ok := locate(filepath.Clean(f.Path)); ok {
			kept = append(kept, format.File{Path: strings.Clone(rel)})
		}
	}
	return kept, len(files) - len(kept)
}

// Silence is the answer of a hook that has nothing to say.
const Silence = "{}\n"

// Answer returns the output that puts context in front of the model. It has no
// other key, as Codex drops an answer with one that it does not know.
func (m Message) Answer(context string) string {
	var answer struct {
		Output struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	answer.Output.Event, answer.Output.Context = m.payload.event, context
	data, _ := json.Marshal(answer, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return string(data) + "\n"
}
