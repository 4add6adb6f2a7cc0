package shell

import (
	"path"
	"slices"
	"strings"
)

// Targets returns the files and folders that the line names in order to remove or overwrite them. Like those
// of [CommandLine.Places], the paths are as typed, behind the directory that the line's cd commands have led to.
func (line CommandLine) Targets() (paths []string) {
	for _, c := range line {
		for _, target := range c.targets() {
			paths = append(paths, within(c.Dir, target))
		}
	}
	return paths
}

// Places returns the directories that the line moves to, or points git at.
func (line CommandLine) Places() (dirs []string) {
	for _, c := range line {
		dir, _ := c.gitCall()
		if dir = within(c.Dir, dir); dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func within(dir, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); IsRooted(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// unwrapped returns the words from the program that does the work.
func (c Command) unwrapped() []string {
	words := c.Words
	for len(words) > 1 && among(wrappers, program(words[0])) {
		words = words[1:]
	}
	return words
}

// gitCall returns where a call of git points with -C, and its words from the subcommand on.
func (c Command) gitCall() (dir string, words []string) {
	if words = c.unwrapped(); program(words[0]) != "git" {
		return "", nil
	}
	for words = words[1:]; len(words) > 0 && isFlag(words[0]); words = words[1:] {
		if tree, named := strings.CutPrefix(words[0], "--work-tree="); named {
			dir = within(dir, tree)
		} else if len(words) > 1 && among(" -C -c ", words[0]) {
			if words[0] == "-C" {
				dir = within(dir, words[1])
			}
			words = words[1:]
		}
	}
	return dir, words
}

func (c Command) targets() []string {
	words := c.unwrapped()
	args, targets := words[1:], slices.DeleteFunc(slices.Clone(c.Emptied), func(file string) bool { return !isFile(file) })
	files := slices.DeleteFunc(slices.Clone(args), isFlag)
	switch name := program(words[0]); {
	case name == "git":
		return append(targets, c.gitTargets()...)
	case among(" rm rmdir unlink shred truncate trash rimraf mv del Remove-Item Move-Item ", name),
		name == "tee" && !slices.Contains(args, "-a"):
		return append(targets, files...)
	case among(" cp install ln rsync Copy-Item ", name) && len(files) > 1, name == "uniq" && len(files) == 2:
		return append(targets, files[len(files)-1])
	case name == "find" && len(files) > 0 && (slices.Contains(args, "-delete") || slices.Contains(args, "rm")):
		return append(targets, files[0])
	case among(" sort tree curl dd ", name):
		return append(targets, outputOptions(args)...)
	}
	return targets
}

func (c Command) gitTargets() (targets []string) {
	dir, words := c.gitCall()
	files := slices.DeleteFunc(slices.Clone(words), isFlag)
	cleansIgnored := func(word string) bool {
		return isFlag(word) && word[1:] != "" && word[1] != '-' && strings.ContainsAny(word, "xX")
	}
	switch {
	case len(files) == 0:
	case files[0] == "clean" && slices.ContainsFunc(words, cleansIgnored):
		targets = []string{"."}
	case files[0] == "worktree" && len(files) > 2 && files[1] == "remove":
		targets = files[2:]
	case among(" diff log show ", files[0]):
		targets = outputOptions(words)
	}
	for i, target := range targets {
		targets[i] = within(dir, target)
	}
	return targets
}

// outputOptions returns the files of -o, --output and dd's of=.
func outputOptions(args []string) (files []string) {
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		short := len(arg) > 1 && arg[0] == '-' && arg[1] != '-'
		switch {
		case joined && among(" --output of ", option):
			files = append(files, value)
		case (arg == "--output" || short && strings.HasSuffix(arg, "o")) && i+1 < len(args):
			files = append(files, args[i+1])
		case strings.HasPrefix(arg, "-o") && len(arg) > 2:
			files = append(files, arg[2:])
		}
	}
	return files
}

// Filled returns the files that the line may put some of its own text into.
func (line CommandLine) Filled() (paths []string) {
	for _, c := range line {
		files, words := slices.Clone(c.Outputs), c.unwrapped()
		if name := program(words[0]); name == "tee" || among(" sed perl ", name) && c.writes() {
			files = append(files, words[len(words)-1])
		}
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return !isFile(file) }) {
			paths = append(paths, within(c.Dir, file))
		}
	}
	return paths
}
