package redact

import (
	"testing"

	"github.com/tidwall/gjson"

	"bach/format"
)

func TestABlobIsKeptMaskedOrDropped(t *testing.T) {
	rules := append(rulesFor(t, "heron-marmalade"), Rule{Session: "silenced"})
	part := func(session, text string) string {
		return `{"session_id":"` + session + `","entries":[{"kind":"prompt","text":"` + text + `"}]}`
	}
	const patch = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+"
	for blob, want := range map[string]string{
		part("s", "plain"):                part("s", "plain"),
		part("s", "a heron-marmalade"):    part("s", "a [masked]"),
		part("s", `heron\u002dmarmalade`): part("s", "[masked]"),
		part("silenced", "plain"):         "",
		patch + "new\n":                   patch + "new\n",
		patch + "heron-marmalade\n":       "",
	} {
		matches := blob != want
		if got, places := rules.Blob([]byte(blob)); string(got) != want || (len(places) > 0) != matches {
			t.Errorf("%q becomes %q, matched at %q; want %q", blob, got, places, want)
		}
		if got := rules.Anywhere([]byte(blob)); got != matches {
			t.Errorf("Anywhere(%q) = %t", blob, got)
		}
	}
}

func TestASnapshotFollowsItsTrailsMoves(t *testing.T) {
	a, b, c := format.Sum([]byte("a")), format.Sum([]byte("b")), format.Sum([]byte("c"))
	snapshot := []byte(`{"snapshot_data":{"sessions":[{"id":"s","trail_before":"` + a.String() + `"}]}}`)
	for name, row := range map[string]struct {
		moves Moves
		want  format.Hash
	}{
		"another blob": {Moves{b: c}, a},
		"once":         {Moves{a: b}, b},
		"twice":        {Moves{a: b, b: c}, c},
		"a cycle":      {Moves{a: b, b: a}, a},
	} {
		out, _ := rulesFor(t, "heron-marmalade").Snapshot(snapshot, row.moves)
		if got := gjson.GetBytes(out, "snapshot_data.sessions.0.trail_before").Str; got != row.want.String() {
			t.Errorf("%s: the trail is %s, want %s", name, got, row.want)
		}
	}
}

func TestARuleIsKnownAgainByItsText(t *testing.T) {
	rules := rulesFor(t, "heron\nmarmalade")
	for text, want := range map[string]bool{
		"heron\nmarmalade": true, " heron\r\nmarmalade\n": true, "marmalade": false, "HERON\nMARMALADE": false,
	} {
		if got := rules.Covers(rulesFor(t, text)[0], text); got != want {
			t.Errorf("Covers(%q) = %t", text, got)
		}
	}
}
