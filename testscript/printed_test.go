package testscript

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

var everySentence = flag.Bool("exhaustive", false, "run a printed command from each sentence that has it, not from one")

var (
	// printedCommand matches a command in backticks, one that ends a line after a colon, and bach's own amid a sentence.
	printedCommand = regexp.MustCompile("`((?:bach|git|cd [^`]+ && bach) [^`]+)`|: ((?:bach|git) [a-z-]+ [^;,]*c?\\d+(?: && .*)?)$|" +
		`\b(bach (?:snapshot|task|memory|key|work) [a-z]+|bach hooks [a-z]+ [a-z]+|bach (?:resume|sync|undo|rewind|init|check|status|brief|trail|help [a-z]+))` +
		`((?: (?:--(?:remote|file|in) [^ ;,]+|--[a-z-]+|\.\./\S+|c?\d+|[A-Z]+|"[A-Z]+"|[0-9a-f]{8,}))*)(?:[ ;,.)]|$)`)
	placeholder = regexp.MustCompile(`[ "](ID|REF|PATH|POINT|TITLE|TEXT|FILE|AGENT|NAME|SESSION|VALUE)\b`)
	// notAdvice matches the words before a command that is only told of, or that has to wait for something else.
	notAdvice = regexp.MustCompile(`(?i)\b(by|to|ran|after|before|from|that|so|and then run|yours with) $`)
	// reports matches the commands that exit with 1 to report damage, a conflict, no session or a missing key.
	reports = regexp.MustCompile(`^bach (check|resume( --list)?|undo( --diff)?|sync --remote origin)$`)
	detail  = regexp.MustCompile(`\S*[/\d]\S*|\b[A-Z]\b`)
)

// printed returns the commands in a line of output. One that follows "and then" is joined to the one before.
func printed(text string) (commands []string) {
	for line := range strings.Lines(text) {
		line, end := strings.TrimSuffix(line, "\n"), 0
		if strings.HasPrefix(line, "- Ran ") || strings.HasPrefix(line, "- `git push") || strings.HasPrefix(line, "- `git commit") { // these tell what an agent did
			continue
		}
		for _, at := range printedCommand.FindAllStringSubmatchIndex(line, -1) {
			command, before := string(printedCommand.ExpandString(nil, "$1$2$3$4", line, at)), line[end:at[0]]
			if end = at[1]; before == " and then " && len(commands) > 0 {
				if strings.HasPrefix(line[end:], " there") { // in the work tree that git has just added
					command = "cd " + strings.Fields(commands[len(commands)-1])[3] + " && " + command
				}
				commands[len(commands)-1] += " && " + command
			} else if !notAdvice.MatchString(before) && !placeholder.MatchString(command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// A sighting is the index'th command that a script's call'th run of bach has printed.
type sighting struct {
	script      string
	call, index int
}

// sightings has, for each command, the place that is the quickest to reach.
var sightings = struct {
	sync.Mutex
	of map[string]sighting
}{of: map[string]sighting{}}

// watching returns the scripts' commands, with see called after each that has bach speak.
func watching(see func(ts *script, call int, args []string, output string)) map[string]func(*script, bool, []string) {
	var calls sync.Map
	watched := maps.Clone(commands)
	for _, name := range []string{"bach", "told"} {
		watched[name] = func(ts *script, neg bool, args []string) {
			output := ""
			if name == "told" {
				output = briefingFor(ts, args)
				fmt.Fprint(ts.Stdout(), output)
			} else if commands[name](ts, neg, args); !slices.Contains(args, "--json") && !isHelp(args) {
				output = ts.ReadFile("stdout") + ts.ReadFile("stderr")
			}
			count, _ := calls.LoadOrStore(ts, new(int))
			*count.(*int)++
			see(ts, *count.(*int), args, output)
		}
	}
	return watched
}

func isHelp(args []string) bool {
	return len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"help", "--help", "-h", "completion"}, arg)
	})
}

func noteSightings(ts *script, call int, _ []string, output string) {
	sightings.Lock()
	defer sightings.Unlock()
	index := 0
	for line := range strings.Lines(output) {
		for _, command := range printed(line) {
			before, _, _ := strings.Cut(line, strings.Split(command, " && ")[0])
			key := detail.ReplaceAllString(command, "_")
			if *everySentence {
				key = detail.ReplaceAllString(before[max(0, len(before)-20):], "_") + key
			}
			if old, seen := sightings.of[key]; !seen || call < old.call || call == old.call && ts.Name() < old.script {
				sightings.of[key] = sighting{ts.Name(), call, index}
			}
			index++
		}
	}
}

// Each script is run up to where it has bach print a command, which is then run in place of the rest.
func TestPrintedCommandsWork(t *testing.T) {
	needProgram(t, "sh")
	if len(sightings.of) == 0 {
		t.Run("scripts", TestScripts)
	}
	for key, at := range sightings.of {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(filepath.Join("testdata", "script", at.script+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			archive.Comment = []byte(strings.ReplaceAll(string(archive.Comment), "\n", "\n[obeyed] stop\n"))
			file, obeyed := filepath.Join(t.TempDir(), at.script+".txtar"), false
			if err := os.WriteFile(file, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
			params := scriptParams(t)
			params.Files, params.Condition = []string{file}, func(string) (bool, error) { return obeyed, nil }
			params.Cmds = watching(func(ts *script, call int, args []string, output string) {
				if commands := printed(output); call == at.call && at.index < len(commands) {
					runPrinted(ts, args, commands[at.index])
					obeyed = true
				}
			})
			testscript.Run(t, params)
		})
	}
}

// runPrinted runs a command where bach ran with args, on a machine that has a host.
func runPrinted(ts *script, args []string, command string) {
	dir := "."
	if i := slices.Index(args, "-C"); i >= 0 {
		dir = args[i+1]
	}
	ts.Check(os.MkdirAll(filepath.Join(ts.Getenv("HOME"), ".claude", "projects"), 0o700))
	if strings.HasPrefix(command, "bach resume --in ") { // no agent may be started
		command += " --dry-run"
	}
	err := ts.Exec("sh", "-ec", `cd "$0"; `+command, dir)
	if exit, is := errors.AsType[*exec.ExitError](err); err != nil && !(is && exit.ExitCode() == 1 && reports.MatchString(command)) {
		ts.Fatalf("%s: %v: %.300s", command, err, ts.ReadFile("stderr"))
	}
}
