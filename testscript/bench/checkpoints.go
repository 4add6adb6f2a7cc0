package main

import (
	"fmt"
	"math/rand/v2"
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
		commit := b.shadow(dir)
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
	b.largeRewind()
}

// shadow makes a shadow repository for a directory, and returns the calls that commit all files to it.
func (b bench) shadow(dir string) []call {
	b.run(git(b.dir, "init", "-q", "--bare", dir+"-shadow"))
	inShadow := func(args ...string) call {
		return git(dir, append([]string{"--git-dir=" + dir + "-shadow", "--work-tree=.", "-c", "gc.auto=0"}, args...)...)
	}
	return []call{inShadow("add", "-A"), inShadow("commit", "-qm", "checkpoint")}
}

// largeRewind measures a rewind that deletes 500 MB of photos, and its way back.
func (b bench) largeRewind() {
	dir, photo := b.repository("photos"), make([]byte, 15_625_000)
	b.run(b.call(dir, "snapshot", "create", "empty"))
	for i := range 32 {
		rand.NewChaCha8([32]byte{byte(i)}).Read(photo)
		check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".jpg")), photo, 0o644))
	}
	there, thereMiB := b.measure(b.call(dir, "rewind", "c1"))
	back, backMiB := b.measure(b.call(dir, "rewind", "c3"))
	must(os.Stat(filepath.Join(dir, "31.jpg")))
	fmt.Printf("A rewind that deletes 500 MB takes %.1f s and %.0f MiB, and its way back %.1f s and %.0f MiB.\n",
		there.Seconds(), thereMiB, back.Seconds(), backMiB)
}
