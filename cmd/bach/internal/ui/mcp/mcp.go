// Package mcp serves a few of the command line's use cases as tools of the Model Context
// Protocol, to agents that have no hooks.
//
// Each call finds its project afresh, and no lock outlasts it. No tool deletes
// anything or changes a project's files.
package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
)

// Some clients show the model only the first 250 characters.
const instructions = "Call resume before you start, to learn where earlier sessions left this project. " +
	"Call save after each step and before you stop, so that another agent can carry on. " +
	"Use note for findings and decisions, task for what is still to do, search for what was said before, " +
	"and trail for the steps of a session."

// A server answers one client.
type server struct {
	self, client program
	tools        []tool
	dir          string // for a call that names none
	options      project.Options
	// visits has this connection's work in each project, by its root.
	visits map[string]*visit
}

// A visit is what the chats on this connection have done in one project.
type visit struct {
	told     []string          // the pieces that resume has described, or save has answered with
	sessions map[string]string // by piece, the session that its saves are recorded as
}

// Serve answers the client on standard input and output until it closes the input.
func Serve(dir, version string, options project.Options) error {
	options.Getenv = func(string) string { return "" } // the server may outlive the session that its variables name
	s := &server{self: program{"bach", version}, dir: dir, options: options, visits: map[string]*visit{}}
	s.addTools()
	return s.serve(os.Stdin, os.Stdout)
}

// dirArg is the argument of every tool.
type dirArg struct {
	Dir text `json:"dir,omitempty" help:"The project's directory, as an absolute path. By default the one that the server was started in."`
}

func (w dirArg) directory() string { return string(w.Dir) }

// add serves a use case.
func add[Args interface{ directory() string }](s *server, t tool, use func(*project.Project, Args) (string, error)) {
	t.Input = schemaOf[Args]()
	t.call = func(arguments jsontext.Value) (string, error) { return call(s, arguments, use) }
	s.tools = append(s.tools, t)
}

// call returns an answer that names the project first, and ends with any warnings.
func call[Args interface{ directory() string }](
	s *server, arguments jsontext.Value, use func(*project.Project, Args) (string, error),
) (answer string, err error) {
	var args Args
	if len(arguments) > 0 {
		if err := json.Unmarshal(arguments, &args, lenient); err != nil {
			return "", argumentError(err)
		}
	}
	var warnings notices
	p, err := s.project(args.directory(), &warnings)
	if err != nil {
		return "", err
	}
	p.Host = hostOf(s.client)
	err = parallel.Guard(func() (err error) {
		hook.FinishPending(p)
		answer, err = use(p, args)
		return cmp.Or(err, p.Disk().Err())
	})
	heading := "Project: " + phrase.Safe(p.Root) + "\n"
	if err != nil {
		return "", errors.New(heading + phrase.Safe(err.Error()))
	}
	return heading + answer + warnings.String(), nil
}

// notices collects warnings, which may come from several goroutines.
type notices struct {
	mu sync.Mutex
	strings.Builder
}

func (n *notices) add(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.WriteString("Warning: " + phrase.Safe(text) + "\n")
}

// project returns the project that a call is about. A server is set up once for all projects, so it refuses
// the same ones as global hooks do.
func (s *server) project(dir string, warnings *notices) (*project.Project, error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir)+"/", "~/"); ok {
		dir = filepath.Join(host.Home(), rest)
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.dir, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("dir %q is not a directory", dir)
	}
	options := s.options
	options.Warn, options.Notice, options.Progress, options.Own = warnings.add, nil, nil, true
	p, err := project.Find(dir, options)
	switch {
	case err != nil:
		return nil, err
	case project.IsUserHome(p.Root), filepath.Dir(p.Root) == p.Root:
		return nil, fmt.Errorf("%q is not a project; call again with the project's directory as dir", p.Root)
	case capture.IsSwitchedOff():
		return nil, errors.New("bach is switched off by BACH_OFF")
	case !p.Enabled():
		return nil, p.CheckEnabled()
	case p.CameWithClone():
		return nil, fmt.Errorf("the .bach in %q came with a clone, and is not used until the user runs bach init there",
			p.Root)
	}
	return p, nil
}

func (s *server) visit(p *project.Project) *visit {
	if s.visits[p.Root] == nil {
		s.visits[p.Root] = &visit{sessions: map[string]string{}}
	}
	return s.visits[p.Root]
}

// hostOf returns the host that a client's name starts with, or "".
func hostOf(client program) string {
	words := strings.FieldsFunc(strings.ToLower(client.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || words[0] == "claude" && !slices.Contains(words, "code") ||
		!slices.Contains(hosts.Names(), words[0]) {
		return ""
	}
	return words[0]
}
