package hosts

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/worktree"
	"bach/format/durable"
)

// A reach is how far the hosts' files in a work tree lead to others, by links and by commands.
type reach struct {
	links    map[string]string // the path of each link's target, by the link's
	commands []string          // the words of hooks' and servers' command lines
}

// RunsIn returns the function that reports whether a host runs a file of the work tree at top, or takes
// settings from it, under any name. Hosts are started at top, or in the project's folder.
func RunsIn(top, project string) func(name string, anothers bool) bool {
	look := sync.OnceValue(func() reach {
		r := reach{links: map[string]string{}}
		for _, dir := range slices.Compact([]string{top, project}) {
			for _, name := range slices.Concat(folders, files, editors) {
				r.add(top, filepath.Join(dir, name), 3)
			}
		}
		return r
	})
	return func(name string, anothers bool) bool {
		for link, target := range look().links {
			if rest, behind := strings.CutPrefix(name+"/", target+"/"); behind && runsByName(path.Join(link, rest), anothers) {
				return true
			}
		}
		started := func(word string) bool { return strings.HasSuffix("/"+word, "/"+name) }
		return runsByName(name, anothers) || anothers && slices.ContainsFunc(look().commands, started)
	}
}

var commandValues = phrase.Pattern(`\b(?:command|bash|powershell|args)"?\s*[:=]\s*("(?:[^"\\]|\\.)*"|\[[^]]*\])`)

// add looks at one of a host's files, or a few levels into its folder. What cannot be read, no host reads.
func (r *reach) add(top, file string, depth int) {
	real, err := filepath.EvalSymlinks(file)
	if err != nil { // a link may lead to a file that has yet to be written
		target, _ := os.Readlink(file)
		real = filepath.Join(filepath.Dir(file), target)
	}
	link, _ := worktree.Below(top, file)
	if target, inside := worktree.Below(top, real); inside && real != file && (err == nil || real != filepath.Dir(file)) {
		r.links[link] = target
	}
	if ext := filepath.Ext(file); ext == ".json" || ext == ".jsonc" || ext == ".toml" {
		text, _ := durable.Disk{}.ReadFile(real, 1<<20)
		for _, value := range commandValues().FindAllSubmatch(text, -1) {
			r.commands = append(r.commands, strings.FieldsFunc(string(value[1]), func(c rune) bool { return strings.ContainsRune(" \t\n\"'\\,;[]&|", c) })...)
		}
	}
	if depth == 0 || filepath.Base(file) == "node_modules" || filepath.Base(file) == "worktrees" {
		return
	}
	names, _ := durable.Disk{}.Names(real)
	for _, name := range names {
		r.add(top, filepath.Join(file, name), depth-1)
	}
}
