package undo_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.DevNull,
		"GIT_AUTHOR_NAME": "t", "GIT_AUTHOR_EMAIL": "t@example.invalid",
		"GIT_COMMITTER_NAME": "t", "GIT_COMMITTER_EMAIL": "t@example.invalid",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A world is a repository in which a person and two sessions work.
type world struct {
	*testing.T
	*rand.Rand
	dir, stateDir string
	room          int64
	counter       int
	session       string // the one that is at work
	points        []point
	waysBack      []wayBack
	everIgnored   map[string]bool
	takenOut      []string // the lines that an edit, an undo or a rewind has removed
}

// A point is a checkpoint, with the tree as it really was.
type point struct {
	point   string
	tree    tree
	ignored map[string]bool
	edited  string // the one file that it knows for sure, if it is an edit's
}

type wayBack struct {
	point string
	tree  tree
	files []string
}

func newWorld(t *testing.T, seed int) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 31)), session: "a", everIgnored: map[string]bool{},
		dir: must(filepath.EvalSymlinks(t.TempDir())), stateDir: t.TempDir(), room: int64(seed%2) * 96 << 10,
	}
	for _, name := range []string{"one", "two", "src/three", "src/four", ".env", "local/notes"} {
		w.write(name, w.text(12))
	}
	w.write(".gitignore", ".env\nlocal/\n")
	w.run("git init -q --template= -b main && git config core.fsync none && git config gc.auto 0 && " +
		"git config maintenance.auto false && git add . && git commit -qm start && git branch pushed")
	w.prompt()
	return w
}

func (w *world) project(dryRun bool) *project.Project {
	opts := project.Options{
		Now: time.Now, GitLimit: time.Minute, Base: durable.Disk{}.Unflushed(),
		StateDir: w.stateDir, JournalRoom: w.room, DryRun: dryRun,
	}
	opts.Wait = time.Minute
	return must(project.Find(w.dir, opts))
}

// run returns what a command line prints. Many of the random ones fail, which is part of the history.
func (w *world) run(line string) string {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = w.dir
	out, _ := cmd.Output()
	return string(out)
}

// line returns one that no other step writes.
func (w *world) line() string {
	w.counter++
	return fmt.Sprintf("line%d", w.counter)
}

func (w *world) text(lines int) (text string) {
	for range lines {
		text += w.line() + "\n"
	}
	return text
}

func (w *world) write(name, text string) {
	path := filepath.Join(w.dir, name)
	os.MkdirAll(filepath.Dir(path), 0o755) // a file may be in the way, and then nothing is written
	old, _ := os.ReadFile(path)
	w.takenOut = append(w.takenOut, missing(linesIn(string(old)), linesIn(text))...)
	os.WriteFile(path, []byte(text), 0o644)
}

// file returns one of the text files, or a new name if there is none.
func (w *world) file() string {
	names := slices.DeleteFunc(w.tree().names(), func(name string) bool { return name == ".gitignore" || isLarge(name) })
	if len(names) == 0 {
		return w.newName()
	}
	return names[w.IntN(len(names))]
}

func (w *world) newName() string {
	w.counter++
	return fmt.Sprint([]string{"", "", "src/", "local/"}[w.IntN(4)], "new", w.counter)
}

func isLarge(name string) bool { return strings.Contains(name, "large") }

// hook has the journal note an event, however long git takes.
func (w *world) hook(e session.Event) {
	p := w.project(false)
	e.Session, e.Reach.Dir = cmp.Or(e.Session, w.session), w.dir
	if err := files.Note(p, e, func() repo.Status {
		status := p.Status(time.Minute)()
		status.Took = time.Duration(w.room) * time.Microsecond // git is slow where the room is small
		return status
	}); err != nil {
		w.Fatal(err)
	}
}

func said(kind format.EntryKind, text string) trail.Record {
	return trail.Record{Heard: []trail.Item{{Entry: format.Entry{Kind: kind, Text: text}}}}
}

func (w *world) remember(edited string) {
	w.points = append(w.points, point{w.latestRow().Point, w.tree(), w.ignored(), edited})
}

func (w *world) prompt() {
	w.observe()
	w.session = []string{"a", "b"}[w.IntN(2)]
	w.hook(session.Event{Kind: session.Prompt, Record: said(format.PromptEntry, w.line())})
	if row := w.latestRow(); row.Kind != "prompt" {
		w.Fatalf("a prompt has no row, and the latest is %+v", row)
	}
	w.remember("")
	w.Log("prompt", w.session, w.points[len(w.points)-1].point)
}

// observe ends a turn, unless it is the first step.
func (w *world) observe() {
	if len(w.points) > 0 {
		w.hook(session.Event{Kind: session.Reply})
	}
}

func (w *world) endTurn() {
	w.Log("end of turn")
	w.observe()
	w.points = append(w.points, point{w.latestPoint(), w.tree(), w.ignored(), ""})
}

// edit returns a file, or a new one, with a line more or a line less.
func (w *world) edit() (name, text string) {
	name = w.file()
	lines := slices.Collect(strings.Lines(w.tree()[name]))
	switch at := w.IntN(len(lines) + 1); w.IntN(8) {
	case 0:
		return w.newName(), w.text(3)
	case 1: // equal contents under different names
		return w.newName(), cmp.Or(w.tree()[name], w.text(1))
	case 2:
		if at < len(lines) && len(lines) > 1 {
			return name, strings.Join(slices.Delete(lines, at, at+1), "")
		}
		fallthrough
	default:
		return name, strings.Join(slices.Insert(lines, at, w.text(1)), "")
	}
}

// personEdits waits for the agent's last command to be seen, as nobody could tell the two apart otherwise.
func (w *world) personEdits() {
	w.observe()
	name, text := w.edit()
	w.Log("a person edits", name)
	w.write(name, text)
}

