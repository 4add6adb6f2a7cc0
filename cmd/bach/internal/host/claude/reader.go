package claude

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

type reader struct {
	Started   bool `json:"started,omitzero"`
	Subagent  bool `json:"subagent,omitzero"`  // the whole file is a subagent's
	Local     bool `json:"local,omitzero"`     // the next command is one that the model never sees
	Commanded bool `json:"commanded,omitzero"` // the last message was a slash command, whose body comes next
	Chained   bool `json:"chained,omitzero"`   // rows name their parents
	// The only sign of a rewind is a prompt whose parent is a row from before the turns that were undone. Rows
	// are identified by a checksum of their UUID.
	Last  lastRows `json:"last"`
	Turns []turn   `json:"turns,omitempty"`

	queued string // the last notice: that a task has ended may come before the result which names the task
}

// lastRows are the checksums of the latest rows, newest first.
type lastRows [4]uint32

// A turn has the checksums of a prompt's row and of the rows just before it.
type turn struct {
	Prompt uint32   `json:"p"`
	After  lastRows `json:"a"`
}

const rewindable = 24 // turns

func checksum(uuid string) uint32 { return crc32.ChecksumIEEE([]byte(uuid)) }

func (c *reader) Row(f *host.Feed, line gjson.Result) {
	r := parse(line)
	f.Clock(r.time)
	switch r.kind {
	case "queue-operation":
		queue(f, line)
		c.queued = cmp.Or(strings.Clone(line.Get("content").Str), c.queued)
	case "user", "assistant":
		if !c.Started {
			c.Started, c.Subagent = true, r.sidechain
		}
		f.Subagent = c.Subagent
		f.Identify(r.session, r.cwd, strings.TrimPrefix(r.branch, "HEAD"))
		if r.entrypoint != "" {
			f.Scripted = scripted(r.entrypoint)
		}
		c.message(f, r, r.sidechain == c.Subagent)
		notices(f, c.queued)
		c.queued = ""
	case "progress": // older versions show a subagent's rows here
		if r.data.Get("type").Str == "agent_progress" {
			c.message(f, parse(r.data.Get("message")), false)
		} else if r.data.Get("hookEvent").Str == "Stop" && !r.sidechain {
			f.Stop(format.Finished, "")
		}
		return
	case "attachment":
		a := r.attachment
		queued := a.Get("type").Str == "queued_command" && !r.sidechain
		if queued && human(a.Get("origin")) && cmp.Or(a.Get("commandMode").Str, "prompt") == "prompt" {
			f.Prompt(host.TextOf(a.Get("prompt")), host.Mark{MidTurn: true})
		} else if queued {
			notices(f, host.TextOf(a.Get("prompt")))
		}
	case "system":
		stopHooksPassed := r.subtype == "stop_hook_summary" && len(line.Get("hookErrors").Array()) == 0
		if (r.subtype == "turn_duration" || stopHooksPassed) && !r.sidechain {
			f.Stop(format.Finished, "")
		}
	}
	c.Chained = c.Chained || r.parent != ""
	if r.uuid != "" && r.sidechain == c.Subagent && r.kind != "attachment" {
		c.Last = lastRows{checksum(r.uuid), c.Last[0], c.Last[1], c.Last[2]}
	}
}

func human(origin gjson.Result) bool { return cmp.Or(origin.Get("kind").Str, "human") == "human" }

// message reads a user's or an assistant's row. Of a subagent's row, for which own is false, it takes only the
// edits and the changes to shared tasks.
func (c *reader) message(f *host.Feed, r row, own bool) {
	content := r.message.Get("content")
	texts := []string{content.Str}
	results, pictures := false, 0
	content.ForEach(func(_, block gjson.Result) bool {
		switch block.Get("type").Str {
		case "text":
			texts = append(texts, block.Get("text").Str)
		case "image":
			pictures++
		case "tool_use":
			if own && r.kind == "assistant" {
				f.Say(strings.Join(texts, "\n"), "")
				texts = nil
			}
			begin(f, block, own)
		case "tool_result":
			results = true
			finish(f, block, r, own)
		}
		return true
	})
	commanded := c.Commanded
	c.Commanded = false
	switch text := strings.TrimSpace(strings.Join(texts, "\n")); {
	case !own:
	case r.kind == "assistant":
		reply(f, r, text)
	case r.summary:
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary(text)})
	case r.meta:
		c.Local = strings.HasPrefix(text, "<local-command-caveat>")
		if path, ok := strings.CutPrefix(firstLine(text), "[Image: source: "); ok {
			f.Note(format.Entry{Kind: format.PictureEntry, Text: strings.TrimSuffix(path, "]")})
		}
		notices(f, text)
		if commanded && !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[Image") {
			f.Instruction(withoutSkillFolder(text))
		}
	case r.sidechain, results && text == toolLoaded:
	case text != "" || pictures > 0:
		notices(f, text)
		if strings.HasPrefix(text, "<task-notification>") && !results { // what follows is a turn of its own
			f.Report("", host.Between(text, "summary"), "")
		}
		c.typed(f, r, cmp.Or(text, phrase.OnlyPicture), results)
		if pictures > 0 {
			f.Picture("")
		}
	}
}

