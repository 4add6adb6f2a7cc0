package secret

import (
	"slices"
	"strings"
	"unicode"
)

// An assignment is how a value was given to a name.
type assignment struct {
	strength strength
	bare     bool // as a shell or a URL has it: NAME=VALUE or --name VALUE
	option   bool // the latter, which prose has too
	loose    bool // only a word, a space or markup joins them
	envStyle bool // the name is an environment variable or an option
	quoted   bool
	literal  bool // in single quotes, where $ means nothing
}

// assigned returns the secret that is assigned to a name which ends at the offset end.
func assigned(text, name string, end int) (span, bool) {
	a, rest, ok := introduce(name, text[end:])
	if !ok {
		return span{}, false
	}
	if a.bare && end > len(name) && hasAnyPrefix(rest, `"`, "'") && rest[0] == text[end-len(name)-1] {
		return span{}, false // the quote closes, as in grep "password="
	}
	value := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(rest, `\`), `b"`), "*`\"'“")
	from := len(text) - len(value)
	value = a.cut(value, text[from-1])
	return span{from, from + len(value)}, a.isSecret(value)
}

// introduce reads what stands between a name and its value.
func introduce(name, after string) (a assignment, rest string, ok bool) {
	flag := strings.HasPrefix(name, "--")
	rest = strings.TrimLeft(after, "*`\"'\\] \t")
	inside, closed, found := strings.Cut(rest[:min(len(rest), 24)], ")")
	if found && strings.HasPrefix(inside, "(") && strings.HasPrefix(closed, ":") {
		rest = rest[len(inside)+1:] // Password (staging):
	}
	if place, ok := strings.CutPrefix(rest, "for "); ok { // the password for staging is
		if at := strings.Index(place[:min(len(place), 32)], " is "); at > 0 {
			rest = place[at+1:]
		}
	}
	for _, typed := range [...]string{": str =", ": string ="} {
		if strings.HasPrefix(rest, typed) {
			rest = rest[len(typed)-1:]
		}
	}
	a.envStyle = flag || name == strings.ToUpper(name)
	sign := slices.IndexFunc(signs[:], func(sign string) bool { return strings.HasPrefix(rest, sign) })
	switch {
	case hasAnyPrefix(rest, "==", "::"),
		len(after) > 1 && after[0] == ':' && isDigit(after[1]) && !a.envStyle && isLineAndColumn(after):
		return a, "", false
	case sign >= 0:
		a.bare = strings.HasPrefix(after, "=") && !strings.HasPrefix(rest, "= ") || strings.HasPrefix(after, ":-")
		rest = rest[len(signs[sign]):]
		if !a.bare {
			rest = strings.TrimLeft(strings.TrimLeft(rest, "*_"), " \t\u3000\u00a0")
		}
		a.loose = isLetter(signs[sign][0]) || signs[sign] == "|" || signs[sign] == ">"
		if below, alone := lineBelow(skipBlockScalar(rest)); alone && !a.bare {
			a.loose, rest = true, below
		}
	case flag && strings.HasPrefix(after, " "):
		a.bare, a.option, rest = true, true, strings.TrimLeft(after, " ")
	case strings.HasPrefix(after, " '"): // as SQL has it
		rest = after[1:]
	case strings.HasPrefix(after, " "), strings.HasPrefix(after, "', '"):
		a.loose, rest = true, strings.TrimLeft(after, "', ")
	default:
		return a, "", false
	}
	a.strength = strengthOf(name)
	return a, rest, a.strength > ordinary
}

// skipBlockScalar skips the sign with which YAML says that the value is on the next line.
func skipBlockScalar(text string) string {
	if hasAnyPrefix(text, "|", ">") {
		if rest := strings.TrimPrefix(text[1:], "-"); hasAnyPrefix(rest, "\n", "\r\n") {
			return rest
		}
	}
	return text
}

// lineBelow skips the end of a line, and any opening of a code block. It reports
// whether it did, and a single word stands on the line that it reached.
func lineBelow(text string) (below string, alone bool) {
	below = strings.TrimLeft(text, "\r\n \t")
	if len(below) == len(text) {
		return "", false
	}
	if strings.HasPrefix(below, "```") {
		_, below, _ = strings.Cut(below, "\n")
	}
	line, _, _ := strings.Cut(below[:min(len(below), 4096)], "\n")
	return below, len(strings.Fields(line)) == 1
}

// isLineAndColumn reports a line and column after a file's name.
func isLineAndColumn(after string) bool {
	place, _, _ := strings.Cut(after[:min(len(after), 32)], " ")
	return strings.Trim(place, "0123456789:") == ""
}

// cut returns the value that text starts with, given the byte before it.
func (a *assignment) cut(text string, before byte) string {
	line, _, _ := strings.Cut(text[:min(len(text), 4096)], "\n")
	if closing := strings.IndexByte(line, before); closing >= 0 && strings.IndexByte("\"'`", before) >= 0 &&
		(a.strength == password || !strings.ContainsAny(line[:closing], " \t")) {
		a.quoted, a.literal = true, before == '\''
		return strings.TrimSuffix(line[:closing], `\`)
	}
	for i, r := range line {
		// In Vq7m,Lx29 a comma is part of the secret; in a=1,b=2 it is not.
		inner := false
		if r == ',' || r == ';' {
			word, _, _ := strings.Cut(line[i+1:], " ")
			inner = len(word) > 3 && isWord(word[0]) && !strings.ContainsAny(word, `=:"'(`) && hasDigit(word)
		}
		if unicode.IsSpace(r) || !inner && strings.ContainsRune("\"'`,;，。”", r) ||
			r == '&' && a.strength != password || before == '>' && r == '<' {
			line = line[:i]
			break
		}
	}
	return strings.TrimRight(strings.TrimSuffix(line, `\`), ".*)}")
}

var signs = [...]string{":=", ":-", "=>", "=", ":", "：", "＝", "is:", "is ", "ist ", "lautet ", "es ", "|", ">"}