// toolEdits returns the file, and what it was.
func (w *world) toolEdits() (name, was string) {
	name, text := w.edit()
	reach := session.Reach{Files: []string{filepath.Join(w.dir, name)}}
	if w.IntN(8) == 0 {
		text, reach.Whole = w.text(4), true
	}
	w.Log("a tool edits", name)
	was = w.tree()[name]
	w.hook(session.Event{Kind: session.Editing, Reach: reach})
	w.write(name, text)
	w.hook(session.Event{Kind: session.Tool, Reach: reach})
	if row := w.latestRow(); row.Kind == "edit" && slices.Contains(row.Files, name) && was != w.tree()[name] {
		w.remember(name)
		return name, was
	}
	return "", ""
}

// command runs a line after its hook, at times while the other session only looks.
func (w *world) command(line string) {
	w.Log("$", line)
	w.hook(session.Event{Kind: session.Shell, Reach: session.Reach{Command: line}, Record: said(format.CommandEntry, line)})
	if w.IntN(4) == 0 {
		other := map[string]string{"a": "b", "b": "a"}[w.session]
		w.hook(session.Event{Kind: session.Shell, Session: other, Reach: session.Reach{Command: "ls"}, Record: said(format.CommandEntry, "ls")})
	}
	w.run(line)
	w.ignored()
}

func (w *world) harmless() string {
	f, fresh := w.file(), w.newName()
	lines := []string{
		"echo " + w.line() + " >>" + f,
		"sed 's/^/  /' " + f + " >../indented && cat ../indented >" + f,
		"mv " + f + " " + fresh,
		"cp " + f + " " + fresh,
		"mv " + f + " ../moved && mkdir " + f + " && mv ../moved " + f + "/inner",
		"git add -A && git commit -qm all",
		"git add " + f + " && git commit -qm one",
		"git add " + f,
		"git stash -q",
		"git stash -qu",
		"git stash pop -q",
		"git branch -f pushed",
		"git reset -q --soft HEAD~",
		"git switch -qc " + w.line(),
		"git rebase -q --autostash --force-rebase pushed",
		"echo " + f + " >>.gitignore",
		"echo 'local/' >.gitignore",
		fmt.Sprintf("head -c 24000 /dev/urandom >large%d", w.IntN(2)),
	}
	return lines[w.IntN(len(lines))]
}

func (w *world) destructive() string {
	f := w.file()
	lines := []string{
		"git reset -q --hard",
		"git checkout -q HEAD -- " + f,
		"rm " + f,
		"rm -rf src",
		"git clean -qfd",
		"git clean -qfdx",
		"git stash drop -q",
		"git stash -qu && git stash drop -q",
		"git reset -q --hard pushed",
		"git commit -qm part && git reset -q --hard",
		"sed s/line/other/ " + f + " >" + f,
		"echo empty >.env",
		"rm " + f + " && mkdir " + f,
	}
	return lines[w.IntN(len(lines))]
}

func (w *world) rows() []undo.Row { return must(undo.List(w.project(true), nil, 1)) }

func (w *world) latestRow() undo.Row { return w.rows()[0] }

// latestPoint returns the point of the latest record, which may have no row.
func (w *world) latestPoint() string {
	r, _ := undo.Rewind(w.project(true), undo.Request{Point: w.latestRow().Point, Files: []string{"none"}})
	return r.Undo
}

func (w *world) gitState() string {
	return w.run("git rev-parse HEAD; git ls-files --stage; git stash list --format=%H")
}

func (w *world) ignored() map[string]bool {
	ignored := map[string]bool{}
	for name := range strings.FieldsSeq(w.run("git ls-files --others --ignored --exclude-standard")) {
		ignored[name], w.everIgnored[name] = true, true
	}
	return ignored
}

// mayBeIgnored reports whether some rule of the history has matched a file.
func (w *world) mayBeIgnored(name string) bool {
	for dir := name; dir != "."; dir = filepath.Dir(dir) {
		if w.everIgnored[dir] || dir == "local" || dir == ".env" {
			return true
		}
	}
	return false
}

var linePattern = regexp.MustCompile(`(?m)^[-+ ]*(line\d+)$`)

func linesIn(text string) (lines []string) {
	for _, match := range linePattern.FindAllStringSubmatch(text, -1) {
		lines = append(lines, match[1])
	}
	return lines
}

// allLines returns those that are in a file, in a commit of any ref, or in a stash.
func (w *world) allLines() []string {
	return append(w.tree().lines(), linesIn(w.run("git log -m -p -a --format= --all $(git stash list --format=%H)"))...)
}

func missing(lines, from []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(lines))), func(line string) bool {
		return slices.Contains(from, line)
	})
}

// A tree has the content of each file. That of an empty one is a line break, so that "" is an absent one.
type tree map[string]string

func (w *world) tree() tree {
	all, root := tree{}, os.DirFS(w.dir)
	fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if must(entry, err).Type().IsRegular() {
			all[name] = cmp.Or(string(must(fs.ReadFile(root, name))), "\n")
		}
		return nil
	})
	return all
}

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) lines() []string { return linesIn(strings.Join(slices.Collect(maps.Values(t)), "\n")) }

func (t tree) differing(other tree) []string {
	names := slices.Compact(slices.Sorted(slices.Values(append(t.names(), other.names()...))))
	return slices.DeleteFunc(names, func(name string) bool { return t[name] == other[name] })
}

// blocks reports whether a folder with files stands at a name, or a file where it needs a folder.
func (t tree) blocks(name string) bool {
	return slices.ContainsFunc(t.names(), func(other string) bool {
		return strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
	})
}
