package trail

import (
	"path"
	"slices"
	"strings"
)

const (
	// checkers test, build or lint whatever their arguments are.
	checkers = " ava bats behave biome clang clang++ ctest cypress eslint flake8 g++ gcc golangci-lint hadolint javac jest mocha mypy ninja nox oxlint phpstan phpunit " +
		"playwright pre-commit prove pylint pyright pytest rspec rubocop ruff rustc shellcheck staticcheck stylelint svelte-check tox tsc unittest vitest vue-tsc xcodebuild "
	// runners do so when an argument says it, or names a checker.
	runners = " astro bash bazel black bun bundle bunx cabal cargo cmake composer dart deno dotnet dune flutter go gradle gradlew hatch just lein make mise " +
		"mix mvn mvnw next node npm npx nx pdm php pipenv pnpm poetry prettier python python3 rails rake sbt sh stack swift task turbo uv uvx vite yarn zig "
	// wrappers run some later word, and readers never do.
	wrappers = " ! command do doppler else env exec nice nohup sudo then time timeout xvfb-run "
	readers  = " -v cat echo find grep ls rg tail which "
	goals    = " analyze build check checks ci clippy compile credo dialyzer e2e lint nextest precommit spec test tests typecheck validate verify vet "
	// errands are what a checker or runner does other than check.
	errands = " add get i info init install list ls mod pip remove show uninstall update view why --collect-only --help --init --list --version "
)

// namesGoal reports whether a word such as test:unit or ./run_tests.sh has a goal in it.
func namesGoal(word string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(path.Base(word), func(r rune) bool { return r < '0' || r > 'z' || r == ':' || r == '_' }),
		func(part string) bool { return among(goals, part) })
}

func isCheck(command string) bool {
	words := strings.Fields(strings.Trim(command, " \t(){}"))
	for wrapped := false; len(words) > 0; words = words[1:] {
		program := path.Base(strings.ReplaceAll(words[0], `\`, "/"))
		if among(" .exe .bat .cmd ", path.Ext(program)) {
			program = strings.TrimSuffix(program, path.Ext(program))
		}
		switch {
		case among(wrappers, program), among(" docker docker-compose podman kubectl ", program) && containsAny(command, " exec ", " run "):
			wrapped = true
		case among(readers, program):
			return false
		case among(checkers, program):
			return len(words) == 1 || !among(errands, words[1])
		case among(runners, program):
			return runsCheck(program, words[1:])
		case !wrapped && !strings.Contains(words[0], "="):
			return strings.Contains(words[0], "/") && namesGoal(program)
		}
	}
	return false
}

func runsCheck(runner string, args []string) bool {
	for i, word := range args {
		switch {
		case among(errands+"-c -e ", word), runner == "npm" && i == 0 && word == "ci":
			return false
		case among(checkers, path.Base(word)):
			return i+1 == len(args) || !among(errands, args[i+1])
		case word == "--test", word == "--check", word[0] != '-' && namesGoal(word):
			return true
		}
	}
	return runner == "make" && !slices.ContainsFunc(args, func(word string) bool { return word[0] > '9' })
}

// Check returns the tests, builds and linters that a command line runs, without
// their redirections, or "". Two runs of one check give the same text.
func Check(line string) string {
	var checks []string
	for _, s := range script(line) {
		if isCheck(s.text) {
			words := slices.DeleteFunc(strings.Fields(s.text), func(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "12&"), ">") })
			checks = append(checks, strings.Join(words, " "))
		}
	}
	return strings.Join(checks, " && ")
}

// hidesExit reports whether a check in line could fail and leave it exiting with 0.
func hidesExit(line string) bool {
	all := script(line)
	first := slices.IndexFunc(all, func(s step) bool { return isCheck(s.text) })
	return first >= 0 && (all[len(all)-1].then == "&" || strings.HasPrefix(strings.TrimSpace(all[first].text), "! ") ||
		slices.ContainsFunc(all[first:len(all)-1], func(s step) bool {
			return s.then != "&&" && (s.then != "|" || !strings.Contains(line, "pipefail"))
		}))
}
