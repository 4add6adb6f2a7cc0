package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	// checkers test, build or lint whatever their arguments are.
	checkers = " ava basedpyright bats behave biome clang clang++ clang-tidy cc cppcheck ctest cypress eslint " +
		"flake8 g++ gcc golangci-lint gotestsum hadolint javac jest mocha msbuild mypy ninja nox oxlint phpstan " +
		"phpunit playwright pre-commit prove pylint pyright pytest rspec rubocop ruff rustc shellcheck standardrb " +
		"staticcheck stylelint svelte-check tox tsc tsgo unittest vitest vue-tsc xcodebuild "
		// runners do so when an argument names a goal or a checker.
	runners = " astro bash bazel black bun bundle bunx cabal cargo cmake composer dart deno dotnet dune flutter go " +
		"gradle gradlew hatch just lein make meson mise mix mvn mvnw next node npm npx nx pdm php pipenv pnpm poetry " +
		"prettier python python3 py rails rake ruby sbt sh stack swift task turbo uv uvx vite yarn zig "
	// wrappers run one of their arguments as a command, and readers never do.
	wrappers = " command doppler env exec nice nohup rtk sudo time timeout xvfb-run "
	readers  = " -v cat echo find grep ls rg tail which "
	// goals are the targets and subcommands that test, build or lint.
	goals = " analyze build check checks ci clippy compile credo dialyzer e2e lint nextest precommit " +
		"spec test tests typecheck validate verify vet "
	// nonCheckArgs make a checker or a runner do something other than check.
	nonCheckArgs = " add get i info init install list ls mod pip remove show uninstall update view why " +
		"--collect-only --init --list cache clean config help linters version "
	// infoFlags make any command print something and exit.
	infoFlags = " --help -help -h --version --dry-run --listTests --co "
)

// namesGoal reports whether a word such as test:unit or ./run_tests.sh has a goal in it.
func namesGoal(word string) bool {
	isSeparator := func(r rune) bool { return r < '0' || r > 'z' || r == ':' || r == '_' }
	parts := strings.FieldsFunc(path.Base(word), isSeparator)
	return slices.ContainsFunc(parts, func(part string) bool { return among(goals, part) })
}

// AsCheck returns the line with its last command that may run another program taken for a check, or the line as it
// is if it has none.
func (line CommandLine) AsCheck() CommandLine {
	const neverRunTests = " awk bach cd curl echo export find gh git glab jq journalctl kill mkdir printf rm sed wait "
	for i, c := range slices.Backward(line) {
		isUnknown := CommandLine{c}.MayDiscard() // as any program may that is not known only to read
		if !among(neverRunTests, program(c.unwrapped()[0])) && isUnknown && !c.writes() && c.outward() == "" &&
			!slices.Contains(c.Words, "logs") {
			line = slices.Clone(line)
			line[i].isKnownCheck = true
			break
		}
	}
	return line
}

func (c Command) isCheck() bool {
	if c.isKnownCheck {
		return true
	}
	if c.formats() || slices.ContainsFunc(c.Words, func(word string) bool { return among(infoFlags, word) }) {
		return false
	}
	inContainer := slices.Contains(c.Words, "exec") || slices.Contains(c.Words, "run")
	for words, wrapped := c.Words, false; len(words) > 0; words = words[1:] {
		program := program(words[0])
		switch {
		case among(wrappers, program), among(" docker docker-compose podman kubectl ", program) && inContainer,
			among(" conda devbox direnv nix pixi ", program) && (inContainer || slices.Contains(words, "develop")):
			wrapped = true
		case among(readers, program):
			return false
		case program == "java":
			return slices.ContainsFunc(words, func(word string) bool {
				return strings.HasPrefix(word, "org.junit.") || strings.Contains(word, "junit-platform-console")
			})
		case among(checkers, program):
			return len(words) == 1 || !among(nonCheckArgs, words[1])
		case among(runners, program):
			return runsCheck(program, words[1:])
		case !wrapped:
			return strings.ContainsAny(words[0], `/\`) && namesGoal(program) &&
				(path.Ext(program) != "" || !path.IsAbs(words[0]))
		}
	}
	return false
}

func runsCheck(runner string, args []string) bool {
	for i, word := range args {
		switch {
		case word == "clean": // as in make clean test
		case i > 0 && among(" --filter --workspace --prefix --dir --cwd ", args[i-1]): // a package, whatever its name
		case among(" mvn mvnw ", runner) && among(" install package ", word):
			return true
		case among(nonCheckArgs+"-c -e ", word), runner == "npm" && i == 0 && word == "ci":
			return false
		case among(checkers, path.Base(word)):
			return i+1 == len(args) || !among(nonCheckArgs, args[i+1])
		case word == "--test", word == "--check", !strings.HasPrefix(word, "-") && namesGoal(word):
			return true
		}
	}
	// A make with nothing but flags and numbers builds its default goal.
	return runner == "make" && !slices.ContainsFunc(args, func(word string) bool { return word >= ":" })
}

// Checks returns the commands that test, build or lint.
func (line CommandLine) Checks() (checks []Command) {
	for _, c := range line {
		if c.isCheck() {
			checks = append(checks, c)
		}
	}
	return checks
}

// Check returns the line's checks as one text, or "".
func (line CommandLine) Check() string {
	var texts []string
	for _, c := range line.Checks() {
		texts = append(texts, c.Text)
	}
	return strings.Join(texts, " && ")
}

// HidesExit reports whether a check could fail and leave the line exiting with 0.
// rtk, which shortens a tool's output, does not always pass its exit code on.
func (line CommandLine) HidesExit() bool {
	return slices.ContainsFunc(line.Checks(), func(c Command) bool { return c.Hidden || program(c.Words[0]) == "rtk" })
}
