//go:build unix

package laws

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A redaction names the copies that it cannot reach. Once it names none, no word of the text is anywhere.
func TestRedactedTextIsNowhere(t *testing.T) {
	const start, end = "zebra9mark", "quokka7tail"
	for name, text := range map[string]struct{ stored, typed string }{
		"plain":      {start + "-" + end, start + "-" + end},
		"tab":        {start + "\t" + end, start + "\t" + end},
		"spaces":     {start + "  " + end, start + "  " + end},
		"line break": {start + "\n" + end, start + "\r\n" + end},
		"composed":   {start + "\u00e9" + end, start + "e\u0301" + end},
		"decomposed": {start + "e\u0301" + end, start + "\u00e9" + end},
		"quotes":     {start + `"<\>` + end, start + `"<\>` + end},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, text.stored)
			copied := w.path(w.holding("cloud/objects", start)[0])
			conflicted := strings.Replace(copied, ".json", " (conflicted copy).json", 1)
			w.sh(`cp "$1" "$2"; mkdir ../tmp/bach-scratch-1; cp "$1" ../tmp/bach-scratch-1`, copied, conflicted)

			unfit := w.path("a/.bach/trails/past/huge.jsonl") // past the limit of lines, so that no scrub reads it
			w.sh(`mkdir -p .bach/trails/past; { echo "$2"; yes "" | head -1100000; } >"$1"`, unfit, text.stored)

			left := func(w world) (files []string) {
				for _, place := range gjson.Get(w.bach("redact", text.typed, "--json"), `places.#(left!="")#.file`).Array() {
					files = append(files, place.Str)
				}
				slices.Sort(files)
				return files
			}
			if got, want := left(w), []string{unfit, conflicted, w.path("work.tar.zst"), "remote origin"}; !slices.Equal(got, want) {
				t.Errorf("it names %q, want %q", got, want)
			}
			w.sh(`rm "$@" ../work.tar.zst`, unfit, conflicted)
			w.bach("sync", "--remote", "origin")
			w.in("b").bach("sync")
			if files := left(w); len(files) > 0 {
				t.Errorf("it still names %q", files)
			}
			w.hook("first", "UserPromptSubmit", "prompt", "Once more, "+text.stored)
			w.bach("snapshot", "create", "--with-changes")
			w.bach("check")
			for _, word := range []string{start, end} {
				if files := w.holding(".", word); len(files) > 0 {
					t.Errorf("%s is in %q", word, files)
				}
			}
		})
	}
}
