package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/render"
	"bach/cmd/bach/internal/store"
)

// A hook must be gone within two seconds. Waiting for locks and mending stop
// after hookPatience, which leaves time for git and for writing.
const (
	hookPatience = time.Second
	hookGit      = 400 * time.Millisecond
	hookLimit    = 1600 * time.Millisecond
	hookReport   = 200 * time.Millisecond
)

// hook is the grammar of bach hook. It is run by runHook, as it must not fail.
type hook struct{ hostName }

func (*hook) run(*app, *project.Project) error { return errors.ErrUnsupported }

// A hookRun is one call by a host. Its work may outlast runHook's patience, so
// what both touch is under mu.
type hookRun struct {
	opts project.Options

	mu       sync.Mutex
	host     string
	project  *project.Project
	problems []string
}

// runHook prints one JSON object, whatever happens.
func runHook(args []string) {
	signal.Ignore(syscall.SIGPIPE)
	r := new(hookRun)
	r.opts = project.Options{
		Options: store.Options{Wait: hookPatience, Deadline: time.Now().Add(hookPatience), Warn: r.problem},
		Now:     time.Now, GitLimit: hookGit, Tokens: host.Tokens,
	}
	answer := host.Silence
	if os.Getenv("BACH_OFF") != "1" {
		var ok bool
		if answer, ok = within(hookLimit, func() string { return r.handle(args) }); !ok {
			answer = host.Silence
			r.problem(fmt.Sprintf("gave up after %v, waiting for its input or for the disk", hookLimit))
		}
	}
	os.Stdout.WriteString(answer)
	r.report()
}

// within returns what work returns, or false if that takes longer than limit.
func within[T any](limit time.Duration, work func() T) (result T, ok bool) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result = <-done:
		return result, true
	case <-time.After(limit):
		return result, false
	}
}

func (r *hookRun) handle(args []string) (answer string) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = host.Silence
			r.problem(fmt.Sprint("panic: ", cause))
		}
	}()
	answer, err := r.answer(args)
	if err != nil {
		r.problem(err.Error())
	}
	return cmp.Or(answer, host.Silence)
}

func (r *hookRun) answer(args []string) (string, error) {
	var c hook
	var g globals
	// The usual call is spared kong, which would be a tenth of its time.
	if len(args) == 1 {
		c.Host = args[0]
	} else if err := parse(&c, &g, args); err != nil {
		return "", err
	}
	h, err := host.Named(c.Host)
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	r.host = h.Name
	r.mu.Unlock()
	m, err := h.Receive(os.Stdin)
	p := r.find(h, cmp.Or(g.Dir, m.Dir()))
	if err != nil || p == nil {
		return "", err
	}
	event, ok := m.Event(p.Tree, p.Dir)
	if !ok {
		return "", nil
	}
	briefing, err := p.Record(event)
	if briefing == nil {
		return "", err
	}
	return m.Answer(render.Briefing(*briefing, render.DefaultBudget)), err
}

// find returns the project of the agent's directory or, if the agent has left
// it, of the directory that the host was started in. It is nil if there is none.
func (r *hookRun) find(h *host.Host, dir string) *project.Project {
	var found *project.Project
	for _, dir := range []string{cmp.Or(dir, "."), os.Getenv(h.ProjectVar)} {
		if p, err := project.Find(dir, r.opts); dir != "" && err == nil && p.Exists {
			found = p
			break
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.project = found
	return found
}

func (r *hookRun) problem(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.problems = append(r.problems, text)
}

// report leaves the problems for bach status.
func (r *hookRun) report() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.problems) == 0 {
		return
	}
	within(hookReport, func() (err error) {
		p := r.project
		if p == nil {
			if p, err = project.Find(".", r.opts); err != nil {
				return err
			}
		}
		p.Report(cmp.Or(r.host, "hook"), host.Mask(strings.ReplaceAll(strings.Join(r.problems, "\n"), "\n", "; ")))
		return nil
	})
}
