// Package mcp serves a few of the command line's use cases as tools of the Model Context
// Protocol, to agents that have no hooks.
//
// Each call finds its project afresh, and no lock outlasts it. No tool deletes
// anything or changes a project's files.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
)

// Some clients show the model only the first 250 characters.
const instructions = "Call resume before you start, to learn where earlier sessions left this project. " +
	"Call save after each step and before you stop, so that another agent can carry on. " +
	"Use note for findings and decisions, task for what is still to do, and search for what was said before."

// A server answers one client.
type server struct {
	dir     string // for a call that names none
	options project.Options
	// visits has this connection's work in each project, by its root.
	visits map[string]*visit
}

// A visit lasts from one call of resume to the next.
type visit struct {
	piece   string // the piece that resume described
	session string // the session that its saves are recorded as; made by the first
}

// Serve answers the client on standard input and output until it closes the input.
func Serve(dir, version string, options project.Options) error {
	s := &server{dir: dir, options: options, visits: map[string]*visit{}}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "bach", Version: version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: new(sdk.ToolCapabilities)},
	})
	s.addTools(protocol)
	if err := protocol.Run(context.Background(), serialTransport{new(sdk.StdioTransport)}); err != nil {
		return fmt.Errorf("read the client's JSON-RPC: %w", err)
	}
	return nil
}

// dirArg is the argument of every tool.
type dirArg struct {
	Dir string `json:"dir,omitempty" jsonschema:"The project's directory, as an absolute path. By default the one that the server was started in."`
}

func (w dirArg) directory() string { return w.Dir }

// add serves a use case. The answer names the project first, and ends with any warnings.
func add[Args interface{ directory() string }](
	s *server, protocol *sdk.Server, tool *sdk.Tool, use func(*project.Project, Args) (string, error),
) {
	tool.Annotations = cmp.Or(tool.Annotations, new(sdk.ToolAnnotations))
	tool.Annotations.DestructiveHint, tool.Annotations.OpenWorldHint = new(false), new(false)
	handle := func(_ context.Context, req *sdk.CallToolRequest, args Args) (*sdk.CallToolResult, any, error) {
		var warnings notices
		p, err := s.project(args.directory(), &warnings)
		if err != nil {
			return nil, nil, err
		}
		p.Host = hostOf(req.ClientInfo())
		var text string
		err = parallel.Guard(func() (err error) {
			hook.FinishPending(p)
			text, err = use(p, args)
			return cmp.Or(err, p.Disk().Err())
		})
		heading := "Project: " + phrase.Safe(p.Root) + "\n"
		if err != nil {
			return nil, nil, errors.New(heading + phrase.Safe(err.Error()))
		}
		content := []sdk.Content{&sdk.TextContent{Text: heading + text + warnings.String()}}
		return &sdk.CallToolResult{Content: content}, nil, nil
	}
	sdk.AddTool(protocol, tool, handle)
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
		s.visits[p.Root] = new(visit)
	}
	return s.visits[p.Root]
}

// hostOf returns the host that a client's name starts with, or "". Claude Code names its
// session in a variable, and its name would fit Claude Desktop too.
func hostOf(client *sdk.Implementation) string {
	if client == nil {
		return ""
	}
	words := strings.FieldsFunc(strings.ToLower(client.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || words[0] == "claude" || !slices.Contains(hosts.Names(), words[0]) {
		return ""
	}
	return words[0]
}
