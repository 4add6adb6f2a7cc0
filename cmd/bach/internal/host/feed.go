package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/verdict"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A Setting is what reading needs to know of the project.
type Setting struct {
	Tree worktree.Tree
	Now  format.Time // dates what has no time
	// Redact, if set, takes back what the user has asked to, before secrets are masked.
	Redact func(text string) string
	// Dir, if set, is the session's working directory.
	Dir string
	// Moved allows that the session ran in this project at another path.
	Moved bool
	// Spill, if set, takes the older items of a long transcript, so that they need not be held.
	Spill func(session string, items []trail.Item)
	// Deadline, if set, is when to skip to the end of a long transcript.
	Deadline time.Time
}

// A Feed collects what a host's package finds in a payload or in rows.
type Feed struct {
	session.Reading
	Outside int // edits that were left out as being outside the project

	Subagent bool // the transcript is a subagent's
	Briefed  bool // a prompt had a briefing in it

	setting Setting
	file    string // the transcript's name
	dir     string // the agent's
	cwd     string // the agent's at the last row
	runDir  string // of the next command
	standIn string // for dir, if that does not exist here
	stamp   string // the time of the last row that had one
	at      format.Time
	offset  int64 // of the row being read
	held    []held
	late    bool // it had gone on in the background
	ended   held // the last call that End gave back
}

// Identify takes what a row says of its session; empty texts say nothing. A fork
// may begin with its parent's rows, so a later ID wins unless the file is named
// for the earlier.
func (f *Feed) Identify(id, dir, branch string) {
	if id != "" && id != f.ID && (f.ID == "" || !strings.Contains(f.file, f.ID)) {
		f.ID = strings.Clone(id)
	}
	if dir != "" && dir != f.cwd {
		f.cwd = strings.Clone(dir)
		f.dir = cmp.Or(f.dir, f.cwd)
	}
	if branch != "" && branch != f.Branch {
		f.Branch = strings.Clone(branch)
	}
}

// Clock dates what follows, by a time in RFC 3339.
func (f *Feed) Clock(stamp string) { f.stamp = cmp.Or(stamp, f.stamp) }

// ClockAt is Clock for a time in milliseconds.
func (f *Feed) ClockAt(ms int64) { f.stamp, f.at = "", cmp.Or(format.Time(ms), f.at) }

func (f *Feed) now() format.Time {
	if f.stamp != "" {
		var at format.Time
		at.UnmarshalText([]byte(f.stamp)) // a bad time is none
		f.stamp, f.at = "", cmp.Or(at, f.at)
	}
	return cmp.Or(f.at, f.setting.Now)
}

// Count takes the size of a request to the model; 0 says nothing.
func (f *Feed) Count(tokens int64) {
	if tokens > 0 {
		f.Tokens = tokens
	}
}

// maskWindow bounds the work on a huge paste. It is so much more than is kept of
// each end that a secret which it cuts through is not kept either.
const maskWindow = 128 << 10

// clean comes before any cutting, which could leave part of a secret in a shape
// that is no longer known.
func (f *Feed) clean(text string) string {
	if text == "" {
		return ""
	}
	if len(text) > 2*maskWindow {
		text = text[:maskWindow] + "\n" + text[len(text)-maskWindow:]
	}
	return strings.TrimSpace(secret.Mask(f.redact(strings.ToValidUTF8(text, "\uFFFD"))))
}

func (f *Feed) redact(text string) string {
	if f.setting.Redact == nil {
		return text
	}
	return f.setting.Redact(text)
}

func (f *Feed) finish(it trail.Item) trail.Item {
	if it.Kind == format.CommandEntry && takesBack(it.Text) || takesBack(it.About) && it.Kind != format.AnswerEntry {
		hidden := "bach redact " + secret.Masked
		it.Output = ""
		if it.Kind == format.CommandEntry {
			it.Text = hidden
		} else {
			it.About = hidden
		}
	}
	it.At, it.Text, it.About, it.Path = f.now(), f.clean(it.Text), f.clean(it.About), f.redact(it.Path)
	it.Dir = f.redact(it.Dir)
	it.Ref, it.Turn, it.Alias = strings.Clone(it.Ref), strings.Clone(it.Turn), f.summary(it.Alias)
	it.Entry = trail.Clip(it.Entry)
	return it
}

// takesBack reports whether a command line runs bach redact. However its text is
// quoted or piped in, none of the line is kept.
func takesBack(command string) bool {
	before, _, found := strings.Cut(command, " redact ")
	words := strings.Fields(before[strings.LastIndexAny(before, "|;&(\n")+1:])
	return found && slices.ContainsFunc(words, func(word string) bool {
		return strings.TrimSuffix(filepath.Base(strings.Trim(word, `"'`)), ".exe") == "bach"
	})
}

