package rows

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

const clean = `{"id":3,"snapshot_type":"manual","name":"42","created_at":"2026-02-08T10:15:00","token_usage":9,` +
	`"open_tasks":[{"id":1,"title":"Größe"}],"working_memory":["note"]}`

func hashes(input string) (all []format.Hash, err error) {
	var mu sync.Mutex
	_, err = Read(strings.NewReader(input), Options{Zone: time.FixedZone("", 3600), Keep: func(p store.Packed) error {
		mu.Lock()
		defer mu.Unlock()
		all = append(all, p.Row.Hash)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(slices.Values(all), format.Hash.Compare), nil
}

func TestEveryWayOfSavingARowGivesOneSnapshot(t *testing.T) {
	want, _ := hashes(clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	edit := func(old, new string) string { return strings.Replace(clean, old, new, 1) }
	for _, input := range []string{
		"[" + clean + "]", "\uFEFF\r\n" + clean + "\r\n\r\n", utf16, "[]\n" + clean, `{"snapshot_type":"chat","id":[]}` + clean,
		edit(`["note"]`, `"[\"note\"]"`), edit(`"working_memory":["note"]`, `"working_memory":null,"snapshot_data":{"recent_memory":["note"]}`),
		edit("T10:15:00", " 10:15"), edit("2026-02-08", "2026/02/08"), edit("10:15:00", "09:15:00.0001Z"), edit("10:15:00", "11:15:00+0200"),
		edit(`:9`, `:"9"`), edit(`:9`, `:9.0`), edit(`"42"`, `42`), edit("manual", "Manual"), edit("ö", `\u00f6`),
	} {
		if got, err := hashes(input); err != nil || len(got) != 1 || got[0] != want[0] {
			t.Errorf("%q: %v, %v", input, got, err)
		}
	}
}

func TestErrorsNameTheRowAndTheCause(t *testing.T) {
	for input, want := range map[string]string{
		" \n":                                  "empty",
		"id,name\n":                            "row 1: not valid JSON",
		"[" + clean + ",":                      "row 2: the JSON is cut short",
		"[" + clean:                            "cut short",
		clean + "[1]":                          "row 2: it must be an object",
		`{"id":1,"title":"t"}`:                 "row 1 (id 1): it has no snapshot_type",
		`{"snapshot_type":"auto"}`:             "export all columns",
		`{"snapshot_type":"auto","format":3}`:  "needs a newer bach",
		strings.Replace(clean, "ö", "\xf6", 1): "not valid UTF-8",
		strings.Replace(clean, `["note"]`, `{}`, 1):               "working_memory: it must be a list",
		strings.Replace(clean, `"Größe"`, `""`, 1):                "task 1: the title is empty",
		strings.Replace(clean, `:9`, `:"1,234"`, 1):               `token_usage: "1,234" is not a whole number`,
		strings.Replace(clean, "42", strings.Repeat("n", 257), 1): "limit of 256",
	} {
		if got, err := hashes(input); len(got) > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", input, err, want)
		}
	}
}

// Any input is refused whole, or gives the same snapshots every time.
func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("[" + clean + `,{"snapshot_type":"auto","snapshot_data":"{\"created_at\":\"2026-01-01\",\"active_files\":[\"a\"]}"}]`)
	f.Fuzz(func(t *testing.T, input string) {
		first, err := hashes(input)
		if second, _ := hashes(input); err != nil && len(first) > 0 || !slices.Equal(first, second) {
			t.Errorf("%v, then %v; %v", first, second, err)
		}
	})
}
