package testscript

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/format/filelock"
	"bach/objects"
)

type script = testscript.TestScript

var commands = map[string]func(*script, bool, []string){
	// bach ARGS... must exit with 0, or after ! with 1.
	"bach": func(ts *script, neg bool, args []string) {
		if neg {
			runBach(ts, 1, args)
		} else {
			runBach(ts, 0, args)
		}
	},
	// usage ARGS... runs bach, which must exit with 2.
	"usage":  func(ts *script, _ bool, args []string) { runBach(ts, 2, args) },
	"repeat": repeat,
	"json":   checkJSON,
	"object": object,
	"damage": damage,
	"event":  event,
	"cursor": cursor,
	"tools":  callTools,
	"turn":   turn,
	"told":   told,
	"rows":   rows,
	"text":   text,
	"replay": replay,
	"absent": absent,
	"sent":   sent,
	"blobs":  blobs,
	"turns":  turns,
	"agent":  agentRuns,
	"obey":   obey,
	"edits":  agentEdits,
}

func runBach(ts *script, want int, args []string) {
	code := 0
	err := ts.Exec("bach", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if code != want {
		ts.Fatalf("exit code %d, want %d", code, want)
	}
}

func number(ts *script, arg string) int {
	n, err := strconv.Atoi(arg)
	ts.Check(err)
	return n
}

// repeat N ARGS... runs bach N times, with {n} counting from 1.
func repeat(ts *script, _ bool, args []string) {
	for n := 1; n <= number(ts, args[0]); n++ {
		var each []string
		for _, arg := range args[1:] {
			each = append(each, strings.ReplaceAll(arg, "{n}", strconv.Itoa(n)))
		}
		runBach(ts, 0, each)
	}
}

// json PATH WANT compares a part of the last output, picked by a gjson path.
func checkJSON(ts *script, _ bool, args []string) {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) {
		ts.Fatalf("the output is not one JSON value")
	}
	got := gjson.Get(out, args[0])
	text := got.Get("@ugly").Raw
	if got.Type == gjson.String {
		text = got.Str
	}
	if text != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], text, args[1])
	}
}

// object REF sets $HASH, and $OBJECT to the snapshot's file below the project.
func object(ts *script, _ bool, args []string) {
	runBach(ts, 0, []string{"snapshot", "show", "--json", args[0]})
	hash := gjson.Get(ts.ReadFile("stdout"), "context_hash").Str
	ts.Setenv("HASH", hash)
	ts.Setenv("OBJECT", filepath.Join(".bach", "snapshots", "objects", hash[:2], hash+".json.zst"))
}

// damage empty|cut|flip FILE
func damage(ts *script, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[1]))
	switch args[0] {
	case "empty":
		data = nil
	case "cut":
		data = data[:len(data)/2]
	case "flip":
		data[len(data)/2] ^= 4
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}

// event HOST SESSION EVENT [PATH=VALUE]... runs a hook. A value that is JSON counts as JSON.
func event(ts *script, _ bool, args []string) { fmt.Fprint(ts.Stdout(), send(ts, args...)) }

// cursor HOOK SESSION EVENT [PATH=VALUE]... sends a payload of Cursor's to bach hook HOOK.
func cursor(ts *script, neg bool, args []string) {
	own := []string{"cwd=", "cursor_version=3.20.17", "conversation_id=" + args[1], "workspace_roots.0=" + ts.MkAbs("."), "user_email=dev@example.invalid"}
	event(ts, neg, slices.Concat(args[:3], own, args[3:]))
}

// turn SESSION PROMPT [REPLY] runs the hooks of a turn in Claude Code, which is
// cut off if there is no reply.
func turn(ts *script, _ bool, args []string) {
	send(ts, "claude", args[0], "UserPromptSubmit", "prompt="+args[1])
	if len(args) > 2 {
		send(ts, "claude", args[0], "Stop", "last_assistant_message="+args[2])
	}
}

// told SESSION [PATH=VALUE]... starts a session in Claude Code and prints its briefing.
func told(ts *script, _ bool, args []string) { fmt.Fprint(ts.Stdout(), briefingFor(ts, args)) }

func briefingFor(ts *script, args []string) string {
	answer := send(ts, append([]string{"claude", args[0], "SessionStart"}, args[1:]...)...)
	return gjson.Get(answer, "hookSpecificOutput.additionalContext").Str
}

// rows FILE saves the session in a transcript, in which $WORK stands for itself,
// and prints the briefing of that snapshot.
func rows(ts *script, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.WriteFile(path, []byte(strings.ReplaceAll(ts.ReadFile(path), "$WORK", filepath.ToSlash(ts.Getenv("WORK")))), 0o600))
	runBach(ts, 0, []string{"snapshot", "create", "--json", "--from-transcript", path})
	runBach(ts, 0, []string{"brief", gjson.Get(ts.ReadFile("stdout"), "id").Raw})
}