func (f *Feed) add(it trail.Item) {
	it = f.finish(it)
	if f.Cursor.Kept < format.MaxTrail || !trail.Dispensable(it) {
		f.Items, f.Cursor.Kept = append(f.Items, it), f.Cursor.Kept+trail.Size(it.Entry)
	}
	const held = 2000 // and so as far as a rewind reaches
	if f.setting.Spill != nil && len(f.Items) == 2*held {
		f.setting.Spill(f.ID, f.Items[:held])
		f.Items = slices.Delete(f.Items, 0, held)
	}
}

// A Mark is what the host says of a prompt besides its text.
type Mark struct {
	Ref, Turn, Alias string // see [trail.Item]
	MidTurn, Expands bool
}

// Prompt records what the user typed, less what the host wrapped around it. It
// reports whether there was any of that.
func (f *Feed) Prompt(text string, m Mark) bool {
	text, briefed := cutBriefing(Typed(text))
	text, plan := cutPlan(text)
	f.Briefed = f.Briefed || briefed
	if text == "" {
		return false
	}
	if !m.MidTurn {
		f.abandonCalls()
	}
	f.add(trail.Item{Entry: format.Entry{Kind: format.PromptEntry, Text: text, MidTurn: m.MidTurn}, Ref: m.Ref, Turn: m.Turn, Alias: m.Alias, Expands: m.Expands})
	f.Plan(plan, format.Approved)
	return true
}

// Say records the agent's words. ref is the host's key for them, if it rewinds by one.
func (f *Feed) Say(text, ref string) {
	if strings.TrimSpace(text) != "" {
		f.add(trail.Item{Entry: format.Entry{Kind: format.ReplyEntry, Text: text}, Ref: ref})
	}
}

// Note records an entry that needs no more than masking.
func (f *Feed) Note(e format.Entry) { f.add(trail.Item{Entry: e}) }

// Plan records a plan, if there is one.
func (f *Feed) Plan(text string, outcome format.Outcome) {
	if strings.TrimSpace(text) != "" {
		f.Note(format.Entry{Kind: format.PlanEntry, Text: text, Outcome: outcome})
	}
}

// Answer records the user's answer to a question, if there is one.
func (f *Feed) Answer(question, answer string) { f.Choice(question, answer, "") }

// Choice is Answer with what the agent had said that the chosen option means.
func (f *Feed) Choice(question, answer, meaning string) {
	if strings.TrimSpace(answer) != "" {
		f.Note(format.Entry{Kind: format.AnswerEntry, About: question, Text: answer, Output: phrase.Shorten(f.clean(meaning), 400)})
	}
}

// Stop records how a turn ended, with what the host said about it.
func (f *Feed) Stop(outcome format.Outcome, message string) {
	if n := len(f.Items); n == 0 || outcome != format.Finished || f.Items[n-1].Kind != format.StopEntry {
		f.Note(format.Entry{Kind: format.StopEntry, Outcome: outcome, Text: message})
	}
}

// Fail is Stop for an error, which may be a usage limit by its message or code.
func (f *Feed) Fail(message, code string) { f.Note(Failure(message, code)) }

// Failure returns the entry that Fail records.
func Failure(message, code string) format.Entry {
	outcome, lower := format.HostError, strings.ToLower(code+" "+message)
	if slices.ContainsFunc([]string{"rate_limit", "rate limit", "usage_limit", "usage limit", "hit your", "quota", "resource_exhausted"},
		func(sign string) bool { return strings.Contains(lower, sign) }) ||
		slices.Contains(strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "429") {
		outcome = format.UsageLimit
	}
	return format.Entry{Kind: format.StopEntry, Outcome: outcome, Text: cmp.Or(message, code)}
}

// Interrupt records that the user stopped the agent, during a call if about names one.
func (f *Feed) Interrupt(about string) {
	f.Note(format.Entry{Kind: format.InterruptEntry, About: about})
}

// Rewind takes back all from the prompt or reply that has this ref.
func (f *Feed) Rewind(ref string) {
	f.abandonCalls()
	f.add(trail.Item{Entry: format.Entry{Kind: trail.Rewind}, Ref: ref})
}

// Exited returns the outcome that an exit code claims.
func Exited(code int) format.Outcome {
	if code == 0 {
		return format.Succeeded
	}
	return format.Failed
}

// Ran records a shell command and the commits that it made. outcome is what its exit code claims.
func (f *Feed) Ran(id, command string, outcome format.Outcome, exit int, output string) {
	if strings.TrimSpace(command) == "" {
		return
	}
	line := shell.Parse(command)
	e := format.Entry{Kind: format.CommandEntry, Text: command, Exit: exit, Dir: f.takeDir(line.Dir()), Background: f.late}
	f.late = false
	e.Outcome, e.Output = verdict.Judge(verdict.Run{Line: line, Exit: outcome, Output: output}, f.clean)
	f.add(trail.Item{Entry: e, Ref: id})
	// A work tree that is linked to the project may lie there too, but is on a branch of its own.
	if isScratch(e.Dir) && (strings.Contains(output, "[main ") || strings.Contains(output, "[master ")) {
		return
	}
	for _, commit := range trail.Commits(line, output) {
		f.add(trail.Item{Entry: commit, Ref: id})
	}
}
