package format

import (
	"cmp"
	"fmt"
	"time"
	"unicode/utf8"
)

// An ID is one machine's short handle for a snapshot.
type ID int64

// A Type says whether a person or bach decided to save.
type Type string

// The snapshot types. Only auto snapshots are ever pruned.
const (
	Manual Type = "manual"
	Auto   Type = "auto"
)

// DefaultName names a snapshot of this type that was taken at the given time.
func (t Type) DefaultName(at time.Time) string {
	if t == Auto {
		return at.Format("auto_20060102_150405")
	}
	return at.Format("snapshot_20060102_150405")
}

// A Trigger is the occasion of a save. Readers accept ones they do not know.
type Trigger string

// The triggers that this release writes.
const (
	OnCreate   Trigger = "create"
	OnShutdown Trigger = "shutdown"
	OnCompact  Trigger = "compact"
	OnRecovery Trigger = "recovery"
	OnLoad     Trigger = "load" // the safety snapshot that makes a load undoable
	OnImport   Trigger = "import"
)

// A Header holds the scalar fields that an object and its index row share.
type Header struct {
	ID        ID      `json:"id"` // in an object, the ID it was given where it was made
	SessionID string  `json:"session_id"`
	Type      Type    `json:"snapshot_type"`
	Trigger   Trigger `json:"trigger"`
	Name      string  `json:"name"`
	CreatedAt Time    `json:"created_at"`
	Order     int64   `json:"order"` // sorts history even where the clock was wrong
	Parent    Hash    `json:"parent"`
	Origin    string  `json:"origin"`
	Notes     string  `json:"notes"`
	Tokens    *int64  `json:"token_usage"`

	// Line may be absent, which means the main line.
	Line   Line   `json:"line,omitempty"`
	Branch string `json:"branch,omitempty"`
	Merged Hashes `json:"merged,omitzero"` // its other parents
	About  string `json:"about,omitempty"` // the start of the request in hand
	// EditsID is set if the snapshot has Changes, and is the same for the same edits.
	EditsID   string `json:"edits_id,omitempty"`
	EditsFrom string `json:"edits_from,omitempty"` // the work tree that had them
	Turn      bool   `json:"turn,omitzero"`        // a hook saved it at the end of a turn
	// Blobs means that the snapshot is whole only with the blobs that it names.
	Blobs bool `json:"has_blobs,omitzero"`
	// Was is the hash that a snapshot had before a redaction rewrote it.
	Was Hash `json:"was,omitzero"`
}

// A Line is one git work tree's own work. A linked work tree's has the name that
// git gave it.
type Line string

// MainLine is that of the main checkout, or of a folder without git.
const MainLine Line = "."

// HandOffLine is that of every hand-off. As it is no work tree's own, a merge reads nothing into
// what a hand-off lacks.
const HandOffLine Line = "~handoff"

// OfLine returns the line that a snapshot belongs to.
func (h *Header) OfLine() Line { return cmp.Or(h.Line, MainLine) }

// Parents returns the snapshots that this one went on from.
func (h *Header) Parents() []Hash {
	if h.Parent.IsZero() {
		return h.Merged.List()
	}
	return append([]Hash{h.Parent}, h.Merged.List()...)
}

// MaxOrder returns the highest order that is believed. A snapshot that claims more takes its place
// by its time. The bound rises with the clock, so that there is room to count on from any order.
func MaxOrder() int64 { return 1<<52 + time.Now().UnixMilli() }

func (h *Header) boundOrder() {
	if h.Order > MaxOrder() {
		h.Order = int64(h.CreatedAt)
	}
}

// Check refuses a header that breaks the format or its limits.
func (h *Header) Check() error {
	switch {
	case h.Type != Manual && h.Type != Auto:
		return fmt.Errorf("snapshot_type %.40q is neither manual nor auto", h.Type)
	case utf8.RuneCountInString(h.Name) > MaxName:
		return fmt.Errorf("the name is over the limit of %d characters", MaxName)
	case h.Tokens != nil && *h.Tokens < 0:
		return fmt.Errorf("the token count %d is negative", *h.Tokens)
	}
	return cmp.Or(CheckText("the name", h.Name), CheckText("the text of the notes", h.Notes))
}

// A Row is a snapshot as the index lists it, under this machine's ID.
type Row struct {
	Header
	Hash Hash `json:"context_hash"`
}

// Identity returns the hash by which children, markers and states know the snapshot.
func (r *Row) Identity() Hash { return cmp.Or(r.Was, r.Hash) }

// CompareRows orders rows from the oldest to the newest.
func CompareRows(a, b Row) int {
	if a.Order != b.Order {
		return cmp.Compare(a.Order, b.Order)
	}
	return a.Hash.Compare(b.Hash)
}

// A Marker records a deletion. It repeats the deleted object's own ID and
// parent, so that ancestry outlives the object and every machine writes the
// same bytes.
type Marker struct {
	ID     ID   `json:"id"`
	Parent Hash `json:"parent"`
}
