package phrase

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"bach/format"
)

func TestShortenCutsAtTheBestBreak(t *testing.T) {
	long := "Start here. " + strings.Repeat("Some more words. ", 30) + "Now fix it."
	for _, c := range []struct {
		text string
		size int
		want string
	}{
		{"it fits", 7, "it fits"},
		{"alpha beta gamma delta", 21, "alpha beta gamma…"},
		{"This is a sentence. And a second one", 28, "This is a sentence.…"},
		{"a bcdefghijklmnop", 13, "a bcdefghi…"},
		{"继续继续继续", 10, "继续…"},
		{long, 170, "Start here." + strings.Repeat(" Some more words.", 5) + " […] " +
			strings.Repeat("Some more words. ", 3) + "Now fix it."},
	} {
		if got := Shorten(c.text, c.size); got != c.want {
			t.Errorf("Shorten(%q, %d) = %q, want %q", c.text, c.size, got, c.want)
		}
	}
}

func TestAShortenedTextFitsAndIsValid(t *testing.T) {
	for _, unit := range []string{"x", "word ", "a line\n", "继续。", "🙂"} {
		text := strings.Repeat(unit, 400) + "END"
		for size := 30; size < 400; size++ {
			short, toEnd := Shorten(text, size), ShortenToEnd(text, size)
			if max(len(short), len(toEnd)) > size || !utf8.ValidString(short) || !utf8.ValidString(toEnd) {
				t.Fatalf("size %d: got %q and %q", size, short, toEnd)
			}
			if !strings.HasSuffix(toEnd, "END") {
				t.Fatalf("size %d: %q has lost the end", size, toEnd)
			}
		}
	}
}

func TestUnmentionedMakesNoAgentReadAFile(t *testing.T) {
	for text, want := range map[string]string{
		"no mention":   "no mention",
		"see @notes":   `see \@notes`,
		`see \@notes`:  `see \@notes`,
		"@/tmp/notes":  `\@\/tmp/notes`,
		"@~/notes":     `\@\~/notes`,
		"@./a @../b":   `\@\./a \@\../b`,
		`@"/my notes"`: `\@\"/my notes"`,
	} {
		if got := EscapeMentions(text); got != want || EscapeMentions(got) != want {
			t.Errorf("%s becomes %s, and then %s; want %s", text, got, EscapeMentions(got), want)
		}
	}
}

func TestQuotedForAShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are the quotes of a POSIX shell")
	}
	for word, want := range map[string]string{
		"src/é-1.go": "src/é-1.go", "": "''", "a b": "'a b'", "$HOME": "'$HOME'", "*": "'*'", "it's": `'it'\''s'`,
	} {
		if got := Quoted(word); got != want {
			t.Errorf("Quoted(%q) = %s, want %s", word, got, want)
		}
	}
}

func TestAgo(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2025, time.June, 15, 12, 0, 0, 0, time.Local)
	for age, want := range map[time.Duration]string{
		-day: "2025-06-16", -time.Minute: "just now", 59 * time.Second: "just now", time.Minute: "1m ago",
		time.Hour: "1h ago", 47 * time.Hour: "47h ago", 2 * day: "2d ago", 59 * day: "59d ago", 60 * day: "2025-04-16",
	} {
		if got := Ago(format.At(now.Add(-age)), format.At(now)); got != want {
			t.Errorf("%v: got %q, want %q", age, got, want)
		}
	}
}

func TestOnlyAGivenNameCounts(t *testing.T) {
	for name, want := range map[string]bool{
		"": false, "auto_20250615_120000": false, "snapshot_20250615_120000": false,
		"auto_save": true, "release_20250615_120000": true,
	} {
		if got := Named(format.Header{Name: name}); got != want {
			t.Errorf("Named(%q) = %t", name, got)
		}
	}
}

func TestLinesKeepsBreaksAndTabsButNoControls(t *testing.T) {
	if got := Lines("a\tb\r\n\x1b[2J\rc\n"); !slices.Equal(got, []string{"a\tb", `\x1b[2J\rc`, ""}) {
		t.Errorf("got %q", got)
	}
}

func TestExcerpt(t *testing.T) {
	// İ has another length in lower case.
	around := func(before, after int) string {
		return strings.Repeat("İ", before) + "Red Fox" + strings.Repeat("z", after)
	}
	for text, want := range map[string]string{
		"The Red\n  Fox": "The Red Fox",
		around(40, 80):   around(40, 80),
		around(99, 99):   "…" + around(40, 80) + "…",
	} {
		if got := Excerpt(text, "red fox"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
