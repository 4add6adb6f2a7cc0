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
	dir := b.filled("large", 50_000)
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

// transcripts measures 200 MB of each host's rows. claude-crash leaves two more
// tasks open each time that it is repeated.
func (b bench) transcripts() {
	dir := b.repository("transcripts")
	header("200 MB transcript", "Speed", "Peak memory")
	for _, recording := range []string{"claude-crash", "claude-trail", "codex-direct", "codex-trail", "gemini-tui", "gemini-trail", "copilot-basic", "qwen-basic", "pi-basic"} {
		path, written := b.repeated(recording, dir, "transcript.jsonl", 200e6)
		op := &operation{calls: []call{b.call(dir, "snapshot", "create", "--from-transcript", path)}}
		_, mib := b.measure(op.calls[0])
		for range 3 {
			op.times = append(op.times, b.run(op.calls[0]))
		}
		row(recording, fmt.Sprintf("%.0f MB/s", float64(written)/1000/op.median()), fmt.Sprintf("%.0f MiB", mib))
	}
}

// repeated writes a recorded transcript again and again under new IDs, up to size.
func (b bench) repeated(recording, dir, name string, size int) (path string, written int) {
	sample := must(os.ReadFile(filepath.Join("testscript", "testdata", "hosts", recording, "transcript.jsonl")))
	sample = bytes.ReplaceAll(sample, []byte("/home/dev/demo"), []byte(dir))
	sample = bytes.ReplaceAll(sample, []byte(`"parentId":null`), []byte(`"parentId":"start"`)) // or pi would take each copy for a rewind
	path = filepath.Join(b.dir, name)
	f := must(os.Create(path))
	w := bufio.NewWriter(f)
	for i := 0; written < size; i++ {
		renamed := sample
		for _, key := range []string{`id":"`, `taskId":"`, `parentId":"`, `rewindTo":"`} {
			renamed = bytes.ReplaceAll(renamed, []byte(key), fmt.Appendf(nil, `%s%d-`, key, i))
		}
		written += must(w.Write(renamed))
	}
	check(w.Flush())
	if size > 1 {
		check(f.Sync())
	}
	check(f.Close())
	return path, written
}

// following measures the hook at the end of a turn, by how much has been read before.
func (b bench) following() {
	var operations []*operation
	header("Transcript", "First hook, all unread", "End of a turn, all read", "Against 1 MB")
	var first []time.Duration
	for _, size := range []int{1e6, 200e6} {
		dir := b.repository(fmt.Sprint("following", size))
		b.run(b.call(dir, "init"))
		path, _ := b.repeated("claude-trail", dir, fmt.Sprint("following", size, ".jsonl"), size)
		stop := b.hook(dir, "Stop", fmt.Sprintf(`"transcript_path":%q,"last_assistant_message":"Done."`, path))
		first = append(first, b.run(stop))
		b.run(b.call(dir, "brief"))
		operations = append(operations, &operation{calls: []call{stop}, setUp: func() { appendTurn(path, dir, 1) }})
	}
	time.Sleep(20 * time.Second) // until then each hook searches that long record for its own event
	b.alternate(operations)
	for i, size := range []string{"1 MB", "200 MB"} {
		row(size, fmt.Sprintf("%.2f s", first[i].Seconds()), operations[i].ms(), operations[i].against(operations[0]))
	}
}

// step measures the output of a step near the start of a 200 MB transcript, and of one near its end.
func (b bench) step() {
	dir := b.repository("step")
	path := filepath.Join(b.dir, ".claude", "projects", "step", "s.jsonl")
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	turns := 0
	for ; turns == 0 || must(os.Stat(path)).Size() < 200e6; turns++ {
		appendTurn(path, dir, 30)
	}
	b.run(b.call(dir, "resume"))
	const stepsPerTurn = 92
	first := &operation{calls: []call{b.call(dir, "trail", "--step", "4")}}
	last := &operation{calls: []call{b.call(dir, "trail", "--step", fmt.Sprint(turns*stepsPerTurn-1))}}
	b.rounds = min(b.rounds, 10)
	b.alternate([]*operation{first, last})
	header("`trail --step` in a 200 MB transcript", "Time")
	row("the first command", first.ms())
	row("the last command", last.ms())
}
