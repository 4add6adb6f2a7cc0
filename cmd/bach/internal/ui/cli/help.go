package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

// shortHelp is what bach prints without arguments: the everyday commands.
const shortHelp = `bach keeps an AI agent's work, so that any agent on any machine can carry on.

Carry on
  bach resume      Tell where the work stopped; with --in codex, start Codex on it
  bach work        List the open work, and how each piece stands
  bach status      Show what is in hand, and whether it is saved and sent
  bach search      Find what was said, decided or committed, and in which session

Go back
  bach undo        Bring back what a git reset, git clean or rm has discarded
  bach rewind      List the checkpoints of your files, or go back to one
  bach snapshot    List the saved states; snapshot create NAME saves one

Travel
  bach sync        Exchange work with your other machines, by a folder or git
  bach handoff     Write one piece of work to a file, for a colleague

Set up
  bach hooks install all --global    Record and brief every session from now on

bach help COMMAND explains one, and bach help all lists the rest.
`

// aboutCommands are filled in by init, because help refers back to all commands.
var aboutCommands []command

func init() {
	aboutCommands = []command{
		{
			name: "completion", summary: "Print the completion script for a shell",
			detail:  "For zsh: source <(bach completion zsh), after compinit.\nFor fish: bach completion fish | source",
			example: "source <(bach completion bash)", grammar: of[completion],
		},
		{
			name: "help", summary: "Explain a command, or list all", example: "bach help snapshot load",
			grammar: of[help],
		},
		{name: "version", summary: "Print the version", example: "bach --version", grammar: of[version]},
	}
}

type help struct {
	Topic []string `arg:"" optional:"" help:"A command, a group such as snapshot, or all."`
}

func (c *help) run(a *call, _ *project.Project) error {
	words, _ := split(c.Topic)
	return a.help(words)
}

type version struct{}

func (*version) run(a *call, _ *project.Project) error {
	build := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{release(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return result(a, build, func(page *render.Page) {
		page.Linef("bach %s, built with %s for %s", build.Version, build.Go, build.Platform)
	})
}

// release returns the version that the go command has derived from git.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// firstSight prints where the project stands, if it has sessions, above the short help.
func (a *call) firstSight(args []string) error {
	if parse(new(version), &a.globals, args) == nil && !a.JSON {
		// bach status reports whatever goes wrong here.
		if p, err := a.project(false); err == nil && (p.Home.Exists || p.GitRoot != "") {
			if report, err := status.Glance(p); err == nil && p.Disk().Err() == nil {
				a.page.Glance(report)
			}
			if lost := p.LostNotice(); lost != "" {
				a.footnotes = append(a.footnotes, lost)
			}
		}
	}
	return a.help(nil)
}

// help lets kong write the page of a command, of a group, or of all commands.
func (a *call) help(topic []string) error {
	if len(topic) == 0 {
		a.page.Headed(shortHelp)
		return nil
	}
	if topic[0] == "all" {
		topic = nil
	}
	options := []kong.Option{
		kong.Name(strings.Join(append([]string{"bach"}, topic...), " ")), kong.Writers(&a.page, &a.page),
		kong.HelpOptions{Compact: true, FlagsLast: true, NoAppDescFormat: true, WrapUpperBound: 110},
	}
	if len(topic) == 0 || len(topic) == 1 && isGroup(topic[0]) {
		return a.overview(strings.Join(topic, ""), options)
	}
	c, err := lookup(topic)
	if err != nil {
		return err
	}
	err = usage(c.grammar(), append(options, kong.Description(strings.TrimSpace(c.summary+".\n"+c.detail))))
	a.page.Linef("\nExample:\n  %s", c.example)
	return err
}

func (a *call) overview(group string, options []kong.Option) error {
	var examples string
	for _, c := range commands() {
		section := ""
		if isGroup(c.group()) {
			section = strings.ToUpper(c.name[:1]) + c.group()[1:] + " commands:"
		}
		if group == "" || c.group() == group {
			options = append(options, kong.DynamicCommand(c.name, c.summary, section, new(struct{})))
			examples += "  " + c.example + "\n"
		}
	}
	err := usage(new(version), append(options, kong.Name("bach")))
	if group != "" {
		a.page.WriteString("\nExamples:\n" + examples)
	}
	a.page.Linef("\nbach help COMMAND shows a command's flags and an example.")
	return err
}

func usage(grammar runner, options []kong.Option) error {
	parser, err := newParser(grammar, new(globals), options...)
	if err != nil {
		return err
	}
	context, err := kong.Trace(parser, nil)
	if err != nil {
		return err
	}
	return context.PrintUsage(false)
}
