package trail

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/shell"
	"bach/format"
)

// Commits returns the commits that git's output says were made, as it does with
// "[main 86025ed] Fix add". Those of a test, or of a repository just made, are not the work's.
func Commits(command shell.CommandLine, output string) (commits []format.Entry) {
	if !strings.Contains(output, "] ") {
		return nil
	}
	byGit := command.Runs("git", " commit cherry-pick revert rebase merge ")
	if !byGit && (!strings.Contains(output, " changed, ") || command.Check() != "") ||
		command.Runs("git", " init ") && command.Dir() != "" {
		return nil
	}
	for line := range strings.Lines(output) {
		if place, subject, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(place, "[") {
			space := strings.LastIndexByte(place, ' ')
			hash := place[space+1:]
			if space > 0 && len(hash) >= 7 && len(hash) <= 64 && strings.Trim(hash, "0123456789abcdef") == "" {
				commits = append(commits, format.Entry{
					Kind: format.CommitEntry, Commit: hash, Text: strings.TrimSpace(subject),
				})
			}
		}
	}
	return commits
}

// Command returns what the command line of e does.
func Command(e format.Entry) shell.CommandLine {
	line := shell.Parse(cmp.Or(e.Gist, e.Text))
	if e.Check {
		return line.AsCheck()
	}
	return line
}

// Check returns the tests, builds and linters that e ran, or "".
func Check(e format.Entry) string {
	if e.Kind != format.CommandEntry {
		return ""
	}
	return Command(e).Check()
}

// Address returns the first https URL in a text, or "".
func Address(text string) string {
	at := strings.Index(text, "https://")
	if at < 0 {
		return ""
	}
	address := text[at:]
	return strings.TrimRight(address[:strings.IndexAny(address+" ", " \t\r\n\"'<>)\\")], ".,")
}

// Checks returns the checks that e ran, each with its directory from the project's root.
func Checks(e format.Entry) []shell.Command {
	if e.Kind != format.CommandEntry {
		return nil
	}
	checks := Command(e).Checks()
	for i, c := range slices.Backward(checks) {
		step, err := filepath.Rel(cmp.Or(checks[0].Dir, "."), cmp.Or(c.Dir, "."))
		switch {
		case e.Dir == "" && filepath.IsLocal(c.Dir) && !shell.IsRooted(c.Dir): // format 1 recorded none
		case err == nil:
			checks[i].Dir = path.Join(e.Dir, filepath.ToSlash(step))
		}
		checks[i].Dir = path.Clean(checks[i].Dir)
	}
	return checks
}

// UnnamedCommand is the placeholder for a command whose hook did not give its text.
const UnnamedCommand = "a command"
