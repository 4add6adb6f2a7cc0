package testscript

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

// testdata/format1/bach is a .bach as the first release wrote it, and
// expected.jsonl is what that release said about it. Neither is ever regenerated.
func TestFormat1OpensWhole(t *testing.T) {
	d := newDir(t)
	if err := os.CopyFS(filepath.Join(d.path, ".bach"), os.DirFS("testdata/format1/bach")); err != nil {
		t.Fatal(err)
	}
	expected, err := os.ReadFile("testdata/format1/expected.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(expected) {
		var args []string
		for _, arg := range gjson.GetBytes(line, "args").Array() {
			args = append(args, arg.Str)
		}
		got, want := gjson.ParseBytes(d.bach(append(args, "--json")...)), gjson.GetBytes(line, "want")
		if !covers(got, want) {
			t.Errorf("bach %v prints\n%s\nwhich lacks some of\n%s", args, got.Raw, want.Raw)
		}
	}
}

// covers reports whether got equals want, but for keys that a later release added.
func covers(got, want gjson.Result) bool {
	if want.Type != gjson.JSON {
		return got.Exists() && got.Type == want.Type && got.String() == want.String()
	}
	ok := got.Type == gjson.JSON && got.IsArray() == want.IsArray() && len(got.Array()) == len(want.Array())
	want.ForEach(func(key, value gjson.Result) bool {
		ok = ok && covers(got.Get(key.String()), value)
		return ok
	})
	return ok
}
