package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type bench struct {
	dir, bach string
	rounds    int
}

// A call is one process.
type call struct {
	dir   string
	args  []string
	stdin string // a file, if any
}

func (b bench) call(dir string, args ...string) call {
	return call{dir: dir, args: append([]string{b.bach}, args...)}
}

func git(dir string, args ...string) call {
	return call{dir: dir, args: append([]string{must(exec.LookPath("git"))}, args...)}
}

// run returns the time from the start of the process to its exit. Output goes to
// a file, so that no pipe is timed, and no configuration of the user's is read.
func (b bench) run(c call) time.Duration {
	out := must(os.OpenFile(filepath.Join(b.dir, "output"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer out.Close()
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, out, out
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + b.dir,
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.invalid", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.invalid",
	}
	if c.stdin != "" {
		in := must(os.Open(c.stdin))
		defer in.Close()
		cmd.Stdin = in
	}
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if err != nil {
		text := must(os.ReadFile(out.Name()))
		log.Panicf("%v: %v\n%s", c.args, err, text[max(0, len(text)-500):])
	}
	return elapsed
}

// measure also returns the peak memory in MiB. It goes through GNU time because
// a child's own figure starts from the size of the process that spawned it.
func (b bench) measure(c call) (time.Duration, float64) {
	report := filepath.Join(b.dir, "memory")
	c.args = append([]string{must(exec.LookPath("time")), "-f", "%M", "-o", report}, c.args...)
	elapsed := b.run(c)
	return elapsed, must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(report)))), 64)) / 1024
}

// An operation is timed again and again. Its set-up is not timed.
type operation struct {
	name  string
	setUp func()
	calls []call
	times []time.Duration
}

// warmUp is the number of rounds that are not timed.
const warmUp = 3

// alternate runs each operation once a round, so that all meet the same noise.
func (b bench) alternate(operations []*operation) {
	for round := -warmUp; round < b.rounds; round++ {
		for _, op := range operations {
			if op.setUp != nil {
				op.setUp()
			}
			var total time.Duration
			for _, c := range op.calls {
				total += b.run(c)
			}
			if round >= 0 {
				op.times = append(op.times, total)
			}
		}
	}
}

func (op *operation) median() float64 {
	slices.Sort(op.times)
	return op.times[len(op.times)/2].Seconds() * 1000
}

func (op *operation) ms() string { return fmt.Sprintf("%.1f ms", op.median()) }

func (op *operation) against(other *operation) string {
	return fmt.Sprintf("%.2fx", op.median()/other.median())
}
