package copilot

import (
	"slices"
	"strings"
)

// A token is a piece of SQL: a literal's value, or else a word in lower case or an operator.
type token struct {
	text    string
	literal bool
	quoted  bool // in double quotes, which SQLite takes for a literal if it names no column
}

// A clause is a run of tokens.
type clause []token

func lex(sql string) (c clause) {
	for sql != "" {
		switch first := sql[0]; {
		case first <= ' ':
			sql = sql[1:]
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		case first == '\'' || first == '"':
			var text string
			text, sql = unquote(sql)
			c = append(c, token{text, first == '\'', first == '"'})
		case first == '`' || first == '[' || first == ']':
			sql = sql[1:]
		default:
			n := len(sql) - len(strings.TrimLeftFunc(sql, inWord))
			n = max(n, len(sql)-len(strings.TrimLeft(sql, "<>=!")), 1)
			c, sql = append(c, token{text: strings.ToLower(sql[:n]), literal: '0' <= first && first <= '9'}), sql[n:]
		}
	}
	return c
}

func inWord(r rune) bool {
	return r == '_' || r == '.' || r >= 0x80 || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

// unquote reads the quoted text that sql starts with. A doubled quote stands for one.
func unquote(sql string) (text, rest string) {
	var all strings.Builder
	for quote := sql[:1]; ; all.WriteString(quote) {
		text, sql, _ = strings.Cut(sql[1:], quote)
		all.WriteString(text)
		if !strings.HasPrefix(sql, quote) {
			return all.String(), sql
		}
	}
}

func (t token) is(word string) bool { return !t.literal && !t.quoted && t.text == word }

// name returns the table or column that t names, without what qualifies it.
func (t token) name() string {
	if t.literal {
		return ""
	}
	return strings.ToLower(t.text[strings.LastIndexByte(t.text, '.')+1:])
}

// cut divides c at the first of a word that is not in brackets or a CASE.
func (c clause) cut(word string) (before, after clause, found bool) {
	depth := 0
	for i, t := range c {
		switch {
		case depth == 0 && t.is(word):
			return c[:i], c[i+1:], true
		case t.is("(") || t.is("case"):
			depth++
		case t.is(")") || t.is("end"):
			depth = max(depth-1, 0) // END also closes a transaction
		}
	}
	return c, nil, false
}

// split divides c at each such word, and leaves out empty parts.
func (c clause) split(word string) (parts []clause) {
	for len(c) > 0 {
		var part clause
		part, c, _ = c.cut(word)
		if len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// starts reports whether c begins with these words.
func (c clause) starts(words ...string) bool {
	return len(c) >= len(words) && slices.EqualFunc(c[:len(words)], words, token.is)
}

// inside returns what is in the brackets that c consists of.
func (c clause) inside() (clause, bool) {
	if !c.starts("(") {
		return nil, false
	}
	inner, rest, closed := c[1:].cut(")")
	return inner, closed && len(rest) == 0
}

// value returns the literal that c consists of. NULL is an empty one.
func (c clause) value() (string, bool) {
	if len(c) == 1 && (c[0].literal || c[0].quoted) {
		return c[0].text, true
	}
	return "", len(c) == 1 && c[0].is("null")
}

// values returns the literals of a list in brackets.
func (c clause) values() (all []string, ok bool) {
	inner, ok := c.inside()
	for _, part := range inner.split(",") {
		value, literal := part.value()
		all, ok = append(all, value), ok && literal
	}
	return all, ok
}
