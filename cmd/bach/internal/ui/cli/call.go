package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

// globals are the flags of every command.
type globals struct {
	JSON    bool   `help:"Print the result as JSON."`
	Dir     string `short:"C" placeholder:"DIR" help:"Run as if started in DIR."`
	Session string `placeholder:"ID" help:"Act for this session; BACH_SESSION does the same."`
}

// dryRun is the flag of every command that removes or replaces something.
type dryRun struct {
	DryRun bool `help:"Show what would happen, and change nothing."`
}

func (d dryRun) leavesPending() bool { return d.DryRun }
func (d dryRun) isDryRun() bool      { return d.DryRun }

// A call is one run of the command line.
type call struct {
	globals
	page      render.Page
	dryRun    bool
	footnotes []string // notices that belong below the result
	started   time.Time
	drawn     time.Time // when the progress line was last due for a redraw
	showing   bool      // a progress line is on the screen
}

func newCall() *call {
	a := &call{started: time.Now()}
	a.page.Now = format.At(a.started)
	if fd := int(os.Stdout.Fd()); term.IsTerminal(fd) {
		a.page.Width, _, _ = term.GetSize(fd) // on failure the width is 0, and nothing is cut
		a.page.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return a
}

func (a *call) project(own bool) (*project.Project, error) {
	return project.Find(cmp.Or(a.Dir, "."), project.Options{
		Options: store.Options{
			Wait:     10 * time.Second,
			Notice:   func(text string) { a.notef("%s", text) },
			Warn:     func(text string) { a.warnf("%s", text) },
			Progress: a.progress,
		},
		Now: time.Now, GitLimit: 3 * time.Second, Getenv: os.Getenv, Own: own, Detach: detach,
		StateDir: disk.StateDir(), DryRun: a.dryRun,
	})
}

func (a *call) say(line string) {
	a.clearProgress()
	fmt.Fprintln(os.Stderr, phrase.Safe(line))
}

func (a *call) notef(text string, args ...any) { a.say("bach: " + fmt.Sprintf(text, args...)) }

func (a *call) warnf(text string, args ...any) { a.notef("warning: "+text, args...) }

// progress keeps one line on a terminal up to date, once the work has taken a
// noticeable time. A total of 0 is unknown.
func (a *call) progress(doing string, done, total int) {
	now := time.Now()
	if now.Sub(a.started) < 500*time.Millisecond || now.Sub(a.drawn) < 100*time.Millisecond {
		return
	}
	a.drawn = now
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	count := fmt.Sprint(done)
	if total > 0 {
		count = fmt.Sprintf("%d of %d (%d%%)", done, total, 100*done/total)
	}
	fmt.Fprintf(os.Stderr, "\r\x1b[K%s: %s", doing, count)
	a.showing = true
}

func (a *call) clearProgress() {
	if a.showing {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		a.showing = false
	}
}
