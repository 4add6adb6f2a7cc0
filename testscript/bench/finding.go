package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// resuming measures resume among 2,000 transcripts of other projects, for each host
// that keeps them in files, against jq reading the project's own 20 MB.
func (b bench) resuming() {
	header("`resume` of 20 MB, among 2,000 transcripts", "Time", "Against `jq empty`")
	slug := func(dir string) string { return strings.ReplaceAll(dir, "/", "-") }
	idOf := func(recording string) string { // these hosts name a transcript for its session
		rows := must(os.ReadFile(filepath.Join("testscript", "testdata", "hosts", recording, "transcript.jsonl")))
		return gjson.GetBytes(rows, `..#(sessionId!="").sessionId`).Str
	}
	for _, h := range []struct {
		recording string
		place     func(dir string) string // in the home folder
	}{
		{"claude-trail", func(dir string) string {
			return ".claude/projects/" + slug(dir) + "/" + idOf("claude-trail") + ".jsonl"
		}},
		{"codex-trail", func(dir string) string { return ".codex/sessions/2026/01/01/rollout-" + slug(dir) + ".jsonl" }},
		{"copilot-basic", func(dir string) string { return ".copilot/session-state/" + slug(dir) + "/events.jsonl" }},
		{"qwen-basic", func(dir string) string {
			return ".qwen/projects/" + slug(dir) + "/chats/" + idOf("qwen-basic") + ".jsonl"
		}},
		{"pi-basic", func(dir string) string { return ".pi/agent/sessions/-" + slug(dir) + "--/session.jsonl" }},
		{"gemini-trail", func(dir string) string { return ".gemini/tmp/" + slug(dir) + "/chats/session-1.jsonl" }},
	} {
		b := b
		b.dir, b.rounds = filepath.Join(b.dir, h.recording), min(b.rounds, 10)
		check(os.Mkdir(b.dir, 0o755))
		write := func(dir string, size int) string {
			check(os.MkdirAll(filepath.Dir(filepath.Join(b.dir, h.place(dir))), 0o755))
			path, _ := b.repeated(h.recording, dir, h.place(dir), size)
			if strings.HasPrefix(h.recording, "gemini") {
				check(os.WriteFile(filepath.Join(path, "..", "..", ".project_root"), []byte(dir), 0o644))
			}
			return path
		}
		for i := range 2000 {
			write(filepath.Join(b.dir, fmt.Sprint("other", i)), 1)
		}
		dir := b.repository("project")
		jq := &operation{calls: []call{{args: []string{must(exec.LookPath("jq")), "empty", write(dir, 20e6)}}}}
		resume := &operation{calls: []call{b.call(dir, "resume")}, setUp: func() {
			check(os.RemoveAll(filepath.Join(dir, ".bach")))
			check(os.RemoveAll(filepath.Join(dir, ".git", "bach")))
		}}
		b.alternate([]*operation{resume, jq})
		row(strings.Split(h.recording, "-")[0], resume.ms(), resume.against(jq))
	}
}

// machine measures what looks beyond one project.
func (b bench) machine() {
	b.dir = filepath.Join(b.dir, "machine")
	check(os.Mkdir(b.dir, 0o755))
	first := b.repository("project")
	b.work(first)
	for i := range 99 {
		dir := fmt.Sprint(first, i)
		check(os.CopyFS(dir, os.DirFS(first)))
		b.run(b.call(dir, "task", "add", sentence(7)))
	}
	global := b.hook(b.dir, "UserPromptSubmit", `"prompt":"Hello"`)
	global.args = append(global.args, "--global")
	projects, gitLog := &operation{calls: []call{b.call(b.dir, "projects")}}, &operation{calls: []call{git(first, "log", "-20")}}
	hook, alone := &operation{calls: []call{global}}, &operation{calls: []call{b.call(b.dir)}}
	b.alternate([]*operation{projects, gitLog, hook, alone})
	header("Across the machine", "Result")
	row("`projects`, with 100", projects.ms()+", "+projects.against(gitLog)+" `git log -20`")
	row("a global hook outside any project", fmt.Sprintf("%s, %.1f ms more than `bach` alone", hook.ms(), hook.median()-alone.median()))
}

// crowd measures the slowest hook when eight work trees fire theirs at once, and a
// start with a fork pending, by the length of history.
func (b bench) crowd() {
	main := b.repository("crowd")
	b.run(b.call(main, "init"))
	var group sync.WaitGroup
	times := make([][]time.Duration, 8)
	for i := range times {
		dir := fmt.Sprint(main, i)
		b.run(git(main, "worktree", "add", "-q", dir))
		var calls []call
		for turn := range 50 {
			id := fmt.Sprint("s", i, "-", turn/10)
			for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} {
				calls = append(calls, b.hookOf(id, dir, event, fmt.Sprintf(`"prompt":%q`, sentence(20))))
			}
		}
		group.Go(func() {
			for _, c := range calls {
				times[i] = append(times[i], b.run(c))
			}
		})
	}
	group.Wait()
	var starts []*operation
	for _, n := range []int{100, 10_000} {
		dir, other := b.imported(fmt.Sprint("forked", n), n), b.repository(fmt.Sprint("fork", n))
		for _, c := range []call{
			b.call(dir, "snapshot", "load"), b.call(dir, "task", "add", "here"), b.call(other, "task", "add", "there"),
			b.call(other, "snapshot", "create"), b.call(dir, "sync", "--force", other),
		} {
			b.run(c)
		}
		starts = append(starts, &operation{calls: []call{b.hook(dir, "SessionStart", `"source":"startup"`)}})
	}
	b.alternate(starts)
	header("Work trees and forks", "Result")
	row("the slowest of 1,600 hooks, from eight work trees at once", fmt.Sprintf("%.2f s", slices.Max(slices.Concat(times...)).Seconds()))
	row("a start with a fork pending, at 10,000 snapshots", starts[1].against(starts[0])+" that at 100")
}
