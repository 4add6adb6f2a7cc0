package format

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func sample() *Snapshot {
	return &Snapshot{
		Header:    Header{ID: 4, Type: Manual, Name: "<ü> 🚀", CreatedAt: 1770545700123, Parent: Sum(nil), Tokens: new(int64(7))},
		OpenTasks: []Task{{ID: 1, Title: "twin"}, {ID: 2, Title: "twin"}},
		Memory:    []Note{{ID: 1, Content: "a\n  \"snapshot_data\": "}},
	}
}

func encoded(t testing.TB) []byte {
	data, err := sample().Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEncodingIsReadable(t *testing.T) {
	for _, want := range []string{`"name": "<ü> 🚀"`, `"created_at": "2026-02-08T10:15:00.123Z"`, `"active_files": []`, `"git": null`} {
		if !bytes.Contains(encoded(t), []byte(want)) {
			t.Errorf("no %s in\n%s", want, encoded(t))
		}
	}
}

func TestEqualTitlesGetDistinctStableUIDs(t *testing.T) {
	a, b := sample().OpenTasks, sample().OpenTasks[:1]
	if err := errors.Join(CompleteTasks(a), CompleteTasks(b)); err != nil || a[0].UID == a[1].UID || a[0].UID != b[0].UID {
		t.Errorf("%v, %v, %v", a, b, err)
	}
}

func TestHeaderIsReadWithoutTheRest(t *testing.T) {
	data := encoded(t)
	if part := headerPart(data); len(part) > len(data)/2 {
		t.Errorf("the header was not cut off; has Header changed?\n%s", part)
	}
	if h, err := DecodeHeader(data); err != nil || !reflect.DeepEqual(h, sample().Header) {
		t.Errorf("DecodeHeader = %+v, %v", h, err)
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for data, want := range map[string]string{
		`{"format":3,"id":"new shape"}`:       "needs a newer bach",
		`{}`:                                  `no "format"`,
		`{"format":1,"snapshot_type":"chat"}`: "neither manual nor auto",
		`{"format":1,"snapshot_type":"auto","open_tasks":[{"title":"t","status":"soon"}]}`: `task 1: status "soon"`,
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s) = %v, want %s", data, err, want)
		}
	}
}

func TestHashHasOneSpelling(t *testing.T) {
	digits := Sum(nil).String()
	for text, want := range map[string]bool{digits: true, strings.ToUpper(digits): false, digits[1:]: false, "x" + digits[1:]: false} {
		if _, ok := ParseHash(text); ok != want {
			t.Errorf("ParseHash(%s) = %v", text, ok)
		}
	}
}

// Whatever decodes must encode, and then stay the same.
func FuzzDecode(f *testing.F) {
	f.Add(encoded(f))
	f.Add([]byte(`{"format":1,"snapshot_type":"auto","created_at":"","open_tasks":[{"title":"t"}],"x":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		DecodeHeader(data)
		snap, err := Decode(data)
		if err != nil {
			return
		}
		first, err := snap.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if snap, err = Decode(first); err != nil {
			t.Fatal(err)
		}
		if second, _ := snap.Encode(); !bytes.Equal(first, second) {
			t.Errorf("%s\nbecame\n%s", first, second)
		}
	})
}
