package host

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// SetCommandDir sets the directory in which the next recorded command starts. An empty dir changes nothing.
func (f *Feed) SetCommandDir(dir string) { f.runDir = cmp.Or(dir, f.runDir) }

// takeDir returns the directory that a command runs in after its leading cd, and resets the one set by SetCommandDir.
// That is "" for the project's root, a relative path inside the project, or else a full path.
func (f *Feed) takeDir(cd string) string {
	defer func() { f.runDir = "" }()
	return f.dirAfter(cd)
}

// dirAfter is takeDir without the reset.
func (f *Feed) dirAfter(cd string) string {
	dir := strings.ReplaceAll(cmp.Or(f.runDir, f.cwd, f.dir), `\`, "/")
	switch {
	case strings.IndexAny(cd, "~$") == 0:
		return cd
	case shell.IsRooted(cd):
		dir = cd
	case cd != "":
		dir = path.Join(dir, cd)
	}
	const probe = "x" // a file name, as the root itself has no path in the project
	inside, ok := f.projectPath(path.Join(dir, probe))
	if !ok {
		return dir
	}
	return strings.TrimSuffix(strings.TrimSuffix(inside, probe), "/")
}

// Background records a command that is left to run. Ran records its result, if one comes.
func (f *Feed) Background(id, command string) { f.BackgroundAfter(id, command, "") }

// BackgroundAfter is Background for a command that has printed something already.
func (f *Feed) BackgroundAfter(id, command, output string) {
	f.output = output
	defer func() { f.output = "" }()
	e := Running(command)
	e.Background, e.Dir = true, f.takeDir(shell.Parse(command).Dir())
	if command != "" {
		f.add(trail.Item{Entry: e, Ref: id})
	}
}

// RanUnknown records a command whose result the host does not report.
func (f *Feed) RanUnknown(id, command, remark string) {
	if strings.TrimSpace(command) != "" {
		dir := f.takeDir(shell.Parse(command).Dir())
		e := format.Entry{Kind: format.CommandEntry, Text: command, Outcome: format.Unknown, Dir: dir}
		e.Output = phrase.Shorten(f.mask(remark), 200)
		f.add(trail.Item{Entry: e, Ref: id})
	}
}

// Delegating returns the placeholder for a subagent that has not reported yet.
func Delegating(job string) format.Entry {
	return format.Entry{Kind: format.ReportEntry, About: cmp.Or(job, "a job"), Outcome: format.Unfinished}
}

// Report records what a subagent came back with. job is as it was given to Delegating.
func (f *Feed) Report(id, job, report string) {
	f.add(trail.Item{Entry: format.Entry{Kind: format.ReportEntry, About: cmp.Or(job, "a job"), Text: report}, Ref: id})
}

// Picture records an image that the user attached, with its path if it has one. An image without text counts
// as a prompt of its own.
func (f *Feed) Picture(path string) {
	partOfPrompt := []format.EntryKind{format.PromptEntry, format.PictureEntry, format.SkillEntry, format.PlanEntry,
		format.InstructionEntry}
	if n := len(f.Items); n == 0 || !slices.Contains(partOfPrompt, f.Items[n-1].Kind) {
		f.Prompt(phrase.OnlyPicture, Mark{})
	}
	f.Note(format.Entry{Kind: format.PictureEntry, Text: path})
}

// Skill records that the agent has loaded a skill.
func (f *Feed) Skill(name string) {
	if name != "" {
		f.Note(format.Entry{Kind: format.SkillEntry, Text: name})
	}
}

var keepsSecrets = phrase.Pattern(`(?i)secret|vault|credential|password|token|key|env`)

// External records a successful call of an MCP server's tool, if its name says that it changes something.
func (f *Feed) External(id, server, tool string, input gjson.Result, output string) {
	const verbs = " add append archive assign close comment create delete deploy edit insert invite merge move" +
		" post publish push put remove rename reply save send set submit transition update upload upsert write "
	var words []string
	for from, i := 0, 1; i <= len(tool); i++ {
		if i == len(tool) || !unicode.IsLower(rune(tool[i])) {
			words, from = append(words, strings.ToLower(strings.Trim(tool[from:i], "_-. "))), i
		}
	}
	reads := slices.ContainsFunc(words, func(word string) bool {
		return word == "get" || word == "list" || word == "search" || word == "read" || word == "browser"
	})
	writes := func(word string) bool { return word != "" && strings.Contains(verbs, " "+word+" ") }
	if reads || server == "bach" || !slices.ContainsFunc(words, writes) { // it is recorded as any other call
		return
	}
	subject := cmp.Or(input.Get("title").Str, input.Get("name").Str, input.Get("summary").Str,
		input.Get("path").Str, input.Get("id").String())
	address := trail.Address(f.mask(output[:min(len(output), 4096)]))
	detail := strings.TrimSpace(phrase.Shorten(f.mask(subject), 120) + " " + address)
	about := "Called " + strings.TrimPrefix(server+" "+tool, " ")
	answer := phrase.Start(f.mask(output), 160) // it has the new ID
	if keepsSecrets().MatchString(about) {
		answer = ""
	}
	f.add(trail.Item{Entry: format.Entry{Kind: format.ActEntry, About: about, Text: detail, Output: answer}, Ref: id})
}

// isScratch reports whether a path outside the project is a temporary one.
func isScratch(slashed string) bool {
	temporary := []string{"/var/folders/", "/Temp/", "/scratchpad/", "mktemp", "$TMP", "$tmp"}
	return strings.HasPrefix(strings.TrimPrefix(slashed, "/private")+"/", "/tmp/") || shell.IsRooted(slashed) &&
		slices.ContainsFunc(temporary, func(part string) bool { return strings.Contains(slashed, part) })
}

// editedOutside records an edit outside the project, unless it is to a temporary file or to one that a host or
// bach keeps for itself.
func (f *Feed) editedOutside(id, path string) {
	slashed := strings.ReplaceAll(path, `\`, "/")
	own := []string{
		"/.claude/plans/", "/.claude/projects/", "/.gemini/tmp/", "/.copilot/session-state/",
		"/.cursor/plans/", "/.cursor/projects/", "/worktrees/", "/.bach/",
	}
	isOwn := slices.ContainsFunc(own, func(part string) bool { return strings.Contains(slashed, part) })
	if !isScratch(slashed) && !isOwn {
		e := format.Entry{Kind: format.ActEntry, About: "Edited outside the project", Text: path}
		f.add(trail.Item{Entry: e, Ref: id})
	}
}
