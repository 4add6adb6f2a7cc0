package testscript

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// blocks returns the code blocks of one language in a page of the manual.
func blocks(t *testing.T, page, language string) (code []string) {
	text, err := os.ReadFile(filepath.Join("..", page))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(text, -1) {
		code = append(code, string(match[1]))
	}
	return code
}

func (d dir) shell(code string) string {
	if _, err := exec.LookPath("sh"); err != nil {
		d.Skip(err)
	}
	return string(d.output(d.program("sh", "-ec", code)))
}

// readme runs the README's session in a new project, and compares the output.
func readme(t *testing.T) dir {
	d := dir{t, filepath.Join(t.TempDir(), "project"), t.TempDir()}
	os.Mkdir(d.path, 0o755)
	want, got := blocks(t, "README.md", "console")[0], ""
	for line := range strings.Lines(want) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			got += line + d.shell(command)
		}
	}
	varies := regexp.MustCompile(`\([0-9a-f]{8}\)|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d| /\S+/`)
	if varies.ReplaceAllString(got, "") != varies.ReplaceAllString(want, "") {
		t.Errorf("the README shows\n%s\nbut bach prints\n%s", want, got)
	}
	return d
}

func TestReadmeExample(t *testing.T) { readme(t) }

func TestRecoveryRecipes(t *testing.T) {
	for _, program := range []string{"jq", "zstd", "sha256sum"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	d, recipes := readme(t), blocks(t, "docs/recovery.md", "sh")
	for i, want := range []string{"Before the rewrite", "Split the parser\nThe bug is", "", "Before the rewrite", "Imported 1 snapshot"} {
		if got := d.shell(recipes[i]); !strings.Contains(got, want) || strings.Contains(got, "DAMAGED") {
			t.Errorf("%sprints %s", recipes[i], got)
		}
	}
	d = newDir(t)
	transcript, _ := filepath.Abs("testdata/hosts/claude-trail/transcript.jsonl")
	d.bach("snapshot", "create", "--from-transcript", transcript)
	if got := d.shell("ls .bach/snapshots/blobs >/dev/null\n" + recipes[2]); !strings.HasPrefix(got, "prompt\tFix the failing add test") || !strings.Contains(got, "Write the changelog") {
		t.Errorf("%sprints %s", recipes[2], got)
	}
}

func TestReadmeBriefingIsReal(t *testing.T) {
	d := newDir(t)
	rows, err := os.ReadFile("testdata/hosts/claude-trail/transcript.jsonl")
	dir := filepath.Join(d.home, ".claude", "projects", "demo")
	quoted := strings.Trim(strconv.Quote(d.path), `"`)
	if err = cmp.Or(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "s.jsonl"), bytes.ReplaceAll(rows, []byte("/home/dev/demo"), []byte(quoted)), 0o600)); err != nil {
		t.Fatal(err)
	}
	d.shell("git init -q")
	age := regexp.MustCompile(`d44e, [^:]*`)
	told := age.ReplaceAllString(string(d.bach("resume")), "")
	for line := range strings.Lines(age.ReplaceAllString(blocks(t, "README.md", "markdown")[0], "")) {
		if !strings.Contains(told, line) {
			t.Errorf("the README has %q, but bach prints\n%s", line, told)
		}
	}
}
