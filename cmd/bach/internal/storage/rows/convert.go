package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

// A row is a row of session_snapshots, with the keys that bach's objects add.
type row struct {
	ID        number      `json:"id"`
	SessionID text        `json:"session_id"`
	Type      format.Type `json:"snapshot_type"`
	Name      text        `json:"name"`
	Notes     text        `json:"notes"`
	Tokens    number      `json:"token_usage"`
	CreatedAt string      `json:"created_at"`

	// A JSON column may be a value, or a string that holds one.
	Data   jsontext.Value `json:"snapshot_data"`
	Tasks  jsontext.Value `json:"open_tasks"`
	Memory jsontext.Value `json:"working_memory"`
	Files  jsontext.Value `json:"active_files"`

	Format int         `json:"format"`
	Hash   text        `json:"context_hash"`
	Parent format.Hash `json:"parent"`
	Origin string      `json:"origin"`

	Line      format.Line   `json:"line"`
	Branch    text          `json:"branch"`
	Merged    format.Hashes `json:"merged"`
	About     text          `json:"about"`
	EditsID   text          `json:"edits_id"`
	EditsFrom text          `json:"edits_from"`
	Turn      bool          `json:"turn"`

	zoneless bool // its time names no zone
}

// data is the snapshot_data column, which stands in for columns that are NULL.
type data struct {
	SessionID string           `json:"session_id"`
	CreatedAt string           `json:"created_at"`
	Tokens    number           `json:"token_usage"`
	Tasks     jsontext.Value   `json:"open_tasks"`
	Memory    jsontext.Value   `json:"recent_memory"`
	Files     jsontext.Value   `json:"active_files"`
	Done      jsontext.Value   `json:"done_tasks"`
	Sessions  []format.Session `json:"sessions"`
	Git       *format.Git      `json:"git"`
	Changes   *format.Changes  `json:"changes"`
	Work      []format.Piece   `json:"work"`
	Settled   text             `json:"settled"`
}

// A result is what became of one row.
type result struct {
	held  bool
	other string // the row's type, if it is one to skip
	label string // names the row in an error
	err   error
}

func convert(raw jsontext.Value, opts Options) (res result) {
	// The type comes first, as rows of other types may have any shape.
	kind := format.Type(strings.ToLower(strings.TrimSpace(gjson.GetBytes(raw, "snapshot_type").Str)))
	if kind != "" && kind != format.Manual && kind != format.Auto {
		return result{other: fmt.Sprintf("%.60s", kind)}
	}
	if id := gjson.GetBytes(raw, "id"); id.Type == gjson.Number {
		res.label = fmt.Sprintf(" (id %d)", id.Int())
	}
	res.held, res.err = keep(raw, kind, opts)
	return res
}

// keep gives a row's snapshot to opts.Keep, unless the project holds it already.
func keep(raw jsontext.Value, kind format.Type, opts Options) (held bool, err error) {
	var r row
	if err := json.Unmarshal(raw, &r, lenient); err != nil {
		return false, explain(err)
	}
	r.Type = kind
	if err := r.check(raw); err != nil {
		return false, err
	}
	snap, err := r.snapshot(opts)
	if err != nil {
		return false, err
	}
	if h, ours := format.ParseHash(string(r.Hash)); ours && opts.Holds != nil && opts.Holds(h, *snap) {
		return true, nil
	}
	if r.zoneless && opts.HoldsShifted != nil && opts.HoldsShifted(snap) {
		return true, nil
	}
	packed, err := store.Pack(snap)
	if err != nil {
		return false, err
	}
	return false, opts.Keep(packed)
}

func (r *row) check(raw []byte) error {
	switch {
	case !utf8.Valid(raw):
		return errors.New("it is not valid UTF-8; save the file as UTF-8")
	case r.Format > format.Version:
		return fmt.Errorf("it %w", format.CheckVersion(r.Format))
	case r.Type == "":
		return errors.New("it has no snapshot_type, so it is not a row of session_snapshots")
	case r.Data == nil && r.Tasks == nil && r.Memory == nil:
		return errors.New("it has none of snapshot_data, open_tasks and working_memory; export all columns")
	}
	return nil
}

