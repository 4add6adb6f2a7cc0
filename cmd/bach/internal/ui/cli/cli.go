// Package cli is bach's command line: the grammar of each command, and the
// wiring from it to the project and to the page. It has no rules of its own.
//
// Results go to stdout, notices and errors to stderr. Nothing prompts.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/ui/render"
)

// Exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(text string, args ...any) error { return usageError(fmt.Sprintf(text, args...)) }

// Main runs one command and returns its exit code.
func Main(args []string) int {
	growStack(0)
	words, rest := split(args)
	if len(words) > 0 && words[0] == "hook" && len(rest) > 0 && among("install uninstall", rest[0]) {
		words, rest = []string{"hooks", rest[0]}, rest[1:]
	}
	if len(words) > 0 && words[0] == "hook" && (len(rest) > 1 || !wantsHelp(rest)) {
		runHook(rest)
		return exitDone
	}
	a := newCall()
	err := a.dispatch(words, rest)
	a.clearProgress()
	// If the reader has gone, this write ends the process quietly, by SIGPIPE.
	if _, writeErr := a.page.WriteTo(os.Stdout); err == nil {
		err = writeErr
	}
	for _, note := range a.footnotes {
		a.notef("%s", note)
	}
	if err == nil {
		return exitDone
	}
	a.say("bach: " + strings.ReplaceAll(err.Error(), "\n", "; "))
	if _, wrong := errors.AsType[usageError](err); wrong {
		return exitUsage
	}
	return exitFailed
}

func (a *call) dispatch(words, rest []string) error {
	switch {
	case len(words) > 0 && words[0] == completeWord:
		return a.complete(rest)
	case len(words) > 0 && words[0] == travel.ExchangeWord && len(rest) > 0:
		return a.exchange(rest[0], rest[1:])
	case len(words) == 0 && len(rest) == 1 && rest[0] == "--version":
		words, rest = []string{"version"}, nil
	case len(words) == 2 && words[1] == "help":
		return a.help(append(words[:1], rest...))
	case wantsHelp(rest):
		return a.help(words)
	case len(words) == 0 && !strayFlag(rest):
		return a.firstSight(rest)
	case len(words) == 0:
		return usagef("%s needs a command; see bach help", rest[0])
	}
	c, err := lookup(words)
	if err != nil {
		return err
	}
	return a.execute(c, rest)
}

func (a *call) execute(c command, args []string) error {
	grammar := c.grammar()
	if _, saves := grammar.(*snapshotCreate); !saves { // there git has the other core
		warmJSONCache()
	}
	if launcher, ok := grammar.(interface{ passOn([]string) }); ok {
		if i := slices.Index(args, "--"); i >= 0 {
			launcher.passOn(args[i+1:])
			args = args[:i]
		}
	}
	if len(args) > 0 || !c.bare {
		if err := parse(grammar, &a.globals, args); err != nil {
			return usagef("%v (see bach help %s)", err, c.name)
		}
	}
	if flag, has := grammar.(interface{ isDryRun() bool }); has {
		a.dryRun = flag.isDryRun()
	}
	p, err := a.project(c.own)
	if err != nil {
		return err
	}
	p.Session = cmp.Or(a.Session, os.Getenv("BACH_SESSION"))
	if create, ok := grammar.(*snapshotCreate); ok && create.FromTranscript == "" {
		hook.FinishPendingElsewhere(p)
	} else if g, ok := grammar.(interface{ leavesPending() bool }); !ok || !g.leavesPending() {
		hook.FinishPending(p)
	}
	err = grammar.run(a, p)
	if unread := p.Disk().Err(); unread != nil && !errors.Is(err, unread) {
		// A read failed, so the output may be incomplete.
		a.page.Reset()
		return unread
	}
	if lost := p.LostNotice(); lost != "" {
		a.footnotes = append(a.footnotes, lost)
	}
	return err
}

// result prints v for --json, and otherwise lets text describe it.
func result[T any](a *call, v T, text func(*render.Page)) error {
	if a.JSON {
		return render.JSON(&a.page, v)
	}
	text(&a.page)
	return nil
}
