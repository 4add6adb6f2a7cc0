package shell

import (
	"slices"
	"strconv"
	"strings"
)

// Runs reports whether the line calls a program with one of some words, which have a space around each.
func (line CommandLine) Runs(name, words string) bool {
	return slices.ContainsFunc(line, func(c Command) bool {
		isProgram := func(word string) bool { return program(word) == name }
		return slices.ContainsFunc(c.Words[:min(len(c.Words), 2)], isProgram) &&
			slices.ContainsFunc(c.Words, func(word string) bool { return among(words, word) })
	})
}

// HidesAny reports whether any of the line's commands could fail and leave it exiting with 0.
func (line CommandLine) HidesAny() bool {
	return slices.ContainsFunc(line, func(c Command) bool { return c.Hidden })
}

// Dir returns where the line runs its first check, or else its last command.
func (line CommandLine) Dir() string {
	if checks := line.Checks(); len(checks) > 0 {
		return checks[0].Dir
	}
	if len(line) == 0 {
		return ""
	}
	return line[len(line)-1].Dir
}

// Gist returns a short line that has the same checks and outward acts in the same
// directories, and writes if this one does.
func (line CommandLine) Gist() string {
	const longest = 300
	var kept []string
	writes := false
	for _, c := range line {
		text := c.Text
		for _, file := range c.Outputs {
			text += " >" + strconv.Quote(file)
		}
		if act := c.outward(); act != "" && len(text) > longest {
			text = act
		}
		if (c.Words[0] == "cd" || c.writes() && !writes || c.isCheck() || c.outward() != "") && len(text) <= longest {
			kept, writes = append(kept, text), writes || c.writes()
		}
	}
	return strings.Join(kept[:min(len(kept), 8)], "\n")
}