func (r *row) snapshot(opts Options) (*format.Snapshot, error) {
	d, err := column[data]("snapshot_data", r.Data)
	if err != nil {
		return nil, err
	}
	created, err := parseTime(cmp.Or(r.CreatedAt, d.CreatedAt), opts.Zone)
	if err != nil {
		return nil, fmt.Errorf("created_at: %w", err)
	}
	// A time that names its zone reads the same in any other.
	elsewhere, _ := parseTime(cmp.Or(r.CreatedAt, d.CreatedAt), time.FixedZone("", 1)) // it has just been parsed
	r.zoneless = !elsewhere.Equal(created)
	snap := &format.Snapshot{
		Format: max(r.Format, 1), // so that a row gives the same snapshot in every release
		Header: format.Header{
			SessionID: cmp.Or(string(r.SessionID), d.SessionID, "unknown"), Type: r.Type, Trigger: format.OnImport,
			Name: cmp.Or(string(r.Name), r.Type.DefaultName(created)), Notes: string(r.Notes),
			CreatedAt: format.At(created), Order: created.UnixMilli(),
			Parent: r.Parent, Origin: r.Origin, Tokens: cmp.Or(r.Tokens.value, d.Tokens.value),
		},
		Summary: format.Summary{Sessions: d.Sessions, Git: d.Git},
	}
	if r.ID.value != nil {
		snap.ID = format.ID(*r.ID.value)
	}
	if r.Format != 0 {
		snap.Line, snap.Branch, snap.Merged = r.Line, string(r.Branch), r.Merged
		snap.About, snap.Turn = string(r.About), r.Turn
		snap.EditsID, snap.EditsFrom = string(r.EditsID), string(r.EditsFrom)
		snap.Summary.Settled, snap.Summary.Changes, snap.Summary.Work = string(d.Settled), d.Changes, d.Work
		snap.Order++ // an edited copy comes after its original
	}
	return snap, r.fill(snap, d, opts)
}

// fill reads the lists. A column holds all of a list and the summary a part, so
// the column wins unless it is NULL.
func (r *row) fill(snap *format.Snapshot, d data, opts Options) error {
	open, errOpen := column[[]task]("open_tasks", r.Tasks, d.Tasks)
	done, errDone := column[[]task]("done_tasks", d.Done)
	notes, errNotes := column[[]note]("working_memory", r.Memory, d.Memory)
	files, errFiles := column[[]file]("active_files", r.Files, d.Files)
	if err := cmp.Or(errOpen, errDone, errNotes, errFiles); err != nil {
		return err
	}
	for i, t := range slices.Concat(open, done) {
		if i >= len(open) {
			t.Status = cmp.Or(t.Status, format.Done)
		}
		converted, err := t.convert(opts.Zone)
		if err != nil {
			return fmt.Errorf("task %d: %w", i+1, err)
		}
		converted.ID = cmp.Or(converted.ID, i+1)
		if converted.Open() {
			snap.OpenTasks = append(snap.OpenTasks, converted)
		} else {
			snap.Summary.DoneTasks = append(snap.Summary.DoneTasks, converted)
		}
	}
	for i, n := range notes {
		created, err := optionalTime(n.CreatedAt, opts.Zone)
		if err != nil {
			return fmt.Errorf("note %d: %w", i+1, err)
		}
		if n.Content == nil {
			return fmt.Errorf("note %d has no content", i+1)
		}
		snap.Memory = append(snap.Memory, format.Note{
			ID: cmp.Or(n.ID, len(notes)-i), Content: *n.Content,
			CreatedAt: cmp.Or(created, snap.CreatedAt), Handed: n.Handed,
		})
		if r.Format != 0 {
			snap.Memory[i].SessionID, snap.Memory[i].UID = string(n.SessionID), string(n.UID)
		}
	}
	for i, f := range files {
		if f.Path == "" {
			return fmt.Errorf("active file %d has no path", i+1)
		}
		snap.Files = append(snap.Files, format.File(f))
	}
	return nil
}
