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

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
)

// A hook must exit within two seconds. After hookLockWait it neither waits for locks nor repairs, which
// leaves time for git and for writing.
const (
	hookLockWait = time.Second
	hookReading  = 500 * time.Millisecond
	hookGit      = 400 * time.Millisecond
	hookLimit    = 1600 * time.Millisecond
	hookReport   = 200 * time.Millisecond
)

// A hookRun is one call by a host. A timer may cut its work short, so what both
// touch is under mu.
type hookRun struct {
	opts project.Options
	off  bool // nothing is to be recorded

	mu       sync.Mutex
	host     string
	project  *project.Project
	problems []string
}

// runHook prints one JSON object, whatever happens.
func runHook(args []string) {
	signal.Ignore(syscall.SIGPIPE)
	r := &hookRun{off: capture.IsSwitchedOff()}
	r.opts = project.Options{
		Options: store.Options{Wait: hookLockWait, Deadline: time.Now().Add(hookLockWait), Warn: r.problem},
		Now:     time.Now, GitLimit: hookGit, ReadUntil: time.Now().Add(hookReading), Own: true, Detach: detach,
		StateDir: disk.StateDir(),
	}
	// Only the first of the work and the timer to finish writes an answer.
	var once sync.Once
	finish := func(answer string) {
		once.Do(func() {
			os.Stdout.WriteString(answer)
			parallel.Guard(func() error { // there is nowhere left to tell of its failure
				r.report()
				return nil
			})
		})
	}
	parallel.After(hookLimit, func() {
		parallel.After(hookReport, func() { disk.Exit(exitDone) })
		r.problem(fmt.Sprintf("gave up after %v, waiting for its input or for the disk", hookLimit))
		finish(host.Silence)
		disk.Exit(exitDone)
	})
	finish(r.handle(args))
}

func (r *hookRun) handle(args []string) (answer string) {
	err := parallel.Guard(func() (err error) {
		answer, err = r.answer(args)
		return err
	})
	if err != nil {
		r.problem(err.Error())
	}
	return cmp.Or(answer, host.Silence)
}

func (r *hookRun) answer(args []string) (_ string, err error) {
	var c hookCall
	var g globals
	// The usual calls skip kong, which would take a tenth of their time.
	if len(args) == 1 || len(args) == 2 && args[1] == "--global" {
		c.Host, c.Global = args[0], len(args) == 2
	} else if err := parse(&c, &g, args); err != nil {
		return "", err
	}
	h, err := hosts.Named(c.Host)
	if err != nil {
		return "", err
	}
	m, err := h.Receive(os.Stdin, hosts.All()...)
	h = cmp.Or(m.Host(), h)
	p := r.find(h, cmp.Or(g.Dir, m.Dir()))
	fromAbove := err == nil && c.Global && (p == nil || !p.Home.Exists && p.GitRoot == "") && m.EditedDir() != ""
	if fromAbove { // the repository follows the session's transcript from then on
		p = r.find(h, m.EditedDir())
	}
	if p != nil && (r.off || !p.Enabled()) {
		id, transcript := m.Session()
		return "", capture.MarkOff(p, id, transcript)
	}
	if p != nil {
		err = cmp.Or(err, p.Disk().Err()) // a redaction may be unread, so nothing can be recorded
	}
	if err != nil || p == nil {
		return "", err
	}
	ws := hook.Workspace{Folders: m.Folders(), Global: c.Global, Event: func(q *project.Project) (session.Event, bool) {
		event, ok := m.Event(capture.Setting(q), q.Dir)
		if event.Via = c.Host; c.Global {
			event.Via += "-global"
		}
		return event, ok
	}}
	event, ok := ws.Event(p)
	if ok {
		beside := p.Independent()
		elsewhere := parallel.Go(func() error { return hook.Elsewhere(beside, event, ws) })
		defer func() { err = errors.Join(err, elsewhere()) }()
	}
	kind := event.Kind
	if fromAbove {
		kind = session.Prompt
	}
	if !ok && m.Unknown() == "" {
		return "", nil
	}
	if !p.ShouldRecord(kind, c.Global) {
		return "", hook.NoteWithoutHome(p, event)
	}
	if !ok {
		p.UpdateDiagnostics(func(l *project.Diagnostics) {
			l.Ignored = &project.HookProblem{Host: h.Name, At: p.Now(), Text: phrase.Shorten(m.Unknown(), 80)}
		})
		return "", nil
	}
	briefing, err := hook.Record(p, event)
	if briefing == nil {
		return "", err
	}
	if briefing.TakenOver != nil {
		return host.Refusal(briefing.Text), err
	}
	return m.Answer(briefing.Text), err
}

// find returns the project of the agent's directory or, if the agent has left
// it, of the directory that the host was started in. It may have no .bach yet.
func (r *hookRun) find(h *host.Host, dir string) *project.Project {
	p, _ := project.Find(cmp.Or(dir, "."), r.opts)
	if launch := os.Getenv(h.ProjectVar); launch != "" && (p == nil || !p.Home.Exists && p.Enabled()) {
		other, err := project.Find(launch, r.opts)
		if err == nil && (other.Home.Exists || p == nil || p.GitRoot == "") {
			p = other
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.project, r.host = p, h.Name
	return p
}

func (r *hookRun) problem(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.problems = append(r.problems, text)
}

// report records the problems for bach status.
func (r *hookRun) report() {
	r.mu.Lock()
	p, name, text := r.project, r.host, strings.Join(r.problems, "\n")
	r.mu.Unlock()
	if text == "" || r.off {
		return
	}
	if p == nil {
		var err error
		if p, err = project.Find(".", r.opts); err != nil {
			return
		}
	}
	p.UpdateDiagnostics(func(l *project.Diagnostics) {
		masked := secret.Mask(strings.ReplaceAll(text, "\n", "; "))
		l.Problem = &project.HookProblem{Host: cmp.Or(name, "hook"), At: p.Now(), Text: masked}
	})
}
