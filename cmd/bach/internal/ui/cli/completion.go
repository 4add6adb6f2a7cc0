package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

//go:embed shells
var shells embed.FS

// completeWord is the command that the scripts call, with the words typed so
// far and then the one being completed. It prints "VALUE\tDESCRIPTION" lines;
// the shell picks among them and quotes. No lines means that a path is wanted.
const completeWord = "__complete"

type completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completion) run(a *call, _ *project.Project) error {
	script, err := shells.ReadFile("shells/bach." + c.Shell)
	a.page.Write(script)
	return err
}

// offer leaves out a value that would not survive as one line.
func (a *call) offer(value, description string) {
	if value != "" && phrase.Safe(value) == value {
		a.page.Linef("%s\t%.60s", value, phrase.Safe(description))
	}
}

func (a *call) complete(args []string) error {
	if len(args) == 0 {
		return nil
	}
	current := args[len(args)-1]
	words, rest := split(args[:len(args)-1])
	if len(words) > 0 && words[0] == "help" {
		if len(rest) == 0 {
			a.offer("all", "List all commands")
		}
		words, rest = split(rest)
	}
	if len(rest) > 0 && takesValue(rest[len(rest)-1]) {
		return nil
	}
	if len(words) == 0 || len(words) == 1 && isGroup(words[0]) && !strings.HasPrefix(current, "-") {
		group := strings.Join(words, "")
		for _, word := range choices(group) {
			c, _ := lookup(append(slices.Clone(words), word)) // a group has no summary to show
			a.offer(word, c.summary)
		}
		return nil
	}
	if c, err := lookup(words); err == nil {
		if parser, err := newParser(c.grammar(), new(globals)); err == nil {
			a.completeArgument(parser.Model.Node, rest, current)
		}
	}
	return nil
}

func (a *call) completeArgument(model *kong.Node, typed []string, current string) {
	var awaited *kong.Flag // the flag whose value comes next
	position := 0
	for _, word := range typed {
		switch flag := flagNamed(model, word); {
		case awaited != nil:
			if awaited.Name == "dir" {
				a.Dir = word
			}
			awaited = nil
		case flag != nil && !flag.IsBool():
			awaited = flag
		case !strings.HasPrefix(word, "-"):
			position++
		}
	}
	switch last := len(model.Positional) - 1; {
	case awaited != nil:
		a.completeValue(awaited.Value)
	case strings.HasPrefix(current, "-"):
		for _, flag := range model.Flags {
			a.offer("--"+flag.Name, flag.Help)
		}
	case position <= last || last >= 0 && model.Positional[last].IsSlice():
		a.completeValue(model.Positional[min(position, last)])
	}
}

func (a *call) completeValue(v *kong.Value) {
	kind, words := v.Tag.Get("complete"), v.Enum
	switch kind {
	case "priority":
		words = "P1,P2,P3,P4"
	case "host":
		words = strings.Join(hosts.Names(), ",")
	case "hosts":
		words = strings.Join(hosts.Names(), ",") + ",all"
	}
	for word := range strings.SplitSeq(words, ",") {
		a.offer(word, "")
	}
	// Completion cannot show errors, so what cannot be read is simply not offered.
	p, err := a.project(false)
	if err != nil {
		return
	}
	switch kind {
	case "snapshot":
		listing, _ := snapshot.List(p, snapshot.Filter{Limit: 200})
		var rows []format.Row
		for _, listed := range listing.Rows {
			rows = append(rows, listed.Row)
		}
		a.offerRows(rows)
	case "trash":
		rows, _ := snapshot.Trash(p)
		a.offerRows(rows)
	case "task", "note", "session":
		a.offerState(p, kind)
	}
}

func (a *call) offerRows(rows []format.Row) {
	for _, row := range rows {
		a.offer(fmt.Sprint(row.ID), row.Name)
	}
	for _, row := range rows {
		name := row.Name
		if strings.Trim(name, "0123456789") == "" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "name:") {
			name = "name:" + name
		}
		a.offer(name, fmt.Sprint("snapshot ", row.ID))
	}
}

// offerState offers nothing if the state cannot be read, as completion cannot show errors.
func (a *call) offerState(p *project.Project, kind string) {
	switch kind {
	case "task":
		tasks, _ := items.Tasks(p)
		for _, t := range tasks {
			a.offer(fmt.Sprint(t.ID), t.Title)
		}
	case "note":
		notes, _ := items.Notes(p)
		for _, n := range notes {
			a.offer(fmt.Sprint(n.ID), n.Content)
		}
	case "session":
		sessions, _, _ := status.Sessions(p)
		for _, x := range sessions {
			a.offer(x.ID, x.Goal)
		}
	}
}