func send(ts *script, args ...string) string {
	payload := fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,"cwd":%q}`, args[1], args[2], ts.MkAbs("."))
	for _, field := range args[3:] {
		var err error
		if path, value, _ := strings.Cut(field, "="); gjson.Valid(value) {
			payload, err = sjson.SetRaw(payload, path, value)
		} else {
			payload, err = sjson.Set(payload, path, value)
		}
		ts.Check(err)
	}
	return hook(ts, args[0], payload)
}

func hook(ts *script, host, payload string) string {
	cmd := exec.Command(filepath.Join(bin, "bach"), append([]string{"hook"}, strings.Fields(host)...)...)
	cmd.Dir, cmd.Stdin = ts.MkAbs("."), strings.NewReader(payload)
	cmd.Env = environment(ts.Getenv("HOME"))
	for _, name := range []string{"PATH", "BACH_OFF", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "COPILOT_CLI", "GIT_DIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	for _, variable := range oddVariables {
		if name, value, _ := strings.Cut(variable, "="); ts.Getenv(name) == value {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, err := cmd.CombinedOutput()
	if err != nil || !gjson.ValidBytes(out) {
		ts.Fatalf("hook: %v, with the output %q", err, out)
	}
	return string(out)
}

// replay RECORDING runs the recorded hooks of a session in this directory, and
// leaves its transcript in $WORK/transcript.jsonl.
func replay(ts *script, _ bool, args []string) {
	read := func(name string) string {
		data := ts.ReadFile(filepath.Join(ts.Getenv("TESTDATA"), "hosts", args[0], name))
		return strings.ReplaceAll(data, "/home/dev/demo", filepath.ToSlash(ts.MkAbs(".")))
	}
	transcript := filepath.Join(ts.Getenv("WORK"), "transcript.jsonl")
	ts.Check(os.WriteFile(transcript, []byte(read("transcript.jsonl")), 0o600))
	host, _, _ := strings.Cut(args[0], "-")
	for payload := range strings.Lines(read("hooks.jsonl")) {
		payload, err := sjson.Set(payload, "transcript_path", transcript)
		ts.Check(err)
		hook(ts, host, payload)
	}
}

// text FILE N PIECE writes PIECE N times over.
func text(ts *script, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(args[2], number(ts, args[1]))), 0o600))
}

// absent TEXT [DIR]... checks that no file under the folders, by default .bach,
// holds TEXT, compressed or not.
func absent(ts *script, _ bool, args []string) {
	if len(args) == 1 {
		args = append(args, ".bach")
	}
	for _, dir := range args[1:] {
		absentIn(ts, args[0], dir)
	}
}

func absentIn(ts *script, text, dir string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(dir), func(path string, d os.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data := []byte(ts.ReadFile(path))
		if strings.HasSuffix(path, ".zst") {
			dec, _ := zstd.NewReader(nil)
			defer dec.Close()
			data, err = dec.DecodeAll(data, nil)
		}
		if strings.Contains(string(data), text) {
			ts.Fatalf("%s holds %q", path, text)
		}
		return err
	}))
}

// sent DIR waits for a hook's child to have sent the latest snapshot to a folder, and to have ended.
func sent(ts *script, _ bool, args []string) {
	object(ts, false, []string{"--json"})
	path := filepath.Join(ts.MkAbs(args[0]), strings.TrimPrefix(ts.Getenv("OBJECT"), filepath.Join(".bach", "snapshots")))
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			break
		} else if time.Since(start) > time.Minute {
			ts.Fatalf("nothing was sent: %v", err)
		}
	}
	release, err := filelock.Acquire(ts.MkAbs(".bach/sync.lock"), time.Minute)
	ts.Check(err)
	release()
}

// blobs DIR TEXT N checks that N blobs of a snapshot folder hold TEXT, and sets $BLOB to the last.
func blobs(ts *script, _ bool, args []string) {
	shelf, found := objects.Blobs(filepath.Join(ts.MkAbs(args[0]), "blobs")), 0
	hashes, err := shelf.List()
	ts.Check(err)
	for _, h := range hashes {
		if _, data, err := shelf.Get(h); err == nil && strings.Contains(string(data), args[1]) {
			found++
			ts.Setenv("BLOB", shelf.File(h))
		}
	}
	if found != number(ts, args[2]) {
		ts.Fatalf("%d blobs hold %q, want %s", found, args[1], args[2])
	}
}

// turns SESSION FROM TO runs those turns, each with a reply of 1 KB.
func turns(ts *script, _ bool, args []string) {
	for n := number(ts, args[1]); n <= number(ts, args[2]); n++ {
		turn(ts, false, []string{args[0], fmt.Sprint("Please do step ", n, " of the plan"), fmt.Sprint("Finished step ", n, ".", strings.Repeat(" More.", 170))})
	}
}

// agent SESSION COMMAND runs a shell command as Claude Code would, after its hook.
func agentRuns(ts *script, _ bool, args []string) {
	if answer := send(ts, "claude", args[0], "PreToolUse", "tool_name=Bash", "tool_input.command="+args[1]); answer != "{}\n" {
		ts.Fatalf("the hook answers %q", answer)
	}
	ts.Check(ts.Exec("sh", "-ec", "unset GIT_LITERAL_PATHSPECS; "+args[1])) // with it, git stash -u leaves the files
}

// edits SESSION FILE [unannounced] adds a line to a file, as Claude Code's tool would, with or without the hook
// before it.
func agentEdits(ts *script, _ bool, args []string) {
	unannounced := len(args) > 2
	path := ts.MkAbs(args[1])
	old, _ := os.ReadFile(path)
	if !unannounced {
		send(ts, "claude", args[0], "PreToolUse", "tool_name=Edit", "tool_input.file_path="+path)
	}
	ts.Check(os.WriteFile(path, append(old, args[0]+"\n"...), 0o600))
	send(ts, "claude", args[0], "PostToolUse", "tool_name=Write", "tool_input.file_path="+path)
}

// obey START runs the first command in the last output that begins with START, as it is printed.
func obey(ts *script, neg bool, args []string) {
	output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	commands := printed(output)
	i := slices.IndexFunc(commands, func(c string) bool { return strings.HasPrefix(c, args[0]) })
	if i < 0 {
		ts.Fatalf("no command begins with %q in %q", args[0], commands)
	}
	if err := ts.Exec("sh", "-ec", commands[i]); (err != nil) != neg {
		ts.Fatalf("%s: %v", commands[i], err)
	}
}
