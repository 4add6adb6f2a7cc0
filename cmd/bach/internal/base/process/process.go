// Package process identifies a process by a mark, "PID@START", which stays unambiguous
// when the system reuses the PID.
package process

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// info is what the system says of a process that is alive.
type info struct {
	parent  int
	name    string
	started string
}

// Of returns the mark of a process, or "" if it is not seen to be alive.
func Of(pid int) string {
	p, alive := look(pid)
	if !alive {
		return ""
	}
	return fmt.Sprint(pid, "@", p.started)
}

// Alive reports whether the process that has this mark is still running.
func Alive(mark string) bool {
	number, _, _ := strings.Cut(mark, "@")
	pid, err := strconv.Atoi(number)
	return err == nil && Of(pid) == mark
}

// Caller returns the mark of the process that started this one, past any shells, if that
// is the named program or one that runs JavaScript.
func Caller(program string) string {
	p, pid := info{name: "sh", parent: os.Getppid()}, 0
	for slices.Contains([]string{"sh", "bash", "dash", "zsh", "fish", "env", "timeout"}, p.name) {
		pid = p.parent
		p, _ = look(pid) // one that is gone has no name
	}
	names := []string{program, "." + program, "node", "bun", "MainThread"}
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(p.name, name) }) {
		return ""
	}
	return Of(pid)
}
