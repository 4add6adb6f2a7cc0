package shell

import (
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// Writes reports whether the line plainly changes a project's files.
func (line CommandLine) Writes() bool { return slices.ContainsFunc(line, Command.writes) }

// Edits is Writes without what git does.
func (line CommandLine) Edits() bool {
	return slices.ContainsFunc(line, func(c Command) bool { return c.writes() && program(c.Words[0]) != "git" })
}

// RunsGit reports whether any of the line's commands is git.
func (line CommandLine) RunsGit() bool {
	return slices.ContainsFunc(line, func(c Command) bool { return program(c.Words[0]) == "git" })
}

// GitDir returns where the line last commits or switches, or else its Dir.
func (line CommandLine) GitDir() string {
	for _, c := range slices.Backward(line) {
		if dir, words := c.gitCall(); len(words) > 0 && among(" checkout switch commit ", words[0]) {
			if strings.IndexAny(dir, "~$") == 0 {
				return dir
			}
			return within(c.Dir, dir)
		}
	}
	return line.Dir()
}

// ChecksOut returns the branch that the line makes or switches to last, or "". Of git checkout it knows only the
// forms that cannot name a file.
func (line CommandLine) ChecksOut() (branch string) {
	for _, c := range line {
		dir, words := c.gitCall()
		if dir != "" || len(words) < 2 || !among(" checkout switch ", words[0]) {
			continue
		}
		makes := slices.IndexFunc(words, func(word string) bool { return among(" -b -B -c -C -qb -qc --create ", word) })
		switch names := slices.DeleteFunc(slices.Clone(words[1:]), isFlag); {
		case makes >= 0 && makes+1 < len(words):
			branch = words[makes+1]
		case words[0] == "switch" && len(names) == 1 && names[0] != "-" &&
			!slices.ContainsFunc(words, func(word string) bool { return among(" -d --detach -t --track ", word) }):
			branch = names[0]
		}
	}
	if strings.ContainsAny(branch, "$`") {
		return ""
	}
	return branch
}

func (c Command) writes() bool {
	args := c.Words[1:]
	if len(args) == 0 && len(c.Outputs) == 0 {
		return false
	}
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch name := program(c.Words[0]); {
	case name == "sed", name == "perl":
		return slices.ContainsFunc(args, editsInPlace)
	case name == "git":
		return among(" am apply cherry-pick merge mv pull rebase restore revert rm ", first)
	case among(" cp mv patch ", name):
		return inProject(c.Words[len(c.Words)-1])
	case name == "rm":
		return slices.ContainsFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-$~") != 0 && inProject(arg) })
	case among(" cat echo printf ", name):
		return slices.ContainsFunc(c.Outputs, inProject)
	case among(" bun cargo go npm pnpm poetry uv yarn ", name) &&
		among(" add get remove uninstall update upgrade ", first):
		return true
	}
	return slices.Contains(args, "--write") || slices.Contains(args, "--fix") || c.formats()
}

// formats reports whether a linter is told to format the files, and not only to compare them.
func (c Command) formats() bool {
	at := slices.IndexFunc(c.Words[:len(c.Words)-1], func(word string) bool { return among(" golangci-lint ruff ", program(word)) })
	return at >= 0 && among(" fmt format ", c.Words[at+1]) &&
		!slices.ContainsFunc(c.Words, func(word string) bool { return among(" --check --diff -d ", word) })
}

// editsInPlace reports the -i of sed or perl, also after flags that take no text, as in -Ei and -0pi.
func editsInPlace(arg string) bool {
	return isFlag(arg) && strings.HasPrefix(strings.TrimLeft(arg[1:], "0123456789Eanlprsuwz"), "i") ||
		strings.HasPrefix(arg, "--in-place")
}

func inProject(path string) bool {
	return !strings.HasPrefix(path+"/", "/tmp/") && isFile(path)
}

func isFile(path string) bool { return !strings.HasPrefix(path, "/dev/") }

// scriptWrites matches an argument by which awk or sed may write a file.
var scriptWrites = phrase.Pattern(`inplace|system *\(|print.*[>|]|(^|[;/$0-9{ ])g?[wW] +[^ ]|^-f`)

// MayDiscard reports whether the line could take uncommitted changes away. Only checks,
// and programs that are known just to read, cannot.
func (line CommandLine) MayDiscard() bool {
	const lookers = " [ basename cat cd cut date df diff dirname du echo env file grep head jq less ls " +
		"mkdir nl printf ps pwd rg sleep sort stat tail test touch tr tree true type uniq wc which "
	const gitLookers = " add blame branch commit describe diff fetch grep log ls-files ls-tree " +
		"push remote rev-parse show status tag "
	return len(line) == 0 || slices.ContainsFunc(line, func(c Command) bool {
		switch name := program(c.Words[0]); {
		case slices.ContainsFunc(c.Outputs, isFile), c.writes(), len(c.targets()) > 0: // a project may lie in /tmp too
			return true
		case name == "git":
			_, words := c.gitCall()
			return len(words) == 0 || !among(gitLookers, words[0])
		case name == "awk", name == "sed":
			return slices.ContainsFunc(c.Words[1:], scriptWrites().MatchString)
		case name == "find":
			return slices.ContainsFunc(c.Words, func(word string) bool {
				return word == "-delete" || strings.HasPrefix(word, "-exec") || strings.HasPrefix(word, "-fp")
			})
		case name == "env":
			return len(c.Words) > 1
		default:
			return !among(lookers, name) && !c.isCheck()
		}
	})
}

// OnlyLooks reports whether the line does no more than read.
func (line CommandLine) OnlyLooks() bool {
	makes := func(c Command) bool { return among(" mkdir touch ", program(c.Words[0])) }
	changesRefs := line.Runs("git", " branch remote ") && line.Runs("git", " -d -D -f -m -M --delete remove rename rm set-url ")
	return !line.MayDiscard() && line.Check() == "" && len(line.Outward()) == 0 && !line.Runs("git", " add commit tag ") &&
		!changesRefs && !slices.ContainsFunc(line, makes)
}

// Stashes reports whether uncommitted changes are in a stash when the line's first check runs,
// and when it ends, given whether they were at its start.
func (line CommandLine) Stashes(before bool) (atCheck, after bool) {
	checked := false
	for _, c := range line {
		if !checked && c.isCheck() {
			checked, atCheck = true, before
		}
		if len(c.Words) > 1 && program(c.Words[0]) == "git" && c.Words[1] == "stash" &&
			!(CommandLine{c}).Runs("git", " list show drop ") {
			before = !(CommandLine{c}).Runs("git", " pop apply ")
		}
	}
	return atCheck, before
}

// Discards reports whether the line plainly takes changes back.
func (line CommandLine) Discards() bool {
	return slices.ContainsFunc(line, func(c Command) bool {
		_, words := c.gitCall()
		namesFile := func(word string) bool {
			return word == "--" || word == "." || strings.HasSuffix(word, "/") ||
				len(path.Ext(word)) > 1 && path.Ext(word)[1] > '9'
		}
		switch {
		case len(words) == 0:
			return false
		case words[0] == "checkout":
			return !slices.Contains(words, "-b") && slices.ContainsFunc(words, namesFile)
		}
		return words[0] == "restore" && !slices.Contains(words, "--staged") || words[0] == "revert" ||
			slices.Contains(words, "--hard")
	})
}
