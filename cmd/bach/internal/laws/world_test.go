//go:build unix

package laws

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/cli"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

var exhaustive = flag.Bool("exhaustive", false, "try every variation, and not only a sample")

// sample returns one in every few variations, or all of them with -exhaustive.
func sample[T any](all []T, few, offset int) (some []T) {
	for i, variation := range all {
		if *exhaustive || (i+offset)%few == 0 {
			some = append(some, variation)
		}
	}
	return some
}

// asBach makes the test binary stand for bach.
const asBach = "LAWS_AS_BACH"

func TestMain(m *testing.M) {
	if os.Getenv(asBach) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	// What runs in this process, and not as a command, must not see the user's settings either.
	home := must(os.MkdirTemp("", "bach-laws-"))
	for _, variable := range environment(home) {
		name, value, _ := strings.Cut(variable, "=")
		defer os.Setenv(name, os.Getenv(name))
		os.Setenv(name, value)
	}
	os.Unsetenv(asBach)
	must(0, os.Mkdir(filepath.Join(home, "tmp"), 0o700))
	code := m.Run()
	os.RemoveAll(home)
	os.Exit(code)
}

func environment(root string) []string {
	return []string{
		asBach + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + root, "TMPDIR=" + root + "/tmp", "TZ=UTC",
		"XDG_STATE_HOME=" + root + "/state", "XDG_CONFIG_HOME=" + root + "/config", "XDG_DATA_HOME=" + root + "/data",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + root,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

// A world is a home folder with the clones a and b, a's linked work trees, a sync folder and a remote.
type world struct {
	*testing.T
	root string
	dir  string // where commands run
}

func (w world) in(dir string) world { return world{w.T, w.root, w.path(dir)} }

func (w world) path(name string) string { return filepath.Join(w.root, name) }

// An outcome is how a command ended.
type outcome struct {
	output string
	code   int
	memory int64 // at most, in bytes
}

// run ends a command that hangs.
func (w world) run(stdin, program string, args ...string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = w.dir, environment(w.root), strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput() // the exit code tells
	memory := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		memory <<= 10
	}
	return outcome{string(out), cmd.ProcessState.ExitCode(), memory}
}

func (w world) try(args ...string) outcome { return w.run("", must(os.Executable()), args...) }

func (w world) succeed(o outcome, what any) string {
	w.Helper()
	if o.code != 0 {
		w.Fatalf("%q: exit code %d\n%s", what, o.code, o.output)
	}
	return o.output
}

func (w world) bach(args ...string) string {
	w.Helper()
	return w.succeed(w.try(args...), args)
}

func (w world) sh(script string, args ...string) string {
	w.Helper()
	return w.succeed(w.run("", "sh", append([]string{"-ec", script, "sh"}, args...)...), script)
}

// hook sends an event of Claude Code's. Of the fields, which are paths and values in turn, a value may be JSON.
func (w world) hook(session, event string, fields ...string) outcome {
	payload := fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,"cwd":%q}`, session, event, w.dir)
	for field := range slices.Chunk(fields, 2) {
		if strings.HasPrefix(field[1], "[") {
			payload = must(sjson.SetRaw(payload, field[0], field[1]))
		} else {
			payload = must(sjson.Set(payload, field[0], field[1]))
		}
	}
	return w.run(payload, must(os.Executable()), "hook", "claude")
}

func (w world) edit(session, name, text string) {
	must(0, os.WriteFile(filepath.Join(w.dir, name), []byte(text+"\n"), 0o600))
	w.hook(session, "PostToolUse", "tool_name", "Write", "tool_input.file_path", filepath.Join(w.dir, name))
}

func (w world) shell(session, command, output string) {
	w.hook(session, "PreToolUse", "tool_name", "Bash", "tool_input.command", command)
	w.run("", "sh", "-c", command)
	w.hook(session, "PostToolUseFailure", "tool_name", "Bash", "tool_input.command", command, "error", "Exit code 1\nerror: "+output)
}

func (w world) todos(session string, list ...string) {
	todos := "[]"
	for i, todo := range list {
		status, content, _ := strings.Cut(todo, " ")
		todos = must(sjson.Set(must(sjson.Set(todos, fmt.Sprint(i, ".content"), content)), fmt.Sprint(i, ".status"), status))
	}
	w.hook(session, "PostToolUse", "tool_name", "TodoWrite", "tool_input.todos", todos)
}

// newWorld plays the long scenario, with text in every place that can hold one. Its commands run in a.
func newWorld(t *testing.T, text string) world {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	w := world{t, root, root}
	w.sh(`mkdir tmp outside cloud; git init -q --bare -b main origin.git; git init -q -b main a; cd a
		seq 20 >shared.txt; git add .; git commit -qm start; git remote add origin ../origin.git; git push -q origin main
		git clone -q ../origin.git ../b; git worktree add -q ../linked; git worktree add -q ../removed`)
	a, b := w.in("a"), w.in("b")
	line := strings.Join(strings.Fields(text), " ")
	if !strings.ContainsAny(text, " \t\n\\") {
		a.sh(`git switch -qc "$1"`, "on-"+text)
		b.sh(`git switch -qc "$1"`, "on-"+text)
	}
	a.bach("init")
	a.bach("key", "new")

	transcript := w.path("transcripts/" + text + ".jsonl")
	row := must(sjson.Set(`{"type":"user","uuid":"u1","sessionId":"first","timestamp":"2026-01-01T00:00:00Z","message":{"role":"user"}}`, "message.content", "Read of "+text))
	w.sh(`mkdir transcripts "a/$1.d"; printf '%s\n' "$2" >"$3"`, text, must(sjson.Set(row, "cwd", w.path("a/"+text+".d"))), transcript)
	a.hook("first", "UserPromptSubmit", "prompt", "Begin with "+text, "transcript_path", transcript)
	a.todos("first", "pending dropped task", "pending finished task", "pending mirrored "+text)
	a.edit("first", "lost.txt", "a discarded edit")
	a.edit("first", text+".txt", "in a name")
	a.edit("first", "content.txt", "holds "+text)
	a.sh("echo 'ignored*' >>.git/info/exclude; echo sealed >ignored-too.txt")
	a.edit("first", "ignored.txt", "seals "+text)
	a.shell("first", "rm lost.txt; ./test.sh '"+text+"'", text)
	a.hook("first", "Stop", "last_assistant_message", strings.Repeat("A long reply. ", 400)+text)
	a.bach("task", "done", "2")
	a.bach("task", "delete", "1")
	a.bach("task", "add", "kept task", "--description", text)
	a.bach("task", "block", "3", "--reason", line)
	a.bach("memory", "write", "kept note "+text)
	a.bach("memory", "write", "dropped note")
	a.bach("snapshot", "create", "purged", "--with-changes")
	a.bach("memory", "delete", "2")
	a.bach("snapshot", "create", "trashed", "--notes", text)
	a.sh(`git commit -q --allow-empty -m "$1"`, line)
	a.edit("first", "shared.txt", "edited in a\n"+a.sh("seq 19"))
	a.bach("snapshot", "create", "kept "+line, "--with-changes", "--file", text+".txt")
	a.bach("sync", "../cloud")
	a.bach("sync", "--remote", "origin")
	a.bach("handoff", "-o", "../work.tar.zst")
	a.bach("snapshot", "delete", "purged")
	a.bach("snapshot", "trash", "--empty")
	a.bach("snapshot", "delete", "trashed")

	b.bach("sync", "../cloud")
	b.hook("second", "SessionStart")
	b.bach("snapshot", "apply")
	b.edit("second", "shared.txt", b.sh("cat shared.txt")+"and in b")
	b.bach("snapshot", "create", "from b", "--with-changes")
	b.bach("sync")
	a.bach("sync", "../cloud")
	a.bach("snapshot", "load", "from b", "--merge")
	a.edit("first", "private.txt", "never asked to travel")
	a.bach("snapshot", "apply")

	for _, tree := range []string{"linked", "removed"} {
		w.in(tree).hook(tree, "UserPromptSubmit", "prompt", "Aside, "+text)
		w.in(tree).edit(tree, "aside.txt", text)
		w.in(tree).bach("task", "add", "task of "+tree)
	}
	w.sh("rm -rf removed")
	a.hook("first", text) // an unknown event is noted
	a.hook("first", "UserPromptSubmit", "prompt", "Go on with the work")
	a.bach("task", "add", "unsaved task", "--description", text)
	return a
}

// frozen keeps the world as it is, and returns the function that puts it back.
func (w world) frozen() (restore func()) {
	copy := filepath.Join(w.TempDir(), "world")
	top := w.in(".")
	top.sh(`cp -a . "$1"`, copy)
	return func() { top.sh(`rm -rf ./*; cp -a "$1"/. .`, copy) }
}

func (w world) project(base durable.Disk) (*project.Project, error) {
	return project.Find(w.dir, project.Options{Now: time.Now, GitLimit: time.Minute, Base: base, StateDir: w.path("state/bach")})
}

// dirs returns all of bach's directories for a, the user's own and the sync folder.
func (w world) dirs() []disk.Dir {
	p := must(w.project(durable.Disk{}))
	return append(p.Dirs(), p.Disk().Dir(disk.Snapshots, w.path("cloud")),
		p.Disk().Dir(disk.User, w.path("state/bach")), p.Disk().Dir(disk.User, w.path("config/bach")))
}

// files yields the files below a path of the world, each with its path from the world's top.
func (w world) files(below string) iter.Seq2[string, fs.FileInfo] {
	return func(yield func(string, fs.FileInfo) bool) {
		must(0, filepath.Walk(w.path(below), func(path string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() && !yield(path[len(w.root)+1:], info) {
				return fs.SkipAll
			}
			return err
		}))
	}
}

// usersOwn are the files that the scenario, its agents and git have written.
var usersOwn = regexp.MustCompile(`^(transcripts/|origin\.git/|(a|b|linked)/(\.git$|[^/]*\.txt$)|[ab]/\.git/(worktrees/\w+/)?` +
	`(objects/|refs/|logs/|hooks/|info/|config$|description$|index$|packed-refs$|commondir$|gitdir$|[A-Z_]+$))`)

// holding returns the files below a path, but for the user's own, that hold text when unpacked.
func (w world) holding(below, text string) (names []string) {
	for name := range w.files(below) {
		data := must(os.ReadFile(w.path(name)))
		unpacked, _ := objects.Salvage(data) // most are not packed
		if !usersOwn.MatchString(name) && (bytes.Contains(append(data, unpacked...), []byte(text)) || strings.Contains(name, text)) {
			names = append(names, name)
		}
	}
	return names
}

// digest sums up every file below a path.
func (w world) digest(below string) map[string]string {
	all := map[string]string{}
	for name, info := range w.files(below) {
		all[name] = fmt.Sprint(info.Mode(), format.Sum(must(os.ReadFile(w.path(name)))))
		if !strings.Contains(name, ".git/objects/") { // git touches an object that it is asked to hash again
			all[name] += info.ModTime().String()
		}
	}
	return all
}

func differing(before, after map[string]string) (names []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[name] != after[name] && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func liveState(p *project.Project) (s *session.State) {
	must(0, txn.View(p, txn.Options{}, func(t *txn.Tx) error {
		s = t.State
		return nil
	}))
	return s
}
