package pi

import "strings"

// typed undoes what pi puts in a prompt: a skill's text, the files named with @
// on its command line, and notes on images. A template leaves no mark to undo.
func typed(text string) (prompt, skill string) {
	if rest, ok := strings.CutPrefix(text, `<skill name="`); ok {
		name, rest, _ := strings.Cut(rest, `" location="`)
		if _, args, closed := strings.Cut(rest, "\n</skill>"); closed {
			text, skill = "/skill:"+name+" "+strings.TrimSpace(args), name
		}
	}
	var files strings.Builder
	for strings.HasPrefix(text, `<file name="`) {
		name, rest, _ := strings.Cut(strings.TrimPrefix(text, `<file name="`), `">`)
		_, after, closed := strings.Cut(rest, "</file>\n")
		if !closed {
			break
		}
		files.WriteString("@" + name + " ")
		text = after
	}
	at := strings.LastIndex(text, "\n\n")
	if at >= 0 && strings.HasPrefix(text[at:], "\n\n[Image") && strings.HasSuffix(text, "]") {
		text = text[:at]
	}
	return files.String() + text, skill
}
