package edits

import "testing"

func TestTheTwinThatIsSpelledAsOnDiskHasTheFile(t *testing.T) {
	for _, c := range []struct {
		twins        []string
		onDisk, want string
	}{
		{[]string{"README.md", "readme.md"}, "readme.md", "readme.md"},
		{[]string{"README.md", "readme.md"}, "README.md", "README.md"},
		{[]string{"Docs/X.md", "Docs/x.md"}, "docs/x.md", "Docs/x.md"},
		{[]string{"CAFÉ", "caf\u00e9"}, "cafe\u0301", "caf\u00e9"},
		{[]string{"Docs/x.md", "docs/x.md"}, "DOCS/x.md", "Docs/x.md"},
	} {
		if got := closest(c.twins, c.onDisk); got != c.want {
			t.Errorf("of %q, %q has the file %q, want %q", c.twins, got, c.onDisk, c.want)
		}
	}
}
