package settings

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
)

// Program returns the path by which hooks are to find this bach. Links are not
// followed, since a package manager upgrades behind them.
func Program() string {
	self, _ := os.Executable() // if either fails, no path matches below and the fallback is used
	running, _ := os.Stat(self)
	for _, name := range []string{"bach", os.Args[0]} {
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if found, statErr := os.Stat(path); err == nil && statErr == nil && os.SameFile(found, running) {
			return path
		}
	}
	return cmp.Or(self, "bach")
}

// guard ends a hook's command line, in case bach has been removed: the shell's exit code 127 would block
// Gemini's turn, and its error message be taken for the hook's answer.
const (
	guard        = " 2>/dev/null || echo {}"
	windowsGuard = "; exit 0"
)

// commandLine returns the shell command of a hook on a system. A host that was started from a
// desktop may have a short PATH, so the program's own path is tried next. That way the
// file still works on a machine that has bach elsewhere. It names no variable, since
// Gemini CLI would expand it and take the hook for a new one.
func commandLine(h *host.Host, program string, global bool, system string) string {
	args := " hook " + h.Name
	if global {
		args += " --global"
	}
	var line string
	switch {
	case system == "windows" && h.Bash: // bash and PowerShell 5.1 share no other way to say it
		return "bach" + args + windowsGuard
	case system == "windows": // nor do PowerShell and cmd
		return `cmd /d /c "bach` + args + ` 2>nul || echo {}"`
	case program == "/usr/bin/bach", program == "bach", !utf8.ValidString(program): // JSON could not hold the last
		line = "bach" + args + guard
	case filepath.Base(program) == "bach":
		line = "bach" + args + " 2>/dev/null || " + phrase.Quoted(program) + args + guard
	default:
		line = phrase.Quoted(program) + args + guard
	}
	if h.Appended { // or the last command alone would get the payload
		return "{ " + line + "; }"
	}
	return line
}

// An invocation is a parsed command line that runs bach's hook.
type invocation struct {
	// program is tried first, and fallback, if there is one, next.
	program, fallback string
	guarded, global   bool
	// extendsPath marks the older form PATH="$PATH":DIR bach, whose variable Gemini CLI
	// expands, and in which a payload that Cursor appends misses bach.
	extendsPath bool
	// custom means that the user has added to it, and compound that the addition is another command.
	custom, compound bool
}

// parseInvocation reports whether a command line runs bach's hook for the host, by any path, and how.
func parseInvocation(line string, h *host.Host) (c invocation, ok bool) {
	if inside, grouped := strings.CutPrefix(line, "{ "); grouped {
		line = strings.TrimSuffix(inside, "; }")
	}
	before, after, found := strings.Cut(line, " hook "+h.Name)
	if !found || after != "" && after[0] != ' ' && after[0] != ';' {
		return c, false
	}
	if between, rest, again := strings.Cut(after, " hook "+h.Name); again {
		args, fallback, _ := strings.Cut(between, "|| ")
		if path, more := word(fallback); more == "" {
			c.fallback, after = path, args+rest
		}
	}
	after, c.guarded = strings.CutSuffix(after, windowsGuard)
	c.guarded, c.global = c.guarded || strings.Contains(after, "|| echo {}"), strings.Contains(after, " --global")
	dropOurs := strings.NewReplacer("--global", "", "2>/dev/null", "", "2>nul", "", "|| echo {}", "", "|| true", "")
	added := strings.Trim(dropOurs.Replace(after), ` "`)
	c.custom, c.compound = added != "", strings.ContainsAny(strings.ReplaceAll(added, ">&", ""), ";&|\n")

	before = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(before, `cmd /d /c "`), "& "))
	if rest, extends := strings.CutPrefix(before, `PATH="$PATH":`); extends {
		c.fallback, before = word(rest)
		c.fallback, c.extendsPath = filepath.Join(c.fallback, "bach"), true
	}
	c.program, before = word(strings.TrimSpace(before))
	for before != "" { // as in timeout 5 bach
		c.program, before = word(strings.TrimSpace(before))
		c.custom, c.compound = true, true
	}
	name := strings.ToLower(c.program[strings.LastIndexAny(c.program, `/\`)+1:])
	return c, name == "bach" || name == "bach.exe" || c.guarded && filepath.IsAbs(c.program)
}

// word returns the first word of a command line without its quotes, and the rest.
func word(line string) (first, rest string) {
	var out []byte
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
			out = append(out, c)
		case c == '"' || c == '\'':
			quote = c
		case c == '\\' && i+1 < len(line) && strings.IndexByte(` '"`, line[i+1]) >= 0:
			i++
			out = append(out, line[i])
		case c == ' ':
			return string(out), line[i:]
		default:
			out = append(out, c)
		}
	}
	return string(out), ""
}

// runs reports whether the program exists. One that only a shell could resolve is assumed to.
func (c invocation) runs() bool {
	_, err := exec.LookPath(c.program)
	if err != nil && c.fallback != "" {
		_, err = exec.LookPath(c.fallback)
	}
	return err == nil || c.compound || strings.ContainsAny(c.program, "$~%")
}

// moved reports whether bach has left the path that the line falls back on.
func (c invocation) moved() bool {
	_, err := exec.LookPath(c.fallback)
	return c.fallback != "" && err != nil
}
