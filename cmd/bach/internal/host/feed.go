package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/verdict"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A Setting holds the options for reading a payload or a transcript.
type Setting struct {
	Tree worktree.Tree
	Now  format.Time // the time of items that have none of their own
	// Redact, if set, removes the texts given to bach redact. It runs before secrets are masked.
	Redact func(text string) string
	// Dir, if set, is the session's working directory.
	Dir string
	// Moved means that the session may have run in this project when it had another path.
	Moved bool
	// Spill, if set, receives the older items of a long transcript, so that they need not stay in memory.
	Spill func(session string, items []trail.Item)
	// Reveal, if set, sees each item with what the trail does not keep of it.
	Reveal func(trail.Item, Detail)
	// Deadline, if set, is when to skip to the end of a long transcript.
	Deadline time.Time
}

// A Feed collects what a host's package finds in a payload or in rows.
type Feed struct {
	session.Reading
	Outside int // edits that were left out as being outside the project

	Subagent bool // the transcript is a subagent's
	Briefed  bool // a prompt had a briefing in it

	setting       Setting
	file          string   // the transcript's name
	dir           string   // the agent's first working directory
	cwd           string   // its working directory at the last row that had one
	runDir        string   // where the next command starts; see SetCommandDir
	localDir      string   // stands in for dir, if that does not exist on this machine
	hooked        bool     // it takes a payload, not a transcript
	written       []string // the absolute paths of a payload's edits
	stamp         string   // the time of the last row that had one
	at            format.Time
	offset        int64         // of the row being read
	switches      []repo.Switch // git's log of checkouts, once it has been needed
	writes        bool          // the command that is being recorded changes files
	call          *Call         // that is being recorded
	output        string        // of the command that is being recorded
	added         int           // how many items there have been
	held          []heldCall
	wasBackground bool     // the call that ended last had run in the background
	lastEnded     heldCall // the last call that End gave back
}

// Identify records the session ID, working directory and branch that a row gives, and ignores empty ones. A
// fork may begin with its parent's rows, so a later ID wins unless the file is named for the earlier.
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
	if branch != "" && branch != f.Cursor.Checkout.Stated {
		f.Cursor.Checkout.Stated = f.Branch
		f.checkOut(f.Branch)
	}
}

// Clock sets the time of the items that follow, from an RFC 3339 timestamp.
func (f *Feed) Clock(stamp string) { f.stamp = cmp.Or(stamp, f.stamp) }

// ClockAt is Clock for a time in milliseconds.
func (f *Feed) ClockAt(ms int64) { f.stamp, f.at = "", cmp.Or(format.Time(ms), f.at) }

func (f *Feed) now() format.Time {
	if f.stamp != "" {
		var at format.Time
		at.UnmarshalText([]byte(f.stamp)) // on an error the previous time stays
		f.stamp, f.at = "", cmp.Or(at, f.at)
	}
	return cmp.Or(f.at, f.setting.Now)
}

// SetTokens records the size in tokens of the latest request to the model. It ignores 0.
func (f *Feed) SetTokens(tokens int64) {
	if tokens > 0 {
		f.Tokens = tokens
	}
}

// maskWindow is how much of each end of a huge text is searched for secrets. A trail keeps far less of each
// end, so a secret that the window cuts in two is dropped anyway.
const maskWindow = 128 << 10

