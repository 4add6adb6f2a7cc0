package journal

import (
	"path"
	"strings"

	"bach/cmd/bach/internal/model/secret"
)

// withoutPrivateText returns a command, or only its outline if it may write some of its text into a private file.
func (j *Journal) withoutPrivateText(e Event) string {
	ignored, err := j.ignoredNow(filter(e.Filled, func(name string) bool { return !j.latest.lists(name) }))
	filled := filter(e.Filled, func(name string) bool {
		isPrivate := err != nil || ignored[name] || j.latest.Files[name].Private || secret.InName(name)
		return isPrivate && !isOutput(name, true)
	})
	return outline(e.About, union(filled, j.latest.mentionedPrivate(e.About, names(j.latest.Files))))
}

// mentionedPrivate returns those of some files that are private and named in a command which has text of its own,
// such as a script or a query.
func (s State) mentionedPrivate(command string, paths []string) []string {
	if !strings.ContainsAny(command, `'"=<`) {
		return nil
	}
	return filter(paths, func(name string) bool {
		return s.Files[name].Private && !isOutput(name, true) && strings.Contains(command, path.Base(name))
	})
}

// outline returns a command's program and the private files that it names, or all of it if there are none.
func outline(command string, private []string) string {
	if len(private) == 0 {
		return command
	}
	program, _, _ := strings.Cut(command, " ")
	name, _, _ := strings.Cut(program, "=")
	return name + " … " + strings.Join(private, " ")
}
