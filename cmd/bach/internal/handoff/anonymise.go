package handoff

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Anonymiser returns the function that takes this machine out of a text: its name, and the paths of
// the project and the user's home.
func Anonymiser(root string) func(string) string {
	const after = `($|[^\w.-]|\.$|\.\W)`
	type swap struct {
		pattern *regexp.Regexp
		with    string
	}
	var swaps []swap
	add := func(pattern, with string) { swaps = append(swaps, swap{regexp.MustCompile(pattern), with}) }
	addPath := func(path, with string) {
		if path != filepath.Dir(path) {
			add(`(^|[^\w./~-]|://|-[A-Za-z])`+regexp.QuoteMeta(path)+after, "${1}"+with+"${2}")
		}
	}
	home, _ := os.UserHomeDir() // without one there is none to take out
	real, _ := filepath.EvalSymlinks(home)
	if root != real {
		addPath(root, ".")
	}
	for _, path := range slices.Compact([]string{cmp.Or(real, "."), filepath.Clean(home)}) {
		addPath(path, "~")
		if flat := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(path, "-"); len(flat) > 1 { // as hosts name a project's folder
			add(`/`+flat+`\b`, "/-home")
		}
	}
	short, _, _ := strings.Cut(project.Hostname(), ".")
	for _, name := range []string{project.Hostname(), short} {
		switch quoted := regexp.QuoteMeta(name); {
		case name == "" || name == "localhost":
		case strings.ContainsAny(name, "0123456789-."):
			add(`(?i)(^|[^\w-])`+quoted+`($|[^\w-])`, "${1}[machine]${2}")
		default: // an ordinary word is the machine only where it stands as one
			add(`(?m)(@|://|^Linux |^Darwin )`+quoted+`\b|^`+quoted+`$|\b`+quoted+`\.local\b`, "${1}[machine]")
		}
	}
	return func(text string) string {
		for _, s := range swaps {
			for range 2 { // neighbours share the character between them
				text = s.pattern.ReplaceAllString(text, s.with)
			}
		}
		return text
	}
}

// anonymise does that to all of a snapshot's words. The files that it carries stay as they are.
func anonymise(snap *format.Snapshot, without func(string) string) {
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = without(*text)
		}
	}
	entry := func(e *format.Entry) { clean(&e.Text, &e.About, &e.Output, &e.Gist, &e.Dir, &e.Path) }
	piece := &snap.Summary.Work[0]
	clean(&piece.Title)
	snap.About = session.About(piece.Title)
	for i := range piece.Said {
		entry(&piece.Said[i].Entry)
	}
	for i := range snap.Summary.Sessions {
		x := &snap.Summary.Sessions[i]
		for j := range x.Trail {
			entry(&x.Trail[j])
		}
		clean(&x.Goal, &x.Reply)
		for j := range x.Prompts {
			clean(&x.Prompts[j])
		}
	}
	for _, tasks := range [][]format.Task{snap.OpenTasks, snap.Summary.DoneTasks} {
		for i := range tasks {
			clean(&tasks[i].Title, &tasks[i].Description, &tasks[i].BlockReason)
		}
	}
	for i := range snap.Memory {
		clean(&snap.Memory[i].Content)
	}
}
