package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

func open(t testing.TB) *Index {
	dir := t.TempDir()
	x, err := Open(durable.Disk{}, filepath.Join(dir, "index.json"), filepath.Join(dir, "lock"), 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(x.Close)
	return x
}

// history has lines longer than a read, and text that imitates the keys.
func history(n int) (rows []format.Row) {
	for i := 1; i <= n; i++ {
		h := format.Header{ID: format.ID(i), Type: format.Auto, Order: int64(i), Name: fmt.Sprint("name \"<", i%100), Notes: `{"id":1,"name":"name \"<1"`}
		if i%97 == 0 {
			h.Notes = strings.Repeat("long\n", 40_000)
		}
		rows = append(rows, format.Row{Header: h, Hash: format.Sum(fmt.Append(nil, i))})
	}
	return rows
}

func TestAppendingEqualsRewriting(t *testing.T) {
	x, rows := open(t), history(100)
	x.Replace(nil, 1)
	for _, row := range rows {
		if err := x.Append(row); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := os.ReadFile(x.path)
	if changed, err := x.Replace(rows, 101); changed || err != nil || !jsontext.Value(data).IsValid() {
		t.Errorf("Replace = %v, %v", changed, err)
	}
	if next, err := x.NextID(); next != 101 || err != nil {
		t.Errorf("NextID = %d, %v", next, err)
	}
}

func TestFind(t *testing.T) {
	x, rows := open(t), history(300)
	x.Replace(rows, 301)
	for _, c := range []struct {
		query Query
		want  []format.ID
	}{
		{Query{Limit: 2}, []format.ID{300, 299}},
		{WithID(1), []format.ID{1}},
		{WithID(97), []format.ID{97}},
		{WithID(301), nil},
		{WithName(`name "<1`), []format.ID{201, 101, 1}},
		{WithName("name"), nil},
		{WithHash(rows[41].Hash.Short()), []format.ID{42}},
	} {
		found, err := x.Find(c.query)
		var got []format.ID
		for _, row := range found {
			got = append(got, row.ID)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("Find(%s) = %v, %v; want %v", c.query.needle, got, err, c.want)
		}
	}
	all, _ := x.Find(Query{})
	if slices.Reverse(all); !reflect.DeepEqual(all, rows) {
		t.Error("the rows did not all come back")
	}
}

func TestSalvage(t *testing.T) {
	x := open(t)
	whole, _ := encode([]byte(head), history(3), 4)
	pretty := jsontext.Value(whole).Clone()
	pretty.Indent()
	for content, want := range map[string]int{string(whole[:len(whole)-40]): 2, string(pretty): 3, "": 0} {
		os.WriteFile(x.path, []byte(content), 0o600)
		if rows, err := x.Salvage(); len(rows) != want || err != nil {
			t.Errorf("Salvage = %d rows, %v; want %d", len(rows), err, want)
		}
		if _, err := x.Find(Query{}); !errors.Is(err, ErrTorn) {
			t.Errorf("Find = %v", err)
		}
	}
}

func TestSecondOpenIsRefused(t *testing.T) {
	x := open(t)
	if _, err := Open(durable.Disk{}, x.path, filepath.Join(filepath.Dir(x.path), "lock"), 0); !errors.Is(err, filelock.ErrBusy) {
		t.Errorf("Open = %v", err)
	}
}

// Any file can be searched and salvaged, and what is salvaged can be found.
func FuzzRead(f *testing.F) {
	whole, _ := encode([]byte(head), history(3), 4)
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Add([]byte(head + tailStart + "1" + tailEnd))
	path := filepath.Join(f.TempDir(), "index.json")
	f.Fuzz(func(t *testing.T, content []byte) {
		os.WriteFile(path, content, 0o600)
		x := &Index{path: path}
		x.Find(Query{})
		x.Find(WithName("name"))
		rows, _ := x.Salvage()
		if err := x.Preview(rows, 1); err != nil {
			t.Fatal(err)
		}
		if found, err := x.Find(Query{}); err != nil || len(found) != len(rows) {
			t.Errorf("found %d of %d rows: %v", len(found), len(rows), err)
		}
	})
}

func TestRemovalLeavesValidJSONInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {3, 2, 1}, {1, 0, 3}, {2, 3, 0}, {1, 2, 0}} {
		path := filepath.Join(t.TempDir(), "index.json")
		x, err := Open(durable.Disk{}, path, path+".lock", 0)
		if err != nil {
			t.Fatal(err)
		}
		defer x.Close()
		var rows []format.Row
		for i := range 5 {
			rows = append(rows, format.Row{Header: format.Header{ID: format.ID(i + 1), Type: format.Auto}, Hash: format.Hash{byte(i + 1)}})
		}
		x.Replace(rows[:4], 5)
		for _, i := range order {
			if removed, err := x.Remove(rows[i].Hash); !removed || err != nil {
				t.Fatal(order, i, err)
			}
		}
		left, _ := x.Find(Query{})
		if removed, _ := x.Remove(left[0].Hash); removed || x.Append(rows[4]) != nil {
			t.Fatal(order, "the only row was removed, or none can be added")
		}
		data, _ := os.ReadFile(path)
		salvaged, _ := x.Salvage()
		if found, err := x.Find(Query{}); len(found) != 2 || len(salvaged) != 2 || err != nil || !gjson.ValidBytes(data) {
			t.Errorf("%v leaves %s", order, data)
		}
	}
}
