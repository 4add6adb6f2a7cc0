package secret

import (
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The files in testdata hold forms, which are separated by empty lines. One that starts with ## is a comment.
// A secret stands between « and ». ‹a32› is 32 random characters of alphabet a, drawn when the test runs,
// so that the repository holds nothing that looks like a token.
var alphabets = map[byte]string{
	'a': lowers + uppers + digits,
	'b': lowers + uppers + digits + "+/",
	'u': lowers + uppers + digits + "-_",
	'p': lowers + uppers + digits + "!@#%^*",
	'l': lowers + digits,
	'U': uppers + digits,
	'x': digits + "abcdef",
	'd': digits,
}

const (
	lowers = "abcdefghijklmnopqrstuvwxyz"
	uppers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"

	draws = 20 // of each form
)

var slot = regexp.MustCompile(`‹\w\d+›`)

func readForms(t testing.TB, name string) (forms []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for form := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n") {
		if !strings.HasPrefix(form, "##") {
			forms = append(forms, form)
		}
	}
	return forms
}

// fill draws the random parts of a form.
func fill(form string, seed int) string {
	source := rand.New(rand.NewPCG(uint64(seed), uint64(len(form))))
	form = strings.ReplaceAll(form, "‹uuid›", "‹x8›-‹x4›-4‹x3›-a‹x3›-‹x12›")
	return slot.ReplaceAllStringFunc(form, func(slot string) string {
		slot = strings.Trim(slot, "‹›")
		length, _ := strconv.Atoi(slot[1:]) // the pattern allows only digits
		alphabet, part := alphabets[slot[0]], make([]byte, length)
		for i := range part {
			part[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(part)
	})
}

var (
	marked = regexp.MustCompile(`(?s)«.*?»`)
	unmark = strings.NewReplacer("«", "", "»", "")
)

// leaks reports whether any six characters in a row of a marked secret are still in got.
func leaks(filled, got string) bool {
	around := marked.ReplaceAllString(filled, " ")
	for _, secret := range marked.FindAllString(filled, -1) {
		secret = unmark.Replace(secret)
		for i := 0; i+6 <= len(secret); i++ {
			if part := secret[i : i+6]; strings.Contains(got, part) && !strings.Contains(around, part) {
				return true
			}
		}
	}
	return false
}

func TestSecretsOfSessionsAreMasked(t *testing.T) {
	all, masked := 0, 0
	for _, name := range []string{"secrets.txt", "fresh.txt"} {
		forms := readForms(t, name)
		all, masked = all+len(forms), masked+countMasked(t, forms)
	}
	if 10*masked < 9*all {
		t.Errorf("%d of %d forms are masked, want 90%%", masked, all)
	}
}

// countMasked returns how many forms are masked in every draw.
func countMasked(t *testing.T, forms []string) (always int) {
	masked := 0
	for _, form := range forms {
		before := masked
		for seed := range draws {
			if filled := fill(form, seed); !leaks(filled, Mask(unmark.Replace(filled))) {
				masked++
			}
		}
		if masked == before+draws {
			always++
		} else {
			t.Logf("masked in %d of %d draws: %q", masked-before, draws, form)
		}
	}
	t.Logf("%d of %d forms are masked in every draw; %d of %d draws", always, len(forms), masked, draws*len(forms))
	return always
}

// A share could hide the loss of one of these, or a mask that takes the text around the secret too.
func TestRequiredFormsAreMaskedExactly(t *testing.T) {
	for _, form := range readForms(t, "required.txt") {
		for seed := range draws {
			filled := fill(form, seed)
			if got, want := Mask(unmark.Replace(filled)), marked.ReplaceAllString(filled, Masked); got != want {
				t.Errorf("Mask(%q) = %q, want %q", unmark.Replace(filled), got, want)
				break
			}
		}
	}
}

func TestMaskingTwiceChangesNothing(t *testing.T) {
	for _, name := range []string{"secrets.txt", "fresh.txt", "required.txt"} {
		for _, joint := range []string{"", " ", "\n"} {
			once := Mask(unmark.Replace(fill(strings.Join(readForms(t, name), joint), 0)))
			if twice := Mask(once); twice != once || once == Masked {
				t.Errorf("%s joined by %q: got %q, and then %q", name, joint, once, twice)
			}
		}
	}
}

func BenchmarkMask(b *testing.B) {
	source, err := os.ReadFile("testdata/ordinary.txt")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ name, text string }{
		{"command", "git diff --stat && go test ./cmd/... 2>&1 | tail -20"},
		{"ordinary", fill(string(source), 0)},
		{"secrets", unmark.Replace(fill(strings.Join(readForms(b, "secrets.txt"), "\n\n"), 0))},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				Mask(c.text)
			}
		})
	}
}

func TestLookalikesAreKept(t *testing.T) {
	for _, form := range readForms(t, "ordinary.txt") {
		for seed := range draws {
			if text := fill(form, seed); Mask(text) != text || InFile([]byte(text)) {
				t.Errorf("Mask(%q) = %q", text, Mask(text))
				break
			}
		}
	}
}

func TestEveryPatternForCredentialFilesIsValid(t *testing.T) {
	for pattern := range strings.FieldsSeq(credentialFiles) {
		if _, err := path.Match(pattern, "x"); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
	for _, name := range []string{"service-account.json", "ops/gcp_credentials.json"} {
		if !InName(name) {
			t.Errorf("%s would travel", name)
		}
	}
}
