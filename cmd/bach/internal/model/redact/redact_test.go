package redact

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"bach/format"
)

func rulesFor(t testing.TB, texts ...string) (rules Rules) {
	for _, text := range texts {
		r, err := ForText(text)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, r)
	}
	return rules
}

func TestOnlyFreeTextIsMasked(t *testing.T) {
	rules := rulesFor(t, "pending", "a \"b\"\\\nпароль", "masked", "overlap one", "one overlap")
	for in, want := range map[string]string{
		`{"status": "pending", "pending": 1, "title": "a pending one"}`: `{"status": "pending", "pending": 1, "title": "a [masked] one"}`,
		`{"new": [{"deep": ["pending"]}], "merged": ["pending"]}`:       `{"new": [{"deep": ["[masked]"]}], "merged": ["pending"]}`,
		`{"text": "a \"b\"\\\r\n\u043fароль!"}`:                         `{"text": "[masked]!"}`,
		`{"text": "[masked] masked; overlap one overlap"}`:              `{"text": "[masked] [masked]; [masked]"}`,
		"{\"a\":\"pending\"}\n{\"torn\":\"pending":                      "{\"a\":\"[masked]\"}\n{\"torn\":\"[masked]",
	} {
		if got, _ := rules.Object([]byte(in)); string(got) != want {
			t.Errorf("%s gives %s, want %s", in, got, want)
		}
	}
}

func FuzzWalk(f *testing.F) {
	const text = "heron-marmalade"
	rules := append(rulesFor(f, text), Rule{Session: "s"})
	f.Add(`{"sessions":[{"id":"s","goal":"x","trail":[]}],"a":["`, `"]}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		if masked := rules.Text(before + text + after); strings.Contains(masked, text) || rules.Text(masked) != masked {
			t.Errorf("masked as %q", masked)
		}
		in := []byte(before + text + after)
		if out, _ := rules.Local(in); gjson.ValidBytes(in) && !gjson.ValidBytes(out) {
			t.Errorf("the JSON is broken: %s", out)
		}
	})
}

func FuzzPatch(f *testing.F) {
	rules := rulesFor(f, "heron\nflies")
	f.Add("diff --git a/x b/x\nGIT binary patch\nliteral 4\nLcmZQzWMT#Y01f~L\n\n")
	f.Fuzz(func(t *testing.T, patch string) {
		if !rules.InChange(format.Change{Patch: patch + "\n@@ -1 +1,2 @@\n+heron\n-gone\n+flies\n"}) && !strings.Contains(patch+"\n", "\nGIT binary patch\n") {
			t.Error("the text is not found")
		}
	})
}

func TestDirectoriesAreMaskedInALog(t *testing.T) {
	const in = `{"read":[{"kind":"command","dir":"clients/walrus"}],"cursor":{"dir":"/walrus"}}`
	const want = `{"read":[{"kind":"command","dir":"clients/[masked]"}],"cursor":{"dir":"/[masked]"}}`
	if got, _ := rulesFor(t, "walrus").Local([]byte(in)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnyLineEndMatchesAnyOther(t *testing.T) {
	ends := []string{"\n", "\r\n", "\r"}
	for _, typed := range ends {
		for _, stored := range ends {
			if got := rulesFor(t, "short"+typed+"lines").Text("short" + stored + "lines"); got != "[masked]" {
				t.Errorf("%q leaves %q", typed, got)
			}
		}
	}
}
