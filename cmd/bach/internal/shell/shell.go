// Package shell says what a command line does, without running it.
package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on what is parsed. The parser's stack grows with a line's nesting.
const (
	maxLine   = 64 << 10
	maxShells = 4 // sh -c within sh -c
)

// A Line is the simple commands of a command line, in order. One that cannot be
// parsed has none.
type Line []Command

// A Command is one program with its arguments.
type Command struct {
	Text    string   // as typed, without redirections
	Words   []string // without quotes; a word with an expansion stays as typed
	Outputs []string // the files that its output goes to
	// Hidden means that the line can exit with 0 although this command fails.
	Hidden bool
}

// Parse reads a line as bash would.
func Parse(line string) Line {
	p := &parser{source: line}
	p.script(false)
	return p.commands
}

type parser struct {
	source   string
	shells   int // that it is nested in
	pipefail bool
	commands Line
}

func (p *parser) script(hidden bool) {
	if len(p.source) > maxLine || p.shells > maxShells {
		return
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(p.source), ""); err == nil {
		p.list(file.Stmts, hidden)
	}
}

// list takes statements that run one after the other: only the last one's exit code counts.
func (p *parser) list(statements []*syntax.Stmt, hidden bool) {
	for i, s := range statements {
		p.statement(s, hidden || i < len(statements)-1)
	}
}

func (p *parser) statement(s *syntax.Stmt, hidden bool) {
	if s == nil || s.Cmd == nil {
		return
	}
	hidden = hidden || s.Negated || s.Background
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		p.inside(c)
		p.call(c, s.Redirs, hidden)
	case *syntax.BinaryCmd:
		passesOn := c.Op == syntax.AndStmt || c.Op != syntax.OrStmt && p.pipefail
		p.statement(c.X, hidden || !passesOn)
		p.statement(c.Y, hidden)
	case *syntax.Subshell:
		p.list(c.Stmts, hidden)
	case *syntax.Block:
		p.list(c.Stmts, hidden)
	case *syntax.TimeClause:
		p.statement(c.Stmt, hidden)
	case *syntax.FuncDecl: // defining it runs nothing
	default:
		p.inside(c)
	}
}

// inside takes the statements in a condition, a loop or a substitution, whose exit
// codes say nothing sure about the line's.
func (p *parser) inside(node syntax.Node) {
	syntax.Walk(node, func(child syntax.Node) bool {
		s, isStatement := child.(*syntax.Stmt)
		if isStatement {
			p.statement(s, true)
		}
		return !isStatement
	})
}

func (p *parser) call(call *syntax.CallExpr, redirections []*syntax.Redirect, hidden bool) {
	if len(call.Args) == 0 {
		return
	}
	c := Command{Hidden: hidden}
	var typed []string
	for _, assignment := range call.Assigns {
		typed = append(typed, p.typed(assignment))
	}
	for _, word := range call.Args {
		typed, c.Words = append(typed, p.typed(word)), append(c.Words, p.unquoted(word))
	}
	c.Text = strings.Join(typed, " ")
	for _, r := range redirections {
		if r.Op == syntax.RdrOut || r.Op == syntax.AppOut {
			c.Outputs = append(c.Outputs, p.unquoted(r.Word))
		}
	}
	if c.Words[0] == "set" && slices.Contains(c.Words, "pipefail") {
		p.pipefail = !slices.Contains(c.Words, "+o")
	}
	if len(c.Words) > 2 && among(" sh bash zsh ", program(c.Words[0])) && among(" -c -lc ", c.Words[1]) {
		inner := &parser{source: c.Words[2], shells: p.shells + 1}
		inner.script(hidden)
		p.commands = append(p.commands, inner.commands...)
		return
	}
	p.commands = append(p.commands, c)
}

func (p *parser) typed(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(p.source))
	return p.source[min(int(node.Pos().Offset()), end):end]
}

var escapesInQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")

// unquoted leaves a backslash outside quotes, where it is most often of a Windows path.
func (p *parser) unquoted(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				text.WriteString(escapesInQuotes.Replace(p.typed(inner)))
			}
		default:
			text.WriteString(p.typed(part))
		}
	}
	return text.String()
}

// program returns the name of the program that a word calls.
func program(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	if among(" .exe .bat .cmd ", path.Ext(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// among reports whether a list, with a space around each of its words, has word.
func among(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

// Dir returns the directory that the line first changes to, or "".
func (line Line) Dir() string {
	for _, c := range line {
		if len(c.Words) > 1 && c.Words[0] == "cd" {
			return path.Clean(c.Words[len(c.Words)-1])
		}
	}
	return ""
}

// Gist returns a short line that has the same directory and checks, and writes if this one does.
func (line Line) Gist() string {
	const longest = 300
	var kept []string
	dir, writes := false, false
	for _, c := range line {
		first := c.Words[0] == "cd" && !dir || c.writes() && !writes
		dir, writes = dir || c.Words[0] == "cd", writes || c.writes()
		text := c.Text
		for _, file := range c.Outputs {
			text += " >" + strconv.Quote(file)
		}
		if (first || c.isCheck()) && len(text) <= longest {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept[:min(len(kept), 8)], "\n")
}
