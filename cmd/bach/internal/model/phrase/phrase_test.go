package phrase

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"Größe 👩‍💻 C:\\x": "Größe 👩‍💻 C:\\x", "a\nb\x1b[0m\u009b": `a\nb\x1b[0m\u009b`, "\u202egpj.exe": `\u202egpj.exe`, "\xff": "\uFFFD",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q", text, got)
		}
	}
}