// mask redacts a text and masks its secrets. It must run before any truncation, which could leave part of a
// secret that no pattern matches.
func (f *Feed) mask(text string) string {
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

// prepare makes an item fit to store: it sets the time, masks and truncates the texts, and copies the strings
// that would keep a whole row in memory.
func (f *Feed) prepare(it trail.Item) trail.Item {
	if (it.Kind == format.CommandEntry || it.Kind == format.CallEntry) && runsRedact(it.Text) ||
		runsRedact(it.About) && it.Kind != format.AnswerEntry {
		hidden := "bach redact " + secret.Masked
		it.Output = ""
		if runsRedact(it.Text) {
			it.Text = hidden
		} else {
			it.About = hidden
		}
	}
	if it.Kind == format.CommandEntry {
		it.Text = withoutCredentials(it.Text)
	}
	it.At, it.Text, it.About, it.Path = f.now(), f.mask(it.Text), f.mask(it.About), f.redact(it.Path)
	it.Dir = f.redact(it.Dir)
	it.Ref, it.Turn, it.Alias = strings.Clone(it.Ref), strings.Clone(it.Turn), f.summary(it.Alias)
	it.Entry = trail.Clip(it.Entry)
	if !f.hooked && (it.Kind == format.EditEntry || it.Kind == format.CommitEntry ||
		it.Kind == format.CommandEntry && f.writes) {
		it.Branch = f.redact(f.branchAt(it.At))
	}
	return it
}

// runsRedact reports whether a command line runs bach redact. The text to redact may be quoted or piped in in
// any way, so none of such a line is kept.
func runsRedact(command string) bool {
	isBach := func(word string) bool {
		return strings.TrimSuffix(filepath.Base(strings.Trim(word, `"'`)), ".exe") == "bach"
	}
	for {
		before, after, found := strings.Cut(command, " redact ")
		if !found || slices.ContainsFunc(strings.Fields(before[strings.LastIndexAny(before, "|;&(\n")+1:]), isBach) {
			return found
		}
		command = after
	}
}

func (f *Feed) add(it trail.Item) {
	whole := it.Entry
	if it.Output != "" && HasOutput(whole) && !f.detail(whole).mayKeep() {
		it.Output = ""
	}
	it, f.added = f.prepare(it), f.added+1
	if f.setting.Reveal != nil {
		f.setting.Reveal(it, f.detail(whole))
	}
	if f.Cursor.Kept < format.MaxTrail || !trail.Dispensable(it) {
		f.Items, f.Cursor.Kept = append(f.Items, it), f.Cursor.Kept+trail.Size(it.Entry)
	}
	const window = 2000 // items that stay in memory, and so how far back a rewind reaches
	if f.setting.Spill != nil && len(f.Items) == 2*window {
		f.setting.Spill(f.ID, f.Items[:window])
		f.Items = slices.Delete(f.Items, 0, window)
	}
}

// A Mark is a prompt's metadata.
type Mark struct {
	Ref, Turn, Alias string // see [trail.Item]
	MidTurn, Expands bool
}

// Prompt records what the user typed, without what the host wrapped around it. It reports whether any text was
// left to record.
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
	e := format.Entry{Kind: format.PromptEntry, Text: text, MidTurn: m.MidTurn}
	f.add(trail.Item{Entry: e, Ref: m.Ref, Turn: m.Turn, Alias: m.Alias, Expands: m.Expands})
	f.Plan(plan, format.Approved)
	return true
}

// Instruction records the body of the slash command that the user has just typed.
func (f *Feed) Instruction(text string) {
	if strings.TrimSpace(text) != "" {
		f.Note(format.Entry{Kind: format.InstructionEntry, Text: text})
	}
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

// Choice is Answer with the agent's description of the chosen option.
func (f *Feed) Choice(question, answer, meaning string) {
	if strings.TrimSpace(answer) != "" {
		meaning = phrase.Shorten(f.mask(meaning), 400)
		f.Note(format.Entry{Kind: format.AnswerEntry, About: question, Text: answer, Output: meaning})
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

// Resets adds, to the usage limit that has just been recorded, when it is lifted.
func (f *Feed) Resets(at format.Time) {
	if n := len(f.Items); n > 0 && f.Items[n-1].Outcome == format.UsageLimit {
		f.Items[n-1].ResetsAt = max(at, 0)
	}
}

// Failure returns the entry that Fail records.
func Failure(message, code string) format.Entry {
	outcome, lower := format.HostError, strings.ToLower(code+" "+message)
	limitSigns := []string{
		"rate_limit", "rate limit", "usage_limit", "usage limit", "hit your", "quota", "resource_exhausted",
	}
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if slices.ContainsFunc(limitSigns, func(sign string) bool { return strings.Contains(lower, sign) }) ||
		slices.Contains(strings.FieldsFunc(lower, isSeparator), "429") {
		outcome = format.UsageLimit
	}
	return format.Entry{Kind: format.StopEntry, Outcome: outcome, Text: cmp.Or(message, code)}
}

// Interrupt records that the user stopped the agent, during a call if about names one.
func (f *Feed) Interrupt(about string) {
	f.Note(format.Entry{Kind: format.InterruptEntry, About: about})
}

// Rewind records that the user undid the prompt or reply that has this ref, and everything after it.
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
	if line.Runs("git", " checkout switch commit ") && f.isInWorkTree(f.dirAfter(line.GitDir())) {
		f.checkOut(branchAfter(line, outcome, output))
	}
	e := format.Entry{
		Kind: format.CommandEntry, Text: command, Exit: exit, Dir: f.takeDir(line.Dir()), Background: f.wasBackground,
	}
	f.wasBackground = false
	if e.Check = verdict.ShowsTests(line, output); e.Check {
		line = line.AsCheck()
	}
	f.writes, f.output = line.Writes(), output
	defer func() { f.writes, f.output = false, "" }()
	e.Outcome, e.Output = verdict.Judge(verdict.Run{Line: line, Exit: outcome, Output: output}, f.mask)
	f.add(trail.Item{Entry: e, Ref: id})
	// A commit to main in a temporary directory belongs to a scratch repository. A linked work tree of the
	// project may lie there too, but it is on a branch of its own.
	if isScratch(e.Dir) && (strings.Contains(output, "[main ") || strings.Contains(output, "[master ")) {
		return
	}
	for _, commit := range trail.Commits(line, output) {
		f.add(trail.Item{Entry: commit, Ref: id})
	}
}
