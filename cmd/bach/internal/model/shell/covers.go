package shell

import (
	"slices"
	"strings"
)

// Covers reports whether the check c runs all that another does: it is the same
// command, with nothing that narrows it but what the other has too.
func (c Command) Covers(other Command) bool {
	wide, narrow := c.scope(), other.scope()
	if c.envAssignments() != other.envAssignments() ||
		len(wide) > len(narrow) || !slices.Equal(wide, narrow[:len(wide)]) {
		return false
	}
	rest := narrow[len(wide):]
	switch {
	case slices.ContainsFunc(wide, isFlag), wide[0] == "make": // each word after make is another goal
		return len(rest) == 0
	case wide[0] == "go" && !slices.Contains(c.Words, "./..."): // it runs one package only
		return len(rest) == 0 && !slices.Contains(other.Words, "./...")
	case len(wide) == 1 && !among(checkers, wide[0]): // a word after a bare runner is another task
		return len(rest) == 0
	}
	return !slices.ContainsFunc(rest, mayWiden)
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// mayWiden reports a flag that may add to what runs, as -tags does: any but those that choose among tests.
func mayWiden(word string) bool {
	const choosers = " -run -k -t -g --grep --filter --testNamePattern --test-name-pattern "
	flag, _, _ := strings.Cut(word, "=")
	return isFlag(word) && !among(choosers, flag)
}

// envAssignments returns the variables that are set for the command alone.
func (c Command) envAssignments() string {
	before, _, _ := strings.Cut(c.Text, c.Words[0])
	return before
}

// scope returns the words of a check that decide what it runs.
func (c Command) scope() (words []string) {
	const idle = " -- ./... -v -vv -q -s -x --verbose --quiet --silent -count=1 --no-color " +
		"run rtk time timeout npx bunx "
	for i, word := range c.Words {
		if !among(idle, word) && (i == 0 || c.Words[i-1] != "timeout") || i == len(c.Words)-1 && len(words) == 0 {
			words = append(words, word)
		}
	}
	return words
}
