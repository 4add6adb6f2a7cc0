package hosts_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

var recordings = flag.String("recordings", "../../../../../testscript/testdata/hosts/*", "the folders of recorded sessions, as HOST-CASE or HOST/CASE")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A recording is what a real client did against a scripted model.
type recording struct {
	Host        string             `json:"host"`
	Cwd         string             `json:"cwd"`
	Transcripts map[string]outcome `json:"transcripts"`
	dir         string
}

type outcome struct {
	Session string `json:"session_id"`
	Tasks   []struct {
		Title  string `json:"title"`
		Status string `json:"status"`
	} `json:"tasks"`
	// TasksNeedTranscript means that no hook reports the host's task list.
	TasksNeedTranscript bool `json:"tasks_need_transcript"`

	Prompts []string `json:"user_prompts"`
	Reply   string   `json:"last_assistant_text"`
	Files   []string `json:"files_edited"`
	Tokens  struct {
		Last int64 `json:"last_request_prompt"`
	} `json:"tokens"`
	Events []event `json:"events"`
	// HookPrompts, if set, are those that the hooks have, where only the transcript has all.
	HookPrompts []string `json:"hook_prompts"`
}

type event struct {
	Event   string `json:"event"`
	Text    string `json:"text"`
	Path    string `json:"path"`
	Answer  string `json:"answer"`
	Command string `json:"command"`
	Exit    int    `json:"exit"`
	Commit  string `json:"commit"`
	Comment string `json:"comment"`
	Later   bool   `json:"comment_is_next_prompt"`
}

// String words an event as describe words an entry.
func (e event) String() string {
	switch e.Event {
	case "slash":
		if strings.HasPrefix(e.Text, "/rename") { // leaves no trace
			return ""
		}
		return "prompt " + e.Text
	case "question":
		return "answer " + e.Text + " " + e.Answer
	case "command":
		return strings.TrimSuffix(fmt.Sprintf("command %s %d\ncommit %s", e.Command, e.Exit, e.Commit), "\ncommit ")
	case "rejected":
		if e.Later {
			e.Comment = ""
		}
		return strings.TrimSpace("rejection " + e.Command + " " + e.Comment)
	}
	return strings.TrimSpace(e.Event + " " + e.Text + e.Path + e.Command)
}

func describe(e format.Entry) string {
	switch {
	case e.Kind == format.ReplyEntry, e.Kind == format.HostEntry, e.Outcome == format.Finished:
		return ""
	case e.Kind == format.StopEntry:
		return string(e.Outcome)
	case e.Kind == format.CompactionEntry && strings.HasPrefix(e.Text, "MOCK-SUMMARY"):
		return "compaction"
	case e.Kind == format.CommandEntry:
		return fmt.Sprint("command ", e.Text, " ", e.Exit)
	case e.Kind == format.CommitEntry:
		return "commit " + e.Commit
	}
	return strings.Join(slices.DeleteFunc([]string{string(e.Kind), e.About, e.Text, e.Path}, func(s string) bool { return s == "" }), " ")
}

func lines[T any](items []T, word func(T) string) (all string) {
	for _, item := range items {
		if text := word(item); text != "" {
			all += text + "\n"
		}
	}
	return all
}

// A trial is a recording, played in a project of its own.
type trial struct {
	*testing.T
	recording
	root, transcript string
	want             outcome
	name             string // of the main transcript
}

func (r recording) trial(t *testing.T) trial {
	tr := trial{T: t, recording: r, root: must(filepath.EvalSymlinks(t.TempDir())), name: "transcript.jsonl"}
	if _, usual := r.Transcripts[tr.name]; !usual {
		tr.name = slices.Min(slices.Collect(maps.Keys(r.Transcripts)))
	}
	tr.want, tr.transcript = r.Transcripts[tr.name], filepath.Join(t.TempDir(), tr.name)
	must(0, os.MkdirAll(filepath.Join(tr.root, ".bach", "snapshots"), 0o700))
	return tr
}

func (tr trial) project() *project.Project {
	return must(project.Find(tr.root, project.Options{Now: time.Now}))
}

func (tr trial) file(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(tr.dir, name)))), tr.Cwd, filepath.ToSlash(tr.root))
}

// hook plays a payload, if it is about the main session.
func (tr trial) hook(payload string) {
	m, _ := must(hosts.Named(tr.Host)).Receive(strings.NewReader(payload))
	if e, ok := m.Event(capture.Setting(tr.project()), tr.root); ok && e.Session == tr.want.Session {
		e.Transcript = tr.transcript
		must(hook.Record(tr.project(), e))
	}
}

func (tr trial) hooks() {
	for payload := range strings.Lines(tr.file("hooks.jsonl")) {
		tr.hook(payload)
	}
}

func (tr trial) write(text string) { must(0, os.WriteFile(tr.transcript, []byte(text), 0o600)) }

