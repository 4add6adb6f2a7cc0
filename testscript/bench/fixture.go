package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	random     = rand.New(rand.NewPCG(1, 2))
	vocabulary = strings.Fields(`parser lexer token index cache retry upload schema migration timeout session branch
		check rename split remove document measure because after before without the a in of when fails returns
		empty large nested unicode request handler config fixture release error message test coverage flag`)
)

func sentence(words int) string {
	picked := make([]string, words)
	for i := range picked {
		picked[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(picked, " ")
}

// edit gives the repository's one source file 3 KB of new text.
func edit(dir string) {
	check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(sentence(1000)[:3000]), 0o644))
}

func commit(dir string) []call {
	return []call{git(dir, "add", "main.go"), git(dir, "commit", "-q", "-m", "Change the parser")}
}

// repository makes a work tree with 20 commits.
func (b bench) repository(name string) string {
	dir := filepath.Join(b.dir, name)
	check(os.Mkdir(dir, 0o755))
	b.run(git(dir, "init", "-q", "-b", "main"))
	for range 20 {
		edit(dir)
		for _, c := range commit(dir) {
			b.run(c)
		}
	}
	return dir
}

// randomWords returns n bytes of words that compress as badly as any text does.
func randomWords(n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "abcdefghijklmnopqrstuvwxyz    "[random.IntN(30)]
	}
	return string(text)
}

// work gives a project 20 tasks, 20 notes, a session of 30 turns and a changed file. Its 20 newest snapshots are
// saves of that, which is long enough to have blobs.
func (b bench) work(dir string) {
	for range 20 {
		b.run(b.call(dir, "task", "add", sentence(7)))
		b.run(b.call(dir, "memory", "write", sentence(15)))
	}
	transcript := dir + ".jsonl"
	b.run(b.hook(dir, "SessionStart", `"source":"startup"`))
	for range 30 {
		appendExchange(transcript, dir, randomWords(700), 1)
		b.run(b.hook(dir, "Stop", fmt.Sprintf(`"transcript_path":%q`, transcript)))
	}
	for range 20 {
		edit(dir)
		b.run(b.call(dir, "snapshot", "create"))
	}
}

// writeRows writes n rows for import, each with 20 tasks and 20 notes.
func writeRows(path string, n int) {
	f := must(os.Create(path))
	w := bufio.NewWriter(f)
	enc := json.NewEncoder(w)
	start := time.Now().Add(-time.Duration(n+1) * time.Minute)
	for i := range n {
		row := struct {
			ID      int      `json:"id"`
			Session string   `json:"session_id"`
			Type    string   `json:"snapshot_type"`
			Name    string   `json:"name"`
			Created string   `json:"created_at"`
			Tasks   []string `json:"open_tasks"`
			Notes   []string `json:"working_memory"`
		}{ID: i + 1, Session: "session_20260208_101500_7f3a", Type: "manual", Name: fmt.Sprint("checkpoint ", i+1)}
		row.Created = start.Add(time.Duration(i) * time.Minute).Format(time.RFC3339)
		for range 20 {
			row.Tasks, row.Notes = append(row.Tasks, sentence(7)), append(row.Notes, sentence(15))
		}
		check(enc.Encode(row))
	}
	check(w.Flush())
	check(f.Close())
}

// hook returns the call of Claude Code's hook for an event of the session "s".
func (b bench) hook(dir, event, fields string) call { return b.hookOf("s", dir, event, fields) }

func (b bench) hookOf(session, dir, event, fields string) call {
	f := must(os.CreateTemp(b.dir, "event"))
	must(fmt.Fprintf(f, `{"session_id":%q,"cwd":%q,"hook_event_name":%q,%s}`, session, dir, event, fields))
	check(f.Close())
	c := b.call(dir, "hook", "claude")
	c.stdin = f.Name()
	return c
}

// appendTurn adds a turn to a transcript of Claude Code: a prompt, so many times
// a read, an edit and a test, and a reply.
func appendTurn(path, dir string, steps int) { appendExchange(path, dir, sentence(25), steps) }

func appendExchange(path, dir, prompt string, steps int) {
	f := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	row := func(kind, content string) {
		must(fmt.Fprintf(f, `{"type":%q,"sessionId":"s","cwd":%q,"timestamp":%q,"message":{"content":%s}}`+"\n", kind, dir, time.Now().Format(time.RFC3339Nano), content))
	}
	row("user", strconv.Quote(prompt))
	for _, call := range slices.Repeat([]string{`"Read","input":{"file_path":"main.go"}`, `"Edit","input":{"file_path":"main.go"}`, `"Bash","input":{"command":"go test ./..."}`}, steps) {
		id := random.Uint32()
		row("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"%d","name":%s}]`, id, call))
		row("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"%d","content":%q}]`, id, sentence(300)))
	}
	row("assistant", strconv.Quote(sentence(60)))
	check(f.Close())
}

// imported makes a repository with n snapshots.
func (b bench) imported(name string, n int) string {
	dir, rows := b.repository(name), filepath.Join(b.dir, "rows.jsonl")
	writeRows(rows, n)
	b.run(b.call(dir, "snapshot", "import", rows))
	b.run(call{args: []string{"sync"}})
	return dir
}

// filled makes a repository of n files.
func (b bench) filled(name string, n int) string {
	dir := b.repository(name)
	for i := range n {
		sub := filepath.Join(dir, fmt.Sprint("pkg", i/100))
		check(os.MkdirAll(sub, 0o755))
		check(os.WriteFile(filepath.Join(sub, fmt.Sprint(i%100, ".go")), fmt.Appendf(nil, "package p // %d\n", i%100), 0o644))
	}
	time.Sleep(time.Second) // git reads again any file that is as new as its index
	b.run(git(dir, "add", "."))
	b.run(git(dir, "commit", "-q", "-m", "Add packages"))
	return dir
}
