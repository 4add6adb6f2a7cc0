package shell

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

var readsEnvironment = phrase.Pattern(`(?i)process\.env|os\.environ|getenv|\benv:|\bENV\b[\[.)]|%ENV`)

var variable = phrase.Pattern(`\$\{?([A-Z][A-Z0-9_]{2,}|[a-z0-9]+_\w+)`)

// PrintsEnvironment reports whether the line may print environment variables, here or in a container.
func (line CommandLine) PrintsEnvironment() bool {
	return slices.ContainsFunc(line, func(c Command) bool {
		words := c.Words
		for len(words) > 1 && among(" sudo command time ", words[0]) {
			words = words[1:]
		}
		name, args := program(words[0]), words[1:]
		hasOnlyFlags := !slices.ContainsFunc(args, func(arg string) bool { return !isFlag(arg) })
		switch {
		case among(" env export declare typeset ", name) && (hasOnlyFlags || slices.Contains(args, "-p")),
			name == "set" && len(args) == 0:
			return true
		case among(" echo printf Write-Output Write-Host ", name) && len(c.Outputs) == 0:
			return slices.ContainsFunc(variable().FindAllString(c.Text, -1), func(named string) bool {
				return !among(" HOME PATH PWD SHELL USER PIPESTATUS ", strings.Trim(named, "${"))
			})
		case among(" sh bash zsh ssh ", name) && len(args) > 0 && Parse(args[len(args)-1]).PrintsEnvironment():
			return true
		}
		return slices.Contains(c.Words, "printenv") ||
			program(c.Words[len(c.Words)-1]) == "env" && !among(readers+" go ", name) ||
			!among(readers, name) && readsEnvironment().MatchString(c.Text)
	})
}
