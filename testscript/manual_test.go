package testscript

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

// An example is a console block of the manual, and the scene of testdata/scenes that its first line names.
var example = regexp.MustCompile("(?s)```console ?(\\w*)\n(.*?)```")

// varies matches what differs from run to run: dates and times, ages, hashes, folders and the machine's name.
var varies = regexp.MustCompile(`(\w{3} )?\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?|\b\d\d:\d\d\b|\d+[mhdw] ago|` +
	`\b[0-9a-f]{7,8}\b| /\S+/`)

// play types the commands of an example, and returns the terminal's text.
func play(t *testing.T, scene, shown string) (d dir, got string) {
	d = dir{t, filepath.Join(t.TempDir(), "project"), t.TempDir()}
	os.Mkdir(d.path, 0o755)
	testdata, _ := filepath.Abs("testdata")
	code := fmt.Sprintf("testdata='%s'\n{ . $testdata/scenes/agent.sh; . $testdata/scenes/%s.sh; } >/dev/null 2>&1\n", testdata, scene)
	for line := range strings.Lines(shown) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			code += "cat <<'END'\n" + line + "END\n{ " + command + "} 2>&1\n"
		}
	}
	return d, d.shell(code)
}

// In an example, a line of … stands for any lines that are left out.
func TestTheManualsExamplesAreReal(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range example.FindAllStringSubmatch(string(text), -1) {
			_, got := play(t, match[1], match[2])
			want := regexp.QuoteMeta(varies.ReplaceAllString(match[2], ""))
			want = strings.ReplaceAll(want, "\n…\n", "\n(?:.*\n)*")
			if !regexp.MustCompile(`\A` + want + `\z`).MatchString(varies.ReplaceAllString(got, "")) {
				t.Errorf("%s shows\n%s\nbut bach prints\n%s", page, match[2], got)
			}
		}
	}
}

func TestRecoveryRecipes(t *testing.T) {
	for _, program := range []string{"jq", "zstd", "sha256sum"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	d, _ := play(t, "empty", blocks(t, "docs/snapshots.md", "console empty")[0])
	recipes := blocks(t, "docs/recovery.md", "sh")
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
