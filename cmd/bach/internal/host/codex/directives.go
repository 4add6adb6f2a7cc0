package codex

import (
	"strconv"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

var (
	directive = phrase.Pattern(`^::([a-z][a-z-]*)\{(.*)\}\s*$`)
	attribute = phrase.Pattern(`(\w+)=("(?:[^"\\]|\\.)*"|\S+)`)
)

// withoutDirectives takes out of a reply the lines that tell Codex's app what to show.
// A comment on code is the agent's own finding, and stays as plain words.
func withoutDirectives(reply string) string {
	if !strings.Contains(reply, "::") {
		return reply
	}
	var kept strings.Builder
	fenced := false
	for line := range strings.Lines(reply) {
		fenced = fenced != strings.HasPrefix(line, "```")
		switch match := directive().FindStringSubmatch(line); {
		case match == nil || fenced:
			kept.WriteString(line)
		case match[1] == "code-comment":
			kept.WriteString(codeComment(match[2]) + "\n")
		}
	}
	return kept.String()
}

func codeComment(attributes string) string {
	values := map[string]string{}
	for _, match := range attribute().FindAllStringSubmatch(attributes, -1) {
		value, err := strconv.Unquote(match[2])
		if err != nil {
			value = strings.Trim(match[2], `"`)
		}
		values[match[1]] = value
	}
	title := values["title"]
	if file := values["file"]; file != "" {
		title += " (" + strings.TrimSuffix(file+":"+values["start"], ":") + ")"
	}
	return title + ": " + values["body"]
}
