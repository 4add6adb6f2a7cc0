package phrase

import "testing"

func TestFindCrossesLineBreaks(t *testing.T) {
	for _, c := range []struct {
		text, part string
		want       int
	}{
		{"fix the\n  importer", "the importer", 4},
		{"fix the importer", "the\r\nimporter", 4},
		{"the the\u00a0importer", "the importer", 4},
		{"fix theimporter", "the importer", -1},
		{"fix the\nexporter", "the importer", -1},
		{"important", "import ", -1},
		{"a", " ", -1},
	} {
		if got := Find(c.text, c.part); got != c.want {
			t.Errorf("Find(%q, %q) = %d, want %d", c.text, c.part, got, c.want)
		}
	}
}