func reply(f *host.Feed, r row, text string) {
	if r.failure {
		f.Fail(text, r.errorCode)
		f.Resets(format.Time(r.resets * 1000))
		return
	}
	synthetic, ended, tokens := false, false, int64(0)
	r.message.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "model":
			synthetic = value.Str == "<synthetic>"
		case "stop_reason":
			ended = value.Str == "end_turn"
		case "usage":
			tokens = value.Get("input_tokens").Int() + value.Get("cache_creation_input_tokens").Int() +
				value.Get("cache_read_input_tokens").Int()
		}
		return true
	})
	f.SetTokens(tokens)
	if synthetic {
		return
	}
	f.Say(text, "")
	if ended && text != "" {
		f.Stop(format.Finished, "")
	}
}

// builtIn are slash commands that the model never sees, and that older versions do not mark as local.
const builtIn = " /clear /compact /config /context /cost /exit /login /logout" +
	" /mcp /memory /model /permissions /plugin /rename /resume /status /usage "

func (c *reader) typed(f *host.Feed, r row, text string, midTurn bool) {
	command, args := slashCommand(text)
	local := c.Local || r.source == "local" ||
		strings.Contains(builtIn, " "+strings.TrimSpace(strings.TrimSuffix(command, args))+" ")
	c.Local = false
	switch {
	case strings.HasPrefix(text, interrupted):
		f.Interrupt("")
	case strings.HasPrefix(text, "<bash-input>"):
		f.Note(format.Entry{Kind: format.HostEntry, Text: "! " + host.Between(text, "bash-input")})
	case command != "" && local:
		if args != "" {
			f.Note(format.Entry{Kind: format.HostEntry, Text: command})
		}
	case r.source == "harness" || !human(r.origin) || host.Typed(text) == "":
	case midTurn:
		f.Prompt(text, host.Mark{MidTurn: true})
	default:
		f.Prompt(cmp.Or(command, text), host.Mark{Ref: c.startTurn(f, r), Turn: r.turn})
		c.Commanded = command != ""
	}
}

// startTurn notes the start of a turn, records a rewind if its parent shows one, and returns its ref.
func (c *reader) startTurn(f *host.Feed, r row) string {
	ref := func(prompt uint32) string { return strconv.FormatUint(uint64(prompt), 36) }
	parent := checksum(r.parent) // 0 for none
	undone := slices.IndexFunc(c.Turns, func(t turn) bool { return parent != 0 && slices.Contains(t.After[:], parent) })
	if parent == 0 && r.uuid != "" && c.Chained && len(c.Turns) > 0 && c.Turns[0].After == (lastRows{}) {
		undone = 0
	}
	if undone >= 0 {
		f.Rewind(ref(c.Turns[undone].Prompt))
		c.Turns = c.Turns[:undone]
		c.Last = lastRows{}
	}
	after := c.Last
	if after[0] != parent {
		after[len(after)-1] = parent
	}
	c.Turns, c.Last = append(c.Turns[max(0, len(c.Turns)-rewindable):], turn{checksum(r.uuid), after}), lastRows{}
	return ref(checksum(r.uuid))
}

func begin(f *host.Feed, block gjson.Result, own bool) {
	call := host.Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Input: block.Get("input")}
	if own {
		f.Begin(call, tools.Meanwhile(call))
	} else if strings.Contains(call.Name, "Edit") || call.Name == "Write" ||
		call.Name == "TaskCreate" || call.Name == "TaskUpdate" {
		f.Begin(call, format.Entry{})
	}
}

func finish(f *host.Feed, block gjson.Result, r row, own bool) {
	f.Reserve(block.Get("tool_use_id").Str)
	call, ok := f.End(block.Get("tool_use_id").Str)
	if !ok {
		return
	}
	call.Response, call.Failed = r.result, block.Get("is_error").Bool()
	if call.Failed || needsOutput(call.Name) || f.WantsOutput() {
		call.Output = host.TextOf(block.Get("content"))
	}
	if own {
		if slices.Contains(tools.Edit, call.Name) && r.result.Get("structuredPatch").Exists() {
			call.Stat = new(diffStatOf(r.result))
		}
		defer f.WithinCall(call)()
	}
	switch rejected := call.Failed && strings.HasPrefix(call.Output, "The user doesn't want to"); {
	case !own && call.Failed:
	case r.stopped, call.Failed && strings.Contains(call.Output[:min(len(call.Output), 60)], interrupted):
		f.Interrupt(tools.Describe(call))
	case rejected || r.feedback.Str != "":
		_, comment, _ := strings.Cut(call.Output, "the user said:")
		comment, _, _ = strings.Cut(comment, "\n\nNote: The user's next message")
		if call.Name == "ExitPlanMode" {
			f.Plan(call.Arg("plan"), format.Proposed)
		}
		comment = cmp.Or(r.feedback.Str, comment)
		f.Note(format.Entry{Kind: format.RejectionEntry, About: tools.Describe(call), Text: comment})
	default:
		tool(f, call)
	}
}