// check compares a snapshot with what the recording is known to hold.
func (tr trial) check(hadTranscript bool) {
	snap := tr.project().Folder().Inline(must(tr.project().Get(""))).Snapshot
	x := snap.Summary.Sessions[0]
	var tasks, wantTasks, files, prompts []string
	for _, task := range slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks) {
		tasks = append(tasks, task.Title+" "+string(task.Status))
	}
	for _, task := range tr.want.Tasks {
		if hadTranscript || !tr.want.TasksNeedTranscript {
			wantTasks = append(wantTasks, task.Title+" "+string(host.StatusOf(task.Status)))
		}
	}
	for _, f := range snap.Files {
		files = append(files, f.Path)
	}
	for _, e := range x.Trail {
		if e.Kind == format.PromptEntry && !strings.HasPrefix(strings.ToLower(strings.TrimPrefix(e.Text, "/")), "explain") {
			prompts = append(prompts, e.Text)
		}
	}
	same := func(what string, got, want []string) {
		if !slices.Equal(got, want) {
			tr.Errorf("%s = %q, want %q", what, got, want)
		}
	}
	same("session", []string{x.Host, x.ID}, []string{tr.Host, tr.want.Session})
	same("tasks", slices.Sorted(slices.Values(tasks)), slices.Sorted(slices.Values(wantTasks)))
	same("files", slices.Sorted(slices.Values(files)), slices.Sorted(slices.Values(tr.want.Files)))
	if !hadTranscript && tr.want.HookPrompts != nil {
		tr.want.Prompts = tr.want.HookPrompts
	}
	same("prompts", prompts, tr.want.Prompts)
	if !hadTranscript {
		return
	}
	if tr.want.Events == nil {
		same("reply and tokens", []string{x.Reply, fmt.Sprint(*cmp.Or(x.Tokens, new(int64)))}, []string{tr.want.Reply, fmt.Sprint(tr.want.Tokens.Last)})
	} else if got, want := lines(withoutOtherCalls(x.Trail), describe), lines(tr.want.Events, event.String); got != want {
		tr.Errorf("the trail is\n%s\nwant\n%s", got, want)
	}
	if replies := slices.DeleteFunc(slices.Clone(x.Trail), func(e format.Entry) bool { return e.Kind != format.ReplyEntry }); tr.want.Events != nil &&
		len(slices.CompactFunc(slices.Clone(replies), func(a, b format.Entry) bool {
			return strings.HasSuffix(a.Text, b.Text) || strings.HasSuffix(b.Text, a.Text)
		})) < len(replies) {
		tr.Errorf("a reply is there twice:\n%s", lines(replies, func(e format.Entry) string { return e.Text }))
	}
}

func (tr trial) save() {
	row, _, err := snapshot.Save(tr.project(), snapshot.SaveRequest{})
	must(row, err)
}

// However a session comes in, it comes out the same.
var ways = map[string]func(tr trial){
	"transcript": func(tr trial) {
		tr.write(tr.file(tr.name))
		row, _, err := snapshot.SaveTranscript(tr.project(), tr.transcript, snapshot.SaveRequest{})
		must(row, err)
		tr.check(true)
	},
	"hooks": func(tr trial) {
		tr.hooks()
		tr.save()
		tr.check(false)
	},
	"hooks, then the transcript": func(tr trial) {
		tr.hooks()
		tr.write(tr.file(tr.name))
		tr.save()
		tr.check(true)
	},
	"the transcript, then hooks": func(tr trial) {
		tr.write(tr.file(tr.name))
		tr.hooks()
		tr.save()
		tr.check(true)
	},
	"a transcript that grows by torn pieces, is replaced and vanishes": func(tr trial) {
		text := tr.file(tr.name)
		must(hook.Record(tr.project(), session.Event{Kind: session.Start, Host: tr.Host, Session: tr.want.Session, Transcript: tr.transcript}))
		for end := 0; end < len(text); end += 1500 {
			tr.write(text[:end])
			must(briefing.Brief(tr.project(), ""))
		}
		for _, version := range []string{text, text[:len(text)/2], "\n" + text, "{\"novel\":1}\nnot JSON\n"} {
			tr.write(version)
			must(briefing.Brief(tr.project(), ""))
		}
		must(0, os.Remove(tr.transcript))
		tr.save()
		tr.check(true)
	},
}

func TestEveryHostGivesWhatWasRecorded(t *testing.T) {
	t.Setenv("GIT_CEILING_DIRECTORIES", must(filepath.EvalSymlinks(os.TempDir())))
	t.Setenv("HOME", t.TempDir())
	recorded := map[string]bool{}
	for _, dir := range must(filepath.Glob(*recordings)) {
		r := recording{dir: dir}
		must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &r))
		if _, err := hosts.Named(r.Host); err != nil {
			t.Error(err)
			continue
		}
		recorded[r.Host] = true
		_, err := os.Stat(filepath.Join(dir, "hooks.jsonl"))
		for name, way := range ways {
			if err != nil && strings.Contains(name, "hooks") && must(hosts.Named(r.Host)).File == "" {
				continue
			}
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) { way(r.trial(t)) })
		}
	}
	for _, name := range hosts.Names() {
		if !recorded[name] && *recordings == flag.Lookup("recordings").DefValue {
			t.Errorf("%s has no recording", name)
		}
	}
}

// withoutOtherCalls leaves out what the recordings' lists of events do not have.
func withoutOtherCalls(entries []format.Entry) []format.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e format.Entry) bool {
		return e.Kind == format.CallEntry || e.Kind == format.InstructionEntry
	})
}
