package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// turn measures all the hooks of a turn of 10 shell commands, 10 edits and 10 reads, in a repository of
// 50,000 files with automatic sync, beside twenty commits to a shadow repository. No hook fires for a read.
func (b bench) turn() {
	dir := b.filled("turn", 50_000)
	check(os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(".env\nnode_modules/\n"), 0o644))
	check(os.WriteFile(filepath.Join(dir, ".env"), []byte("PORT=80\n"), 0o644))
	b.run(b.call(dir, "sync", dir+"-folder", "--auto", "--with-changes"))
	shadow := b.shadow(dir)
	usual := []string{
		"git status", "rg parser", "go build ./...", "go test ./...", "git diff",
		"gofmt -w .", "ls pkg1", "go vet ./...", "go generate ./...", "go test ./...",
	}
	writing := slices.Repeat([]string{"python3 fix.py"}, 10)
	header("A turn with 50,000 files and automatic sync", "All its hooks", "Against 20 shadow commits",
		"The prompt's", "Before commands", "Around edits", "The last")
	b.turns(dir, "2 of its 10 commands write", usual, shadow)
	b.turns(dir, "all 10 write", writing, shadow)
	for i := range 100_000 {
		sub := filepath.Join(dir, "node_modules", fmt.Sprint("dep", i/100))
		check(os.MkdirAll(sub, 0o755))
		check(os.WriteFile(filepath.Join(sub, fmt.Sprint(i%100, ".js")), nil, 0o644))
	}
	b.turns(dir, "and 100,000 files are in an ignored `node_modules`", writing, shadow)
}

func (b bench) turns(dir, name string, commands []string, shadow []call) {
	const rounds = 9
	all, prompt, shell, edits, stop := new(operation), new(operation), new(operation), new(operation), new(operation)
	commits, transcript := new(operation), fmt.Sprintf(`"transcript_path":%q,`, dir+".jsonl")
	addLine := func(path string) {
		path = filepath.Join(dir, path)
		check(os.WriteFile(path, append(must(os.ReadFile(path)), sentence(80)+"\n"...), 0o644))
	}
	for range rounds {
		var beforeCommands, aroundEdits time.Duration
		opening := b.run(b.hook(dir, "UserPromptSubmit", transcript+fmt.Sprintf(`"prompt":%q`, sentence(20))))
		for _, command := range commands {
			path := filepath.Join(fmt.Sprint("pkg", random.IntN(20)), "1.go")
			call := fmt.Sprintf(`"tool_name":"Edit","tool_use_id":"%d","tool_input":{"file_path":%q}`, random.Uint32(), path)
			aroundEdits += b.run(b.hook(dir, "PreToolUse", transcript+call))
			addLine(path)
			aroundEdits += b.run(b.hook(dir, "PostToolUse", transcript+call))
			beforeCommands += b.run(b.hook(dir, "PreToolUse", fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q}`, command)))
			if slices.Contains([]string{"gofmt -w .", "go generate ./...", "python3 fix.py"}, command) {
				addLine(filepath.Join(fmt.Sprint("pkg", random.IntN(20)), "1.go"))
			}
		}
		appendTurn(dir+".jsonl", dir, 10)
		closing := b.run(b.hook(dir, "Stop", transcript+`"last_assistant_message":"Done."`))
		time.Sleep(300 * time.Millisecond) // the user reads, and the hook's child sends
		addLine("pkg0/1.go")
		for op, took := range map[*operation]time.Duration{
			prompt: opening, shell: beforeCommands, edits: aroundEdits, stop: closing,
			all: opening + beforeCommands + aroundEdits + closing, commits: 20 * (b.run(shadow[0]) + b.run(shadow[1])),
		} {
			op.times = append(op.times, took)
		}
	}
	row(name, all.ms(), all.against(commits), prompt.ms(), shell.ms(), edits.ms(), stop.ms())
}
