package cli

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/txn/project"
)

// A runner is a command's kong grammar, with what the command does.
type runner interface {
	run(*call, *project.Project) error
}

// A command is a subcommand's names, help text and grammar.
type command struct {
	name      string // one word, or a group and a word
	summary   string
	detail    string
	example   string
	aliases   string // other last words that run it
	guesses   string // words that people try for it, which only get a suggestion
	isDefault bool   // of its group
	grammar   func() runner
	// bare means that the zero grammar is right for a call without arguments, so kong need not run.
	bare bool
	// own means that a .bach in the home folder is not used for a project below it.
	own bool
}

// of returns a new zero grammar of the type T.
func of[T any, P interface {
	*T
	runner
}]() runner {
	return P(new(T))
}

func commands() []command {
	return slices.Concat(resumeCommands, workCommands, backCommands, snapshotCommands, taskCommands, memoryCommands,
		sessionCommands, folderCommands, keyCommands, handoffCommands, hookCommands, mcpCommands, aboutCommands)
}

func (c command) group() string {
	group, _, _ := strings.Cut(c.name, " ")
	return group
}

func isGroup(word string) bool {
	return word == "work" || word == "snapshot" || word == "task" || word == "memory" ||
		word == "hooks" || word == "key"
}

// choices returns the words that may follow group, or start a command if it is "".
func choices(group string) (words []string) {
	for _, c := range commands() {
		if word, inGroup := strings.CutPrefix(c.name, group+" "); inGroup {
			words = append(words, word)
		} else if group == "" && !slices.Contains(words, c.group()) {
			words = append(words, c.group())
		}
	}
	return words
}
