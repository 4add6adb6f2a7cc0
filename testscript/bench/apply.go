package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// apply measures the merge of files that both sides have changed, against git's commit and merge of the same edits.
func (b bench) apply() {
	header("Files that both sides changed", "`snapshot apply`", "Against git's commit and merge")
	b.rounds = 10
	for _, count := range []int{1, 1000} {
		name := filepath.Join(b.dir, fmt.Sprint("apply", count))
		sender, receiver, plain := b.repository(filepath.Base(name)), name+"-receiver", name+"-git"
		// write sets the first or the last line of each file.
		write := func(dir string, first, last int) {
			for n := range count {
				text := fmt.Sprint(first, "\n", strings.Repeat(fmt.Sprintln("file", n), 30), last, "\n")
				check(os.WriteFile(filepath.Join(dir, fmt.Sprint("both", n)), []byte(text), 0o644))
			}
		}
		run := func(dir string, args ...string) { b.run(git(dir, args...)) }
		write(sender, 0, 0)
		run(sender, "add", "-A")
		run(sender, "commit", "-qm", "Both")
		run(sender, "clone", "-q", ".", receiver)
		run(sender, "clone", "-q", ".", plain)
		b.run(b.call(receiver, "init"))
		ours, theirs := 0, 0
		apply := &operation{calls: []call{b.call(receiver, "snapshot", "apply")}, setUp: func() {
			ours++
			write(sender, ours, 0)
			b.run(b.call(sender, "sync", receiver, "--with-changes"))
			write(receiver, ours-1, ours)
		}}
		calls := []call{git(plain, "add", "-A"), git(plain, "commit", "-qm", "Ours"), git(plain, "merge", "-q", "--no-edit", "theirs")}
		commitAndMerge := &operation{calls: calls, setUp: func() {
			theirs++
			run(plain, "switch", "-qC", "theirs")
			write(plain, theirs, theirs-1)
			run(plain, "commit", "-qam", "Theirs")
			run(plain, "switch", "-q", "-")
			write(plain, theirs-1, theirs)
		}}
		b.alternate([]*operation{apply, commitAndMerge})
		row(fmt.Sprint(count), apply.ms(), apply.against(commitAndMerge))
	}
}
