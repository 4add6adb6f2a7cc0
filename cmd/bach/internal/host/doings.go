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

// In says in which directory the next command began, where the call itself names one.
func (f *Feed) In(dir string) { f.runDir = cmp.Or(dir, f.runDir) }

// takeDir returns where cd leads from that directory: "" for the project's root, a
// path from there, or a whole path if it is outside.
func (f *Feed) takeDir(cd string) string {
	dir := strings.ReplaceAll(cmp.Or(f.runDir, f.cwd, f.dir), `\`, "/")
	f.runDir = ""
	switch {
	case strings.IndexAny(cd, "~$") == 0:
		return cd
	case shell.IsRooted(cd):
		dir = cd
	case cd != "":
		dir = path.Join(dir, cd)
	}
	const probe = "x"
	inside, ok := f.locate(path.Join(dir, probe))
	if !ok {
		return dir
	}
	return strings.TrimSuffix(strings.TrimSuffix(inside, probe), "/")
}

// Background records a command that is left to run. Ran records its result, if one comes.
func (f *Feed) Background(id, command string) {
	e := Running(command)
	e.Background, e.Dir = true, f.takeDir(shell.Parse(command).Dir())
	if command != "" {
		f.add(trail.Item{Entry: e, Ref: id})
	}
}

// Called records a command whose result the host does not tell.
func (f *Feed) Called(id, command, remark string) {
	if strings.TrimSpace(command) != "" {
		e := format.Entry{Kind: format.CommandEntry, Text: command, Outcome: format.Unknown, Dir: f.takeDir(shell.Parse(command).Dir())}
		e.Output = phrase.Shorten(f.clean(remark), 200)
		f.add(trail.Item{Entry: e, Ref: id})
	}
}

// Delegating is what a subagent shows as until it has reported.
func Delegating(job string) format.Entry {
	return format.Entry{Kind: format.ReportEntry, About: cmp.Or(job, "a job"), Outcome: format.Unfinished}
}

// Report records what a subagent came back with. job is as it was given to Delegating.
func (f *Feed) Report(id, job, report string) {
	f.add(trail.Item{Entry: format.Entry{Kind: format.ReportEntry, About: cmp.Or(job, "a job"), Text: report}, Ref: id})
}

// Picture records that the user gave one, and its path if it has any. One that came
// without words is a prompt all the same.
func (f *Feed) Picture(path string) {
	part := []format.EntryKind{format.PromptEntry, format.PictureEntry, format.SkillEntry, format.PlanEntry}
	if n := len(f.Items); n == 0 || !slices.Contains(part, f.Items[n-1].Kind) {
		f.Prompt(phrase.OnlyPicture, Mark{})
	}
	f.Note(format.Entry{Kind: format.PictureEntry, Text: path})
}

// Skill records that the agent has begun to follow one.
func (f *Feed) Skill(name string) {
	if name != "" {
		f.Note(format.Entry{Kind: format.SkillEntry, Text: name})
	}
}

// External records a successful call of an MCP server's tool, if its name says that it changes something.
func (f *Feed) External(id, server, tool string, input gjson.Result, output string) {
	const verbs = " add append archive assign close comment create delete deploy edit insert invite merge move post publish push put remove rename reply save send set submit transition update upload upsert write "
	var words []string
	for from, i := 0, 1; i <= len(tool); i++ {
		if i == len(tool) || !unicode.IsLower(rune(tool[i])) {
			words, from = append(words, strings.ToLower(strings.Trim(tool[from:i], "_-. "))), i
		}
	}
	reads := slices.ContainsFunc(words, func(word string) bool {
		return word == "get" || word == "list" || word == "search" || word == "read" || word == "browser"
	})
	if reads || server == "bach" || !slices.ContainsFunc(words, func(word string) bool { return word != "" && strings.Contains(verbs, " "+word+" ") }) {
		return
	}
	subject := cmp.Or(input.Get("title").Str, input.Get("name").Str, input.Get("summary").Str, input.Get("path").Str, input.Get("id").String())
	detail := strings.TrimSpace(phrase.Shorten(f.clean(subject), 120) + " " + trail.Address(f.clean(output[:min(len(output), 4096)])))
	f.add(trail.Item{Entry: format.Entry{Kind: format.ActEntry, About: "Called " + strings.TrimPrefix(server+" "+tool, " "), Text: detail}, Ref: id})
}

// isScratch reports whether a path outside the project is a temporary one.
func isScratch(slashed string) bool {
	return strings.HasPrefix(strings.TrimPrefix(slashed, "/private")+"/", "/tmp/") || shell.IsRooted(slashed) &&
		slices.ContainsFunc([]string{"/var/folders/", "/Temp/", "/scratchpad/", "mktemp", "$TMP", "$tmp"}, func(part string) bool { return strings.Contains(slashed, part) })
}

// editedOutside passes over the files that hosts and agents keep for themselves.
func (f *Feed) editedOutside(id, path string) {
	slashed := strings.ReplaceAll(path, `\`, "/")
	own := []string{"/.claude/plans/", "/.claude/projects/", "/.gemini/tmp/", "/.copilot/session-state/", "/.cursor/plans/", "/.cursor/projects/", "/worktrees/", "/.bach/"}
	if !isScratch(slashed) && !slices.ContainsFunc(own, func(part string) bool { return strings.Contains(slashed, part) }) {
		f.add(trail.Item{Entry: format.Entry{Kind: format.ActEntry, About: "Edited outside the project", Text: path}, Ref: id})
	}
}
