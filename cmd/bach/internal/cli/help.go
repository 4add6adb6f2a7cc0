package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/app"
	"bach/cmd/bach/internal/render"
)

const orientation = `bach saves where an AI working session stands, and brings it back.

When an agent has stopped, with nothing set up:
  bach resume --in codex             carry on in this host; without --in, print the briefing

Let agents save and resume by themselves:
  bach hooks install all --global    or name a host, for this project only

Or work by hand:
  bach task add "Split the parser"   record a task
  bach memory write "..."            record a note
  bach snapshot create NAME          save
  bach snapshot list                 look back
  bach snapshot load                 restore the latest
  bach status                        see where things stand

bach help lists all commands.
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
		{name: "help", summary: "Explain a command", example: "bach help snapshot load", grammar: of[help]},
		{name: "version", summary: "Print the version", example: "bach --version", grammar: of[version]},
	}
}

type help struct {
	Topic []string `arg:"" optional:"" complete:"topic" help:"A command, or a group such as snapshot."`
}

func (c *help) run(a *call, _ *app.Project) error {
	words, _ := split(c.Topic)
	return a.help(words)
}

func (a *call) help(topic []string) error {
	w := tabwriter.NewWriter(&a.page, 0, 0, 2, ' ', 0)
	defer w.Flush()
	if len(topic) == 0 || len(topic) == 1 && isGroup(topic[0]) {
		overview(w, strings.Join(topic, ""))
		return nil
	}
	c, err := lookup(topic)
	if err != nil {
		return err
	}
	parser, err := newParser(c.grammar(), new(globals))
	if err == nil {
		explain(w, c, parser.Model.Node)
	}
	return err
}

// overview lists the commands of a group, or all of them.
func overview(w *tabwriter.Writer, group string) {
	fmt.Fprintf(w, "Usage: %s COMMAND [--json] [-C DIR]\n", strings.TrimSpace("bach "+group))
	examples, section := "", "-"
	for _, c := range commands() {
		if group != "" && c.group() != group {
			continue
		}
		if next := strings.TrimSuffix(c.group(), c.name); next != section { // "" for commands of one word
			section = next
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "  %-18s %s\n", c.name, c.summary)
		examples += "  " + c.example + "\n"
	}
	if group != "" {
		fmt.Fprintf(w, "\nExamples:\n%s", examples)
	}
	fmt.Fprintln(w, "\nbach help COMMAND shows a command's flags and an example.")
}

func explain(w *tabwriter.Writer, c command, model *kong.Node) {
	usage := "bach " + c.name
	for _, arg := range model.Positional {
		usage += " " + argName(arg)
	}
	fmt.Fprintf(w, "Usage: %s [flags]\n\n%s.\n", usage, c.summary)
	if c.detail != "" {
		fmt.Fprintln(w, c.detail)
	}
	fmt.Fprintln(w)
	for _, arg := range model.Positional {
		fmt.Fprintf(w, "  %s\t%s\n", strings.ToUpper(arg.Name), arg.Help)
	}
	for _, flag := range model.Flags {
		name := "--" + flag.Name
		if flag.Short != 0 {
			name = fmt.Sprintf("-%c, %s", flag.Short, name)
		}
		fmt.Fprintf(w, "  %s\t%s\n", strings.TrimSpace(name+" "+flag.PlaceHolder), flag.Help)
	}
	fmt.Fprintf(w, "\nExample:\n  %s\n", c.example)
}

func argName(arg *kong.Value) string {
	name := strings.ToUpper(arg.Name)
	if !arg.Required {
		name = "[" + name + "]"
	}
	if arg.IsSlice() {
		name += "..."
	}
	return name
}

type version struct{}

func (*version) run(a *call, _ *app.Project) error {
	build := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = cmp.Or(info.Main.Version, build.Version) // the go command derives it from git
	}
	return result(a, build, func(page *render.Page) {
		page.Linef("bach %s, built with %s for %s", build.Version, build.Go, build.Platform)
	})
}
