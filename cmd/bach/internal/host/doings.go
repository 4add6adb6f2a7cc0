package host

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// In says in which directory the next command began, where the call itself names one.
func (f *Feed) In(dir string) { f.runDir = cmp.Or(dir, f.runDir) }

// takeDir returns that directory from the project's root: "" for the root, and as it is if it is outside.
func (f *Feed) takeDir() string {
	dir := cmp.Or(f.runDir, f.cwd, f.dir)
	f.runDir = ""
	const probe = "x"
	inside, ok := f.locate(path.Join(filepath.ToSlash(dir), probe))
	if !ok {
		return dir
	}
	return strings.TrimSuffix(strings.TrimSuffix(inside, probe), "/")
}

// Background records a command that is left to run. Ran records its result, if one comes.
func (f *Feed) Background(id, command string) {
	e := Running(command)
	e.Background, e.Dir = true, f.takeDir()
	if command != "" {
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

// Picture records that the user gave one, and its path if it has any.
func (f *Feed) Picture(path string) { f.Note(format.Entry{Kind: format.PictureEntry, Text: path}) }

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

// editedOutside passes over the files that hosts and agents keep for themselves.
func (f *Feed) editedOutside(id, path string) {
	slashed := strings.ReplaceAll(path, `\`, "/")
	scratch := []string{"/.claude/plans/", "/.claude/projects/", "/.gemini/tmp/", "/.copilot/session-state/", "/worktrees/", "/.bach/", "/var/folders/", "/Temp/", "/scratchpad/"}
	if !strings.HasPrefix(strings.TrimPrefix(slashed, "/private"), "/tmp/") && !slices.ContainsFunc(scratch, func(part string) bool { return strings.Contains(slashed, part) }) {
		f.add(trail.Item{Entry: format.Entry{Kind: format.ActEntry, About: "Edited outside the project", Text: path}, Ref: id})
	}
}
