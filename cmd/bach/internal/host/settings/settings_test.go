package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bach/cmd/bach/internal/host/gemini"
)

func edit(t *testing.T, before string, change func(*File)) string {
	path := filepath.Join(t.TempDir(), "settings.json")
	os.WriteFile(path, []byte(before), 0o600)
	f, err := Open(gemini.Host(), path, false)
	if err != nil {
		t.Fatal(err)
	}
	f.program = "/opt/dev's tools/bach"
	change(f)
	return string(f.content)
}

func TestUninstallGivesBackTheSameBytes(t *testing.T) {
	const other = `{"hooks": [{"type": "command", "command": "say hi"}]}`
	for _, before := range []string{
		"{}", "{\n}\n", "{ // nothing\n}", `{"a":1}`, `{"a":1,"hooks":{}}`, "\uFEFF{\r\n\t\"list\": [1, 2]\r\n}\r\n",
		"// top\n{\n    \"a\": 1 // why\n    /* more */\n}\n", "{\n  \"a\": [1,],\n}\n",
		"{\n  \"hooks\": {\n    \"AfterAgent\": [],\n    \"SessionEnd\": [" + other + "],\n    \"AfterTool\": [\n      " + other + " // mine\n    ]\n  },\n  \"z\": 1e3\n}",
	} {
		installed := edit(t, before, (*File).Install)
		edit(t, installed, func(f *File) {
			if s := f.Installation(); !s.Wired || s.Outdated {
				t.Errorf("%+v of\n%s", s, installed)
			}
		})
		if strings.Contains(before, "\r") && strings.Count(installed, "\r\n") != strings.Count(installed, "\n") || strings.Contains(before, "// why") && !strings.Contains(installed, "1, // why") {
			t.Errorf("the layout has changed:\n%s", installed)
		}
		if again, after := edit(t, installed, (*File).Install), edit(t, installed, (*File).Uninstall); again != installed || after != before {
			t.Errorf("%q\nbecomes\n%s\nand then %q", before, again, after)
		}
	}
}

func FuzzInstall(f *testing.F) {
	f.Add("{\"hooks\": {\"AfterTool\": [{\"hooks\": [{\"command\": \"bach hook gemini\"}, {}]}]} // c\n}")
	f.Fuzz(func(t *testing.T, before string) {
		file := &File{host: gemini.Host(), program: "/bin/bach", content: []byte(before)}
		if _, err := file.document(); err != nil {
			return
		}
		for i, change := range []func(){file.Install, file.Uninstall} {
			change()
			if _, err := file.document(); err != nil || i == 0 && !file.Installation().Started {
				t.Fatalf("%v in %q", err, file.content)
			}
		}
	})
}

func TestAUsersOwnCommandLineStays(t *testing.T) {
	const own = `{"hooks": {"AfterAgent": [{"hooks": [{"command": "bach hook gemini && notify-send done"}]}]}}`
	installed := edit(t, own, (*File).Install)
	if after := edit(t, installed, (*File).Uninstall); after != own || !strings.Contains(installed, "notify-send") {
		t.Errorf("installed: %s\nuninstalled: %s", installed, after)
	}
}
