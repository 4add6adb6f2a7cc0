package settings

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/phrase"
)

// Program returns the path by which hooks are to find this bach. Links are not
// followed, since a package manager upgrades behind them.
func Program() string {
	self, _ := os.Executable()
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

// guard answers for a bach that is gone: the shell's exit code 127 would block
// Gemini's turn, and its complaint be taken for the hook's answer.
const guard = " 2>/dev/null || echo {}"

const pathPrefix = `PATH="$PATH":`

// commandLine returns the shell command of a hook. A host that was started from a
// desktop may have a short PATH, so bach's folder is added to it. That way the file
// still works on a machine that has bach elsewhere.
func commandLine(h *host.Host, program string, global bool) string {
	args := " hook " + h.Name
	if global {
		args += " --global"
	}
	switch dir := filepath.Dir(program); {
	case runtime.GOOS == "windows" && !h.Bash: // PowerShell and cmd share no other way to say it
		return `cmd /d /c "bach` + args + ` 2>nul || echo {}"`
	case runtime.GOOS == "windows", program == "/usr/bin/bach", program == "bach":
		return "bach" + args + guard
	case filepath.Base(program) == "bach" && !strings.Contains(dir, ":"):
		return pathPrefix + phrase.Quoted(dir) + " bach" + args + guard
	}
	return phrase.Quoted(program) + args + guard
}

// A call is what a command line says of how it runs bach's hook.
type call struct {
	program, dir    string
	guarded, global bool
	// custom means that the user has added to it, and compound that this is another command.
	custom, compound bool
}

// readCall reports whether a command line runs bach's hook for the host, by any path.
func readCall(line string, h *host.Host) (c call, ok bool) {
	before, after, found := strings.Cut(line, " hook "+h.Name)
	if !found || after != "" && after[0] != ' ' {
		return c, false
	}
	c.guarded, c.global = strings.Contains(after, "|| echo {}"), strings.Contains(after, " --global")
	added := strings.Trim(strings.NewReplacer("--global", "", "2>/dev/null", "", "2>nul", "", "|| echo {}", "", "|| true", "").Replace(after), ` "`)
	c.custom, c.compound = added != "", strings.ContainsAny(strings.ReplaceAll(added, ">&", ""), ";&|\n")
	before = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(before, `cmd /d /c "`), "& "))
	if rest, extends := strings.CutPrefix(before, pathPrefix); extends {
		c.dir, before = word(rest)
	}
	for c.program, before = word(strings.TrimSpace(before)); before != ""; c.custom, c.compound = true, true { // as in timeout 5 bach
		c.program, before = word(strings.TrimSpace(before))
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

// runs reports whether the program is there. One that only a shell could name counts as so.
func (c call) runs() bool {
	_, err := exec.LookPath(c.program)
	if err != nil && c.dir != "" {
		_, err = exec.LookPath(filepath.Join(c.dir, c.program))
	}
	return err == nil || c.compound || strings.ContainsAny(c.program, "$~%")
}

// moved reports whether bach has left the folder that the line adds to PATH.
func (c call) moved() bool {
	_, err := exec.LookPath(filepath.Join(c.dir, c.program))
	return c.dir != "" && err != nil
}
