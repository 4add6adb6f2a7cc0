package shell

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
	wrappers = " command doppler env exec nice nohup sudo time timeout xvfb-run "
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

func (c Command) isCheck() bool {
	inContainer := slices.Contains(c.Words, "exec") || slices.Contains(c.Words, "run")
	for words, wrapped := c.Words, false; len(words) > 0; words = words[1:] {
		program := program(words[0])
		switch {
		case among(wrappers, program), among(" docker docker-compose podman kubectl ", program) && inContainer:
			wrapped = true
		case among(readers, program):
			return false
		case among(checkers, program):
			return len(words) == 1 || !among(errands, words[1])
		case among(runners, program):
			return runsCheck(program, words[1:])
		case !wrapped:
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
		case word == "--test", word == "--check", !strings.HasPrefix(word, "-") && namesGoal(word):
			return true
		}
	}
	// A make with nothing but flags and numbers builds its default goal.
	return runner == "make" && !slices.ContainsFunc(args, func(word string) bool { return word >= ":" })
}

// Check returns the tests, builds and linters that the line runs, or "". Two runs of
// one check give the same text.
func (line Line) Check() string {
	var checks []string
	for _, c := range line {
		if c.isCheck() {
			checks = append(checks, c.Text)
		}
	}
	return strings.Join(checks, " && ")
}

// HidesExit reports whether a check could fail and leave the line exiting with 0.
func (line Line) HidesExit() bool {
	return slices.ContainsFunc(line, func(c Command) bool { return c.Hidden && c.isCheck() })
}
