package trail

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"bach/format"
)

// A Record is one change to a trail. A session's log is append-only, so that a hook need not read it.
type Record struct {
	Base     *Trail    `json:"base,omitzero"` // replaces all before it
	Shortcut *Shortcut `json:"shortcut,omitzero"`
	// More are entries that continue the trail, as another machine recorded them.
	More  []format.Entry `json:"more,omitempty"`
	Heard []Item         `json:"heard,omitempty"`

	Restart bool   `json:"restart,omitzero"` // Read is from the start of a transcript
	Read    []Item `json:"read,omitempty"`
	// Ahead is provisional, and the next reading replaces it: calls that have no result yet, or the end of
	// a transcript whose middle is still unread.
	Ahead  []Item  `json:"ahead,omitempty"`
	Cursor *Cursor `json:"cursor,omitzero"` // last, to be found from the end of a file
}

// A Cursor is how far a transcript has been read. It holds none of the transcript's text.
type Cursor struct {
	Offset   int64       `json:"offset"`
	Checksum uint32      `json:"seal"`           // a checksum of the bytes before Offset, to detect a replaced file
	Size     int64       `json:"size"`           // of the file, if there was nothing more to read in it
	Dir      string      `json:"dir,omitempty"`  // the agent's working directory
	Line     format.Line `json:"line,omitempty"` // the line of work that read it

	Checkout Checkout `json:"checkout,omitzero"`

	Calls []int64 `json:"calls,omitempty"` // the offsets of the calls that await a result
	// BackgroundCalls maps the host's names for background calls to their IDs.
	BackgroundCalls map[string]string `json:"lingering,omitempty"`
	// Tasks counts the changes to the host's task list that have been applied.
	Tasks int `json:"tasks,omitzero"`
	// Kept is the total size of the entries that have been taken from the transcript.
	Kept int `json:"kept,omitzero"`
	// Subagents is when the transcripts of subagents had last changed.
	Subagents format.Time    `json:"subagents_at,omitzero"`
	Memory    jsontext.Value `json:"memory,omitzero"` // private state of the host's transcript reader
}

// A Checkout is the branch that a transcript last showed to be checked out.
type Checkout struct {
	Branch string      `json:"branch"`
	At     format.Time `json:"at"`
	Stated string      `json:"stated,omitempty"` // what its rows say, which may be out of date
}

// Fold compacts records into one that has the same effect.
func Fold(records []Record) Record {
	all := Record{Base: new(Trail)}
	t := all.Base
	for _, r := range records {
		if r.Base != nil {
			*t = Trail{Items: slices.Clone(r.Base.Items), Next: min(max(r.Base.Next, 0), len(r.Base.Items))}
			all.Ahead, all.Cursor = nil, nil
		}
		if len(r.More) > 0 {
			t.Items = append(t.Items, Of(r.More).Items...)
			t.Next = len(t.Items)
		}
		for _, it := range r.Heard {
			t.Hear(it)
		}
		if r.Restart {
			t.Restart(r.Read)
		}
		t.Follow(r.Read)
		if r.Cursor != nil {
			all.Ahead, all.Cursor = r.Ahead, r.Cursor
		}
	}
	return all
}

// Flatten returns the entries that records add up to.
func Flatten(records []Record) []format.Entry { return Sum(records).Entries() }

// Sum returns the trail that records add up to, with what is provisional.
func Sum(records []Record) *Trail {
	all := Fold(records)
	all.Base.Follow(all.Ahead)
	return all.Base
}
