package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// checkpoints measures the hooks that take one, beside a commit of all files to a shadow repository.
func (b bench) checkpoints() {
	header("Files", "Shadow commit", "Hook before a shell command", "Hook after an edit")
	var dir string
	for _, n := range []int{100, 50_000} {
		dir = b.filled(fmt.Sprint("checkpoints", n), n)
		b.run(b.call(dir, "init"))
		shadow := []string{"--git-dir=" + dir + "-shadow", "--work-tree=."}
		b.run(git(b.dir, "init", "-q", "--bare", dir+"-shadow"))
		commit := []call{git(dir, append(shadow, "add", "-A")...), git(dir, append(shadow, "-c", "gc.auto=0", "commit", "-qm", "checkpoint")...)}
		change := func() { edit(dir) }
		operations := []*operation{
			{setUp: change, calls: commit},
			{setUp: change, calls: []call{b.hook(dir, "PreToolUse", `"tool_name":"Bash","tool_input":{"command":"git checkout ."}`)}},
			{setUp: change, calls: []call{b.hook(dir, "PostToolUse", `"tool_name":"Edit","tool_input":{"file_path":"main.go"}`)}},
		}
		b := b
		b.rounds = min(b.rounds, 1_000_000/n)
		b.alternate(operations)
		row(strconv.Itoa(n), operations[0].ms(), operations[1].against(operations[0]), operations[2].against(operations[0]))
	}
	for i := range 5000 {
		check(os.WriteFile(filepath.Join(dir, fmt.Sprint("pkg", i/100), fmt.Sprint(i%100, ".go")), []byte(sentence(300)), 0o644))
	}
	elapsed, mib := b.measure(b.hook(dir, "PreToolUse", `"tool_name":"Bash","tool_input":{"command":"git checkout ."}`))
	fmt.Printf("\nWith 5,000 changed files the hook takes %.2f s and %.0f MiB.\n", elapsed.Seconds(), mib)
}
