package opencode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

// user records a user-role message: a prompt with its pictures, or a background subagent's report.
func user(f *host.Feed, parts gjson.Result, m host.Mark) {
	text, skill := typed(written(parts))
	f.Prompt(text, m)
	if body, _, found := strings.Cut(written(parts), "\nBase directory for this skill: "); found && skill != "" {
		f.Instruction(body)
	}
	f.Skill(skill)
	for _, part := range parts.Array() {
		switch {
		case part.Get("type").Str == "file" && strings.HasPrefix(part.Get("mime").Str, "image/"):
			path := cmp.Or(part.Get("source.path").Str, part.Get("filename").Str)
			if path == "clipboard" {
				path = ""
			}
			f.Picture(path)
		case part.Get("synthetic").Bool() && strings.HasPrefix(part.Get("text").Str, "<task id="):
			notice := part.Get("text").Str
			_, job, _ := strings.Cut(host.Between(notice, "summary"), ": ")
			f.Report("", job, report(notice))
		}
	}
}

// written leaves out the parts that OpenCode adds to a prompt, such as the files that it mentions.
func written(parts gjson.Result) string {
	var texts []string
	for _, part := range parts.Array() {
		switch kind := part.Get("type").Str; {
		case kind == "text" && !part.Get("synthetic").Bool() && !part.Get("ignored").Bool():
			texts = append(texts, part.Get("text").Str)
		case kind == "subtask":
			texts = append(texts, part.Get("prompt").Str)
		}
	}
	return strings.Join(texts, "\n")
}

// typed puts the command back in place of the text of a skill or of /init. The
// user's own commands leave no mark to know them by.
func typed(text string) (prompt, skill string) {
	if strings.HasPrefix(text, "Create or update `AGENTS.md` for this repository.") {
		if _, rest, found := strings.Cut(text, "User-provided focus or constraints (honor these):"); found {
			args, _, _ := strings.Cut(rest, "\n## How to investigate")
			return "/init " + strings.TrimSpace(args), ""
		}
	}
	_, rest, _ := strings.Cut(text, "\nBase directory for this skill: ")
	dir, rest, found := strings.Cut(rest, "\nRelative paths in this skill")
	if !found {
		return text, ""
	}
	_, args, _ := strings.Cut(rest, "\n")
	skill = dir[strings.LastIndexAny(dir, `/\`)+1:]
	return "/" + skill + " " + strings.TrimSpace(args), skill
}
