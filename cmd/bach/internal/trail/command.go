package trail

import (
	"path"
	"slices"
	"strings"
)

// A step is one simple command of a command line, and the operator after it.
type step struct{ text, then string }

// steps splits a command line at the operators that are outside quotes. What
// follows a here-document's marker is text, up to the marker's line.
func steps(line string) (all []step) {
	var quote byte
	var marker string
	from := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != '\'' && strings.HasPrefix(line[i:], "<<"):
			word := strings.TrimLeft(line[i:], `<-'" `)
			marker = word[:len(word)-len(strings.TrimLeftFunc(word, func(r rune) bool { return r == '_' || r >= '0' && r <= '9' || r >= 'A' && r <= 'z' }))]
		case c == '\n' && marker != "":
			if quote == 0 {
				all = append(all, step{line[from:i], ";"})
			}
			end := strings.Index(line[i:], "\n"+marker)
			if end < 0 {
				return all
			}
			if i, marker = i+end+len(marker), ""; quote == 0 {
				from = i + 1
			}
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == ';' || c == '\n' || c == '|' || c == '&' && !redirects(line, i):
			operator := strings.Replace(line[i:i+1], "\n", ";", 1)
			if i+1 < len(line) && line[i+1] == c && c != '\n' {
				operator = line[i : i+2]
			}
			all = append(all, step{line[from:i], operator})
			i += len(operator) - 1
			from = i + 1
		}
	}
	all = append(all, step{line[min(from, len(line)):], ""})
	return slices.DeleteFunc(all, func(s step) bool { return strings.TrimSpace(s.text) == "" })
}

// redirects reports whether the & at i is that of 2>&1 or &>.
func redirects(line string, i int) bool {
	return strings.HasSuffix(line[:i], ">") || strings.HasPrefix(line[i:], "&>")
}

// script is steps, with those of a line that it gives to a shell.
func script(line string) (all []step) {
	for _, s := range steps(line) {
		words := strings.SplitN(strings.TrimSpace(s.text), " ", 3)
		if len(words) < 3 || !among(" sh bash zsh ", path.Base(words[0])) || words[1] != "-c" && words[1] != "-lc" {
			all = append(all, s)
		} else if inner := steps(strings.Trim(words[2], `"'`)); len(inner) > 0 {
			inner[len(inner)-1].then = s.then
			all = append(all, inner...)
		}
	}
	return all
}

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// Dir returns the directory that a command line starts by changing to, or "".
func Dir(line string) string {
	for _, s := range script(line) {
		if dir, ok := strings.CutPrefix(strings.TrimLeft(s.text, " ("), "cd "); ok {
			return path.Clean(strings.Trim(dir, ` "'`))
		}
	}
	return ""
}

// Writes reports whether a command line plainly changes a project's files.
func Writes(line string) bool {
	return slices.ContainsFunc(script(line), func(s step) bool {
		words := strings.Fields(s.text)
		has := func(list string) bool {
			return slices.ContainsFunc(words[1:], func(word string) bool { return among(list, word) })
		}
		own := func(word string) bool { return !strings.HasPrefix(word, "/tmp") && !strings.HasPrefix(word, "/dev/") }
		switch program := path.Base(words[0]); {
		case program == "sed", program == "perl":
			return containsAny(s.text, " -i", " -pi")
		case program == "git":
			return len(words) > 1 && among(" am apply cherry-pick merge mv pull rebase restore revert rm ", words[1])
		case among(" cp mv patch ", program):
			return own(words[len(words)-1])
		case among(" cat echo printf ", program):
			to := slices.IndexFunc(words, func(word string) bool { return word == ">" || word == ">>" })
			return to > 0 && to+1 < len(words) && own(words[to+1])
		case among(" bun cargo go npm pnpm poetry uv yarn ", program) && len(words) > 1 && among(" add get remove uninstall update upgrade ", words[1]):
			return true
		}
		return has(" --write --fix ")
	})
}
