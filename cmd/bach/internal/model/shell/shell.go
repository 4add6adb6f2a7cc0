// Package shell says what a command line does, without running it.
package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on what is parsed. The parser's stack grows with a line's nesting.
const (
	maxLine   = 64 << 10
	maxShells = 4 // sh -c within sh -c
)

// A CommandLine is the simple commands of a command line, in order. One that cannot be
// parsed has none.
type CommandLine []Command

// A Command is one program with its arguments.
type Command struct {
	Text    string   // as typed, without redirections
	Words   []string // without quotes; a word with an expansion stays as typed
	Outputs []string // the files that its output goes to
	Emptied []string // those of Outputs that are not appended to
	Dir     string   // where the line's cd commands have led, or ""
	// Hidden means that the line can exit with 0 although this command fails.
	Hidden bool
	// Filters are the commands that its output is piped through.
	Filters      []Command
	isKnownCheck bool // its output has shown that
	Muted        bool // its errors or its output go to a file
}

// Parse reads a line as bash would.
func Parse(line string) CommandLine {
	p := &parser{source: line}
	p.script(false)
	return p.commands
}

// parsers are pooled, as each has its own buffers and a transcript has thousands of commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

type parser struct {
	source   string
	shells   int // how many sh -c commands it is nested in
	pipefail bool
	errexit  bool
	dir      string
	commands CommandLine
}

func (p *parser) script(hidden bool) {
	if len(p.source) > maxLine || p.shells > maxShells {
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(p.source), "")
	parsers.Put(parser)
	if err == nil {
		p.list(file.Stmts, hidden)
	}
}

// list takes statements that run one after the other: only the last one's exit code counts.
func (p *parser) list(statements []*syntax.Stmt, hidden bool) {
	for i, s := range statements {
		p.statement(s, hidden || i < len(statements)-1 && (!p.errexit || isChain(s)))
	}
}

// isChain reports whether s is joined with &&, of which set -e heeds only the last part.
func isChain(s *syntax.Stmt) bool {
	c, ok := s.Cmd.(*syntax.BinaryCmd)
	return ok && c.Op == syntax.AndStmt
}

func (p *parser) statement(s *syntax.Stmt, hidden bool) {
	if s == nil {
		return
	}
	hidden = hidden || s.Negated || s.Background
	if call, simple := s.Cmd.(*syntax.CallExpr); !simple || len(call.Args) == 0 {
		// The redirections of a loop or a block are those of a command that does nothing else.
		c := Command{Text: ":", Words: []string{":"}, Dir: p.dir, Hidden: hidden}
		if p.redirect(&c, s.Redirs); slices.ContainsFunc(c.Outputs, isFile) {
			p.commands = append(p.commands, c)
		}
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		p.inside(c)
		p.call(c, s.Redirs, hidden)
	case *syntax.BinaryCmd:
		p.binary(c, hidden)
	case *syntax.Subshell:
		outer := p.dir
		p.list(c.Stmts, hidden)
		p.dir = outer
	case *syntax.Block:
		p.list(c.Stmts, hidden)
	case *syntax.TimeClause:
		p.statement(c.Stmt, hidden)
	case nil, *syntax.FuncDecl: // defining it runs nothing
	default:
		p.inside(c)
	}
}

func (p *parser) binary(c *syntax.BinaryCmd, hidden bool) {
	const mostFilters = 8
	piped := c.Op == syntax.Pipe || c.Op == syntax.PipeAll
	first := len(p.commands)
	p.statement(c.X, hidden || c.Op == syntax.OrStmt || piped && !p.pipefail)
	second := len(p.commands)
	p.statement(c.Y, hidden)
	for i := first; piped && i < min(second, first+mostFilters) && second < len(p.commands); i++ {
		if len(p.commands[i].Filters) < mostFilters {
			p.commands[i].Filters = append(p.commands[i].Filters, p.commands[second])
		}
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
	c := Command{Hidden: hidden, Dir: p.dir}
	var typed []string
	for _, assignment := range call.Assigns {
		typed = append(typed, p.typed(assignment))
	}
	for _, word := range call.Args {
		typed, c.Words = append(typed, p.typed(word)), append(c.Words, p.unquoted(word))
	}
	c.Text = strings.Join(typed, " ")
	p.redirect(&c, redirections)
	p.trackShellState(c.Words)
	if len(c.Words) > 2 && among(" sh bash zsh ", program(c.Words[0])) && among(" -c -lc ", c.Words[1]) {
		inner := &parser{source: c.Words[2], shells: p.shells + 1, dir: p.dir}
		if inner.script(hidden); slices.ContainsFunc(c.Outputs, isFile) {
			c.Text, c.Words = ":", []string{":"}
			p.commands = append(p.commands, c)
		}
		p.commands = append(p.commands, inner.commands...)
		return
	}
	p.commands = append(p.commands, c)
}

// redirect notes the files that a command's output goes to.
func (p *parser) redirect(c *Command, redirections []*syntax.Redirect) {
	for _, r := range redirections {
		op, file := r.Op.String(), p.unquoted(r.Word)
		if !strings.Contains(op, ">") || op == ">&" && strings.Trim(file, "0123456789-") == "" {
			continue
		}
		c.Outputs, c.Muted = append(c.Outputs, file), true
		if !strings.Contains(op, ">>") && op != "<>" {
			c.Emptied = append(c.Emptied, file)
		}
	}
}

// trackShellState applies a command that changes the shell's options or directory.
func (p *parser) trackShellState(words []string) {
	const longestDir = 1000
	last := strings.ReplaceAll(words[len(words)-1], `\`, "/")
	switch {
	case len(words) == 1:
	case words[0] == "set":
		if slices.Contains(words, "pipefail") {
			p.pipefail = !slices.Contains(words, "+o")
		}
		if strings.Contains(words[1], "e") {
			p.errexit = words[1][0] == '-'
		}
	case !among(" cd pushd Set-Location ", words[0]) || len(p.dir) > longestDir:
	case IsRooted(last):
		p.dir = path.Clean(last)
	default:
		p.dir = path.Join(p.dir, last)
	}
}

// IsRooted reports whether a directory, written with slashes, is independent of the working directory.
func IsRooted(dir string) bool {
	return strings.IndexAny(dir, "/~$") == 0 || strings.Index(dir, ":/") == 1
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
