package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// largeTree measures a save where git has 50,000 files to look at.
func (b bench) largeTree() {
	dir := b.repository("large")
	for d := range 500 {
		sub := filepath.Join(dir, fmt.Sprint("pkg", d))
		check(os.Mkdir(sub, 0o755))
		for f := range 100 {
			check(os.WriteFile(filepath.Join(sub, fmt.Sprint(f, ".go")), fmt.Appendf(nil, "package p // %d\n", f), 0o644))
		}
	}
	time.Sleep(time.Second) // git reads again any file that is as new as its index
	b.run(git(dir, "add", "."))
	b.run(git(dir, "commit", "-q", "-m", "Add packages"))
	b.work(dir)
	b.run(call{args: []string{"sync"}})
	operations := []*operation{
		{name: "`snapshot create`", setUp: func() { edit(dir) }, calls: []call{b.call(dir, "snapshot", "create")}},
		{name: "`git status`", calls: []call{git(dir, "--no-optional-locks", "status")}},
		{name: "`git add` + `git commit`", calls: commit(dir)},
	}
	b.rounds = min(b.rounds, 30)
	b.alternate(operations)
	header("With 50,000 files", "Time")
	for _, op := range operations {
		row(op.name, op.ms())
	}
}

// transcripts measures 200 MB of each host's rows: a recorded session, repeated
// under new IDs. Claude Code's leaves two more tasks open each time.
func (b bench) transcripts() {
	const size = 200e6
	dir := b.repository("transcripts")
	header("200 MB transcript", "Speed", "Peak memory")
	for _, recording := range []string{"claude-crash", "codex-direct", "gemini-tui"} {
		sample := must(os.ReadFile(filepath.Join("testscript", "testdata", "hosts", recording, "transcript.jsonl")))
		sample = bytes.ReplaceAll(sample, []byte("/home/dev/demo"), []byte(dir))
		path := filepath.Join(b.dir, "transcript.jsonl")
		f := must(os.Create(path))
		w, written := bufio.NewWriter(f), 0
		for i := 0; written < size; i++ {
			renamed := bytes.ReplaceAll(sample, []byte(`id":"`), fmt.Appendf(nil, `id":"%d-`, i))
			written += must(w.Write(bytes.ReplaceAll(renamed, []byte(`taskId":"`), fmt.Appendf(nil, `taskId":"%d-`, i))))
		}
		check(w.Flush())
		check(f.Sync())
		check(f.Close())
		op := &operation{calls: []call{b.call(dir, "snapshot", "create", "--from-transcript", path)}}
		_, mib := b.measure(op.calls[0])
		for range 3 {
			op.times = append(op.times, b.run(op.calls[0]))
		}
		row(recording, fmt.Sprintf("%.0f MB/s", float64(written)/1000/op.median()), fmt.Sprintf("%.0f MiB", mib))
	}
}
