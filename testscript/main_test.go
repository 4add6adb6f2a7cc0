package testscript

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"bach/format"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

// bin is the directory that holds the built binary.
var bin string

// scratch holds every directory of the tests. Neither bach nor git looks above
// it, so it may lie in a repository or below a .bach.
var scratch string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if scratch, err = os.MkdirTemp("", "bach-test-"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return err
	}
	bin = filepath.Join(scratch, "bin") + string(filepath.Separator)
	if built := os.Getenv("BACH_BIN"); built != "" { // for a system that has no Go
		bin = built
	} else {
		build := exec.Command("go", "build", "-o", bin, "../cmd/bach")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return err
		}
	}
	for _, name := range []string{"TMPDIR", "TMP", "GOTMPDIR"} {
		os.Setenv(name, scratch)
	}
	if code := m.Run(); code != 0 {
		return fmt.Errorf("exit status %d", code)
	}
	return nil
}

// environment has nothing of the user's but PATH.
func environment(home string) []string {
	return []string{
		"PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "TMP=" + scratch, "TMPDIR=" + scratch,
		"TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + scratch, "XDG_STATE_HOME=" + filepath.Join(scratch, "state", format.Sum([]byte(home)).Short()),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

func TestScripts(t *testing.T) {
	// Listing the sources makes go test run again when one of them changes.
	for _, dir := range []string{"../cmd", "../format", "../index", "../objects"} {
		filepath.WalkDir(dir, func(string, os.DirEntry, error) error { return nil })
	}
	params := scriptParams(t)
	params.Dir, params.UpdateScripts, params.Cmds = filepath.Join("testdata", "script"), *update, watching(noteSightings)
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Cmds: commands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, environment(filepath.Join(env.WorkDir, ".home"))...), "TESTDATA="+testdata)
			return nil
		},
	}
}

// A dir is a project directory for tests written in Go.
type dir struct {
	*testing.T
	path, home string
}

func newDir(t *testing.T) dir { return dir{t, t.TempDir(), t.TempDir()} }

func (d dir) command(args ...string) *exec.Cmd { return d.program(filepath.Join(bin, "bach"), args...) }

func (d dir) program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = d.path, environment(d.home)
	return cmd
}

// bach runs a command that must succeed, and returns its standard output.
func (d dir) bach(args ...string) []byte {
	d.Helper()
	return d.output(d.command(args...))
}

func (d dir) output(cmd *exec.Cmd) []byte {
	d.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		d.Errorf("%v: %v\n%s%s", cmd.Args[1:], err, out, stderr.Bytes())
	}
	return out
}

// ask runs a command with --json and decodes its result.
func ask[T any](d dir, args ...string) (result T) {
	d.Helper()
	if err := json.Unmarshal(d.bach(append(args, "--json")...), &result); err != nil {
		d.Errorf("%v: %v", args, err)
	}
	return result
}

func needProgram(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("%s is missing", names[0])
	return ""
}
