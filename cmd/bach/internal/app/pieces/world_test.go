package pieces_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/host/claude"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format/durable"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A world is one person's two machines, with a clone each. Its clock is in the past, and git's follows it.
type world struct {
	*testing.T
	*rand.Rand
	root    string
	now     time.Time
	hooks   bool
	machine string // the clone that the person is at
	counter int
	story   []string
}

func newWorld(t *testing.T, seed int) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 33)), root: must(filepath.EvalSymlinks(t.TempDir())),
		now: time.Now().Add(-30 * 24 * time.Hour).Truncate(time.Second), hooks: seed%4 != 3,
	}
	for _, variable := range os.Environ() { // the hosts' folders and sessions
		if name, _, _ := strings.Cut(variable, "="); name != "PATH" && name != "TMPDIR" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": filepath.Join(w.root, "gitconfig"),
	} {
		t.Setenv(name, value)
	}
	w.write(filepath.Join(w.root, "gitconfig"), "[user]\nname=t\nemail=t@example.invalid\n[core]\nfsync=none\n"+
		"[gc]\nauto=0\n[maintenance]\nauto=false\n[receive]\nautogc=false\n[init]\ndefaultBranch=main\ntemplateDir=\n")
	w.sh(w.root, "git init -q --bare origin && git clone -q origin a && cd a && echo start >README && git add . && "+
		"git commit -qm start && git push -q origin main && cd .. && git clone -q origin b && mkdir -p a/.bach/snapshots b/.bach/snapshots")
	w.goTo(filepath.Join(w.root, "a"))
	return w
}

func (w *world) goTo(machine string) {
	w.machine = machine
	w.Setenv("HOME", machine+"-home")
}

func (w *world) tell(text string, args ...any) {
	w.story = append(w.story, w.now.Format("15:04:05 ")+fmt.Sprintf(text, args...))
}

func (w *world) pass(d time.Duration) {
	w.now = w.now.Add(d + time.Duration(w.IntN(999))*time.Millisecond)
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func (w *world) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

// word returns one that nothing else has.
func (w *world) word(kind string) string {
	w.counter++
	return fmt.Sprintf("%s%dx", kind, w.counter)
}

func (w *world) project(dir string) *project.Project {
	opts := project.Options{
		Now: func() time.Time { return w.now }, GitLimit: time.Minute, Base: durable.Disk{}.Unflushed(),
		StateDir: w.machine + "-state",
	}
	opts.Wait = time.Minute
	return must(project.Find(dir, opts))
}

// sh runs a command line, and dates the files that it has written.
func (w *world) sh(dir, line string) string {
	w.pass(3 * time.Second)
	cmd, date := exec.Command("sh", "-c", line), fmt.Sprintf("%d +0000", w.now.Unix())
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_COMMITTER_DATE="+date, "GIT_AUTHOR_DATE="+date)
	out, err := cmd.CombinedOutput()
	w.tell("$ %s", line)
	if err != nil {
		w.Fatalf("%s: %v\n%s\n%s", line, err, out, strings.Join(w.story, "\n"))
	}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.txt"))) {
		if must(os.Stat(path)).ModTime().After(w.now) {
			os.Chtimes(path, w.now, w.now)
		}
	}
	w.pass(3 * time.Second)
	return string(out)
}

func (w *world) write(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	file := must(os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666))
	must(file.WriteString(text))
	must(0, cmp.Or(file.Close(), os.Chtimes(path, w.now, w.now)))
}

func (w *world) branch(dir string) string { return w.project(dir).Branch() }

// An agent is a session of Claude Code.
type agent struct {
	*world
	id, dir, transcript string
	firstBranch         string    // which its rows go on naming
	process             *exec.Cmd // nil if bach cannot see it
	over                bool
}

