package trail

import (
	"path"
	"slices"
	"strings"
)

// A step is one simple command of a command line, and the operator after it.
type step struct{ text, then string }

// steps splits a command line at the operators that are outside quotes. What
// follows a here-document's marker is text, up to the marker's line.
func steps(line string) (all []step) {
	var quote byte
	var marker string
	from := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != '\'' && strings.HasPrefix(line[i:], "<<"):
			word := strings.TrimLeft(line[i:], `<-'" `)
			marker = word[:len(word)-len(strings.TrimLeftFunc(word, func(r rune) bool { return r == '_' || r >= '0' && r <= '9' || r >= 'A' && r <= 'z' }))]
		case c == '\n' && marker != "":
			if quote == 0 {
				all = append(all, step{line[from:i], ";"})
			}
			end := strings.Index(line[i:], "\n"+marker)
			if end < 0 {
				return all
			}
			if i, marker = i+end+len(marker), ""; quote == 0 {
				from = i + 1
			}
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == ';' || c == '\n' || c == '|' || strings.HasPrefix(line[i:], "&&"):
			operator := strings.Replace(line[i:i+1], "\n", ";", 1)
			if i+1 < len(line) && line[i+1] == c && c != '\n' {
				operator = line[i : i+2]
			}
			all = append(all, step{line[from:i], operator})
			i += len(operator) - 1
			from = i + 1
		}
	}
	all = append(all, step{line[min(from, len(line)):], ""})
	return slices.DeleteFunc(all, func(s step) bool { return strings.TrimSpace(s.text) == "" })
}

const (
	// checkers test, build or lint whatever their arguments are.
	checkers = " ava bats behave biome ctest cypress eslint flake8 golangci-lint hadolint jest mocha mypy ninja nox oxlint phpstan phpunit " +
		"playwright prove pylint pyright pytest rspec rubocop ruff shellcheck staticcheck stylelint svelte-check tox tsc unittest vitest vue-tsc xcodebuild "
	// runners do so when an argument says it, or names a checker.
	runners = " astro bash bazel bun bundle bunx cabal cargo cmake composer dart deno dotnet dune flutter go gradle gradlew hatch just lein make mise " +
		"mix mvn mvnw next node npm npx nx pdm php pipenv pnpm poetry python python3 rails rake sbt sh stack swift task turbo uv uvx vite yarn zig "
	// wrappers run the rest of their words.
	wrappers = " command do doppler else env exec nice sudo then time timeout xvfb-run "
	goals    = " analyze build check checks ci clippy compile credo dialyzer e2e lint nextest precommit spec test tests typecheck validate verify vet "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// namesGoal reports whether a word such as test:unit or ./run_tests.sh has a goal in it.
func namesGoal(word string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(path.Base(word), func(r rune) bool { return r < '0' || r > 'z' || r == ':' || r == '_' }),
		func(part string) bool { return among(goals, part) })
}

func isCheck(command string) bool {
	words := strings.Fields(strings.Trim(command, " \t(){}"))
	for wrapped := false; len(words) > 0; words = words[1:] {
		program := path.Base(words[0])
		switch {
		case among(wrappers, program):
			wrapped = true
		case among(checkers, program):
			return true
		case among(runners, program):
			for _, word := range words[1:] {
				if among(" add install i remove view info why -c -e ", word) {
					return false
				}
				if among(checkers, path.Base(word)) || word[0] != '-' && namesGoal(word) {
					return true
				}
			}
			return program == "make" && len(words) == 1
		case !wrapped && !strings.Contains(words[0], "="):
			return strings.Contains(words[0], "/") && namesGoal(program)
		}
	}
	return false
}

// Check returns the tests, builds and linters that a command line runs, without
// their redirections, or "". Two runs of one check give the same text.
func Check(line string) string {
	var checks []string
	for _, s := range steps(line) {
		if isCheck(s.text) {
			words := slices.DeleteFunc(strings.Fields(s.text), func(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "12&"), ">") })
			checks = append(checks, strings.Join(words, " "))
		}
	}
	return strings.Join(checks, " && ")
}

// hidesExit reports whether a check in line could fail and leave it exiting with 0.
func hidesExit(line string) bool {
	all := steps(line)
	first := slices.IndexFunc(all, func(s step) bool { return isCheck(s.text) })
	return first >= 0 && slices.ContainsFunc(all[first:len(all)-1], func(s step) bool {
		return s.then != "&&" && (s.then != "|" || !strings.Contains(line, "pipefail"))
	})
}
