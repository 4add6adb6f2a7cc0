package hosts

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
	"bach/format/durable"
)

// references are the ways in which the hosts' files lead to other files of a work tree: symbolic links and
// commands.
type references struct {
	links    map[string]string // the path of each link's target, by the link's
	commands []string          // the command lines of hooks and servers, and the targets of links among their words
}

// RunsIn returns the function that reports whether a host runs a file of the work tree at top, or takes
// settings from it, under any name. Hosts are started at top, or in the project's folder.
func RunsIn(top, project string) func(name string, handed bool) bool {
	look := sync.OnceValue(func() references {
		r := references{links: map[string]string{}}
		for _, dir := range slices.Compact([]string{top, project}) {
			for _, name := range slices.Concat(folders, files, editors) {
				r.add(top, filepath.Join(dir, name), 3)
			}
		}
		for _, h := range Hooked() { // the user's own hooks may start a script of each project's
			for _, name := range []string{h.GlobalFile, "settings.json", "config.toml"} {
				r.add(top, filepath.Join(h.Folder(), name), 0)
			}
		}
		return r
	})
	return func(name string, handed bool) bool {
		for link, target := range look().links {
			rest, behind := strings.CutPrefix(name+"/", target+"/")
			if behind && runsByName(path.Join(link, rest), handed) {
				return true
			}
		}
		started := func(command string) bool { return mentions(command, name) }
		return runsByName(name, handed) || handed && slices.ContainsFunc(look().commands, started)
	}
}

// commandValues matches a setting in JSON or TOML that may name a program, and captures its string or list.
var commandValues = phrase.Pattern(`\b(?:bash|powershell|args|cwd|notify|plugins?|extensions|packages|` +
	`\w*(?:[cC]ommand|Helper|Refresh|Export))"?\s*[:=]\s*("(?:[^"\\]|\\.)*"|\[[^]]*\])`)

// add collects the references in one of a host's files, or depth levels into its folder. A file that cannot be
// opened is skipped, as the host could not read it either.
func (r *references) add(top, file string, depth int) {
	real, err := filepath.EvalSymlinks(file)
	if err != nil { // a link may lead to a file that has yet to be written
		target, noLink := os.Readlink(file)
		if noLink != nil {
			return
		}
		real = filepath.Join(filepath.Dir(file), target)
	}
	link, ours := worktree.Below(top, file)
	target, inside := worktree.Below(top, real)
	if ours && inside && real != file {
		r.links[link] = target
	}
	if ext := filepath.Ext(file); ext == ".json" || ext == ".jsonc" || ext == ".toml" {
		text, _ := durable.Disk{}.ReadFile(real, format.MaxObject)
		for _, value := range commandValues().FindAllSubmatch(text, -1) {
			r.commands = append(r.commands, string(value[1]))
			for _, word := range wordsOf(string(value[1])) {
				named := filepath.Join(top, variable().ReplaceAllString(word, ""))
				if real, err := filepath.EvalSymlinks(named); err == nil && real != named {
					r.commands = append(r.commands, filepath.ToSlash(real))
				}
			}
		}
	}
	if depth == 0 || filepath.Base(file) == "node_modules" || filepath.Base(file) == "worktrees" {
		return
	}
	names, _ := durable.Disk{}.Names(real) // fails for a file, which has nothing below it
	for _, name := range names {
		r.add(top, filepath.Join(file, name), depth-1)
	}
}

var variable = phrase.Pattern(`^\$\{?\w+\}?/`)

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n\"'\\,;[]&|", c) })
}

// mentions reports whether a command line names a file: by its path or a pattern, as a module, or by its
// folder and its name.
func mentions(command, file string) bool {
	words := wordsOf(command)
	has := func(name string) bool {
		line := " " + strings.Join(words, " ") + " "
		return strings.Contains(line, " "+name+" ") || strings.Contains(line, "/"+name+" ")
	}
	dir, module := path.Dir(file), strings.TrimSuffix(file, path.Ext(file))
	globbed := slices.ContainsFunc(words, func(word string) bool {
		pattern := strings.TrimPrefix(variable().ReplaceAllString(word, ""), "./")
		matches, _ := path.Match(pattern, file) // a bad pattern matches nothing
		return matches && strings.Contains(word, "/")
	})
	return globbed || has(file) ||
		dir != "." && (has(module) || has(strings.ReplaceAll(module, "/", ".")) || has(dir) && has(path.Base(file)))
}
