package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// month measures what 500 turns in 25 sessions leave on one machine, with a git remote, carried edits and checkpoints.
// Each turn edits three of 30 files and runs a command, and every tenth is committed.
func (b bench) month() {
	dir := b.repository("month")
	b.run(git(b.dir, "init", "-q", "--bare", dir+".git"))
	b.run(git(dir, "remote", "add", "origin", dir+".git"))
	b.run(git(dir, "push", "-qu", "origin", "main"))
	b.run(b.call(dir, "key", "new"))
	b.run(b.call(dir, "sync", "--remote", "origin", "--auto", "--with-changes"))
	for turn := range 500 {
		session := fmt.Sprint("s", turn/20)
		transcript, prompt := filepath.Join(b.dir, session+".jsonl"), sentence(40)
		hook := func(event, fields string) {
			b.run(b.hookOf(session, dir, event, fmt.Sprintf(`"transcript_path":%q,%s`, transcript, fields)))
		}
		if turn%20 == 0 {
			hook("SessionStart", `"source":"startup"`)
		}
		hook("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt))
		for range 3 {
			name := fmt.Sprint("file", random.IntN(30), ".go")
			f := must(os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
			must(f.WriteString(strings.ReplaceAll(sentence(60), " in ", "\n")))
			check(f.Close())
			hook("PostToolUse", fmt.Sprintf(`"tool_name":"Edit","tool_input":{"file_path":%q}`, name))
		}
		hook("PreToolUse", `"tool_name":"Bash","tool_input":{"command":"make"}`)
		if turn%10 == 9 {
			b.run(git(dir, "add", "."))
			b.run(git(dir, "commit", "-qm", sentence(6)))
			b.run(git(dir, "push", "-q"))
		}
		appendExchange(transcript, dir, prompt, 3)
		hook("Stop", `"last_assistant_message":"Done."`)
		time.Sleep(100 * time.Millisecond) // for the hook's child, which pushes
	}
	b.run(b.call(dir, "sync"))
	header("After 500 turns with a remote, edits and checkpoints", "Bytes", "Blocks of 4 KiB")
	var bytes, blocks int64
	counted := map[string]fs.FileInfo{} // by name, which hard links share
	for _, folder := range append(must(filepath.Glob(filepath.Join(dir, ".git", "bach*"))), filepath.Join(dir, ".bach")) {
		check(filepath.WalkDir(folder, func(_ string, d fs.DirEntry, err error) error {
			if err == nil && !os.SameFile(counted[d.Name()], must(d.Info())) {
				counted[d.Name()] = must(d.Info())
				size := counted[d.Name()].Size()
				bytes, blocks = bytes+size, blocks+(size+4095)/4096*4096
			}
			return err
		}))
	}
	row("`.bach`, and what bach keeps in `.git`", fmt.Sprintf("%.1f MB", float64(bytes)/1e6), fmt.Sprintf("%.1f MB", float64(blocks)/1e6))
}