// start begins a session, and returns it with what it is told: by a hook, or else by bach resume.
func (w *world) start(dir, source string, visible bool) (*agent, *hook.Briefing) {
	w.pass(20 * time.Minute)
	id := fmt.Sprintf("%08x-%04x-4000-8000-000000000000", w.Uint32(), w.IntN(1<<16))
	a := &agent{world: w, id: id, dir: dir, firstBranch: w.branch(dir)}
	a.transcript = filepath.Join(w.machine+"-home", ".claude", "projects", "p", id+".jsonl")
	if visible {
		a.process = exec.Command("sleep", "600")
		must(0, a.process.Start())
		w.Cleanup(a.kill)
		w.write(filepath.Join(w.machine+"-home", ".claude", "sessions", fmt.Sprint(a.process.Process.Pid, ".json")),
			fmt.Sprintf(`{"sessionId":%q}`, id))
	}
	w.tell("%s starts in %s on %s (%s, visible: %t)", id[:4], filepath.Base(dir), a.firstBranch, source, visible)
	if w.hooks {
		return a, a.hook("SessionStart", `"source":%q`, source)
	}
	facts, _ := resume.Resume(w.project(dir), resume.Request{}) // an error if there has been no session
	if facts == nil {
		return a, nil
	}
	return a, &hook.Briefing{Facts: facts, Text: brief.Write(*facts, brief.FullBudget)}
}

func (a *agent) hook(event, fields string, args ...any) *hook.Briefing {
	if !a.hooks {
		return nil
	}
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,"transcript_path":%q,%s}`,
		event, a.id, a.dir, a.transcript, fmt.Sprintf(fields, args...))
	p := a.project(a.dir)
	e, _ := must(claude.Host().Receive(strings.NewReader(payload))).Event(capture.Setting(p), a.dir)
	if e.Process = ""; a.process != nil {
		e.Process = process.Of(a.process.Process.Pid)
	}
	return must(hook.Record(p, e))
}

func (a *agent) row(kind, fields string, args ...any) {
	a.pass(time.Second)
	a.write(a.transcript, fmt.Sprintf(`{"type":%q,"sessionId":%q,"cwd":%q,"gitBranch":%q,"timestamp":%q,%s}`+"\n",
		kind, a.id, a.dir, a.firstBranch, a.now.UTC().Format(time.RFC3339Nano), fmt.Sprintf(fields, args...)))
}

func (a *agent) prompt(text string) *hook.Briefing {
	a.pass(time.Minute)
	a.tell("%s: %s", a.id[:4], text)
	facts := a.hook("UserPromptSubmit", `"prompt":%q`, text)
	a.row("user", `"message":{"content":%q}`, text)
	return facts
}

// call makes a tool call, which do carries out.
func (a *agent) call(tool, input string, do func() string) {
	id := a.word("call")
	a.row("assistant", `"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, tool, input)
	if tool == "Bash" {
		a.hook("PreToolUse", `"tool_name":%q,"tool_use_id":%q,"tool_input":%s`, tool, id, input)
	}
	output := do()
	if tool != "Bash" {
		a.hook("PostToolUse", `"tool_name":%q,"tool_use_id":%q,"tool_input":%s`, tool, id, input)
	}
	a.row("user", `"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q}]}`, id, output)
}

func (a *agent) run(line string) {
	a.call("Bash", fmt.Sprintf(`{"command":%q}`, line), func() string { return a.sh(a.dir, line) })
}

func (a *agent) edit(name string) {
	if a.chance(15) {
		a.run("echo " + a.word("line") + " >>" + name)
		return
	}
	a.tell("%s edits %s", a.id[:4], name)
	path := filepath.Join(a.dir, name)
	a.call("Edit", fmt.Sprintf(`{"file_path":%q}`, path), func() string {
		a.write(path, a.word("line")+"\n")
		return ""
	})
}

func (a *agent) reply() {
	text := "That is done: " + a.word("reply")
	a.row("assistant", `"message":{"stop_reason":"end_turn","content":[{"type":"text","text":%q}]}`, text)
	a.hook("Stop", `"last_assistant_message":%q`, text)
}

func (a *agent) hitLimit() {
	a.tell("%s hits its limit", a.id[:4])
	a.row("assistant", `"isApiErrorMessage":true,"error":"rate_limit","message":{"content":"You've hit your limit"}`)
	a.hook("StopFailure", `"error":"rate_limit"`)
	a.over = true
}

func (a *agent) exit(reason string) {
	a.hook("SessionEnd", `"reason":%q`, reason)
	a.kill()
}

func (a *agent) kill() {
	if !a.over {
		a.tell("%s is gone", a.id[:4])
	}
	if a.over = true; a.process != nil && a.process.ProcessState == nil {
		a.process.Process.Kill()
		a.process.Wait()
	}
}
