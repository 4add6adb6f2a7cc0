package format

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// How much of the state a summary holds.
const (
	summaryTasks = 10
	summaryNotes = 5
)

// A Snapshot is the content of one object.
type Snapshot struct {
	Format int `json:"format"`
	Header
	Summary   Summary `json:"snapshot_data"`
	OpenTasks []Task  `json:"open_tasks"`
	Memory    []Note  `json:"working_memory"` // newest first
	Files     []File  `json:"active_files"`
}

// A Summary is the part of a snapshot to read first. [Snapshot.Encode] derives
// its first three fields from the full lists.
type Summary struct {
	OpenTasks    []Task    `json:"open_tasks"`
	RecentMemory []string  `json:"recent_memory"`
	CreatedAt    Time      `json:"created_at"`
	DoneTasks    []Task    `json:"done_tasks"` // most recently finished first
	Sessions     []Session `json:"sessions"`   // most recent first
	Git          *Git      `json:"git"`
	// Settled has a short mark for each of the last tasks and notes to be deleted,
	// finished or brought back.
	Settled string   `json:"settled,omitempty"`
	Work    []Piece  `json:"work,omitempty"`
	Changes *Changes `json:"changes,omitzero"`
	// Replayed has, for each session's log on the machine that made the snapshot, the
	// order of the last record that the snapshot includes.
	Replayed []int64 `json:"replayed,omitempty"`
	// Foreign means that some of it came with a repository, and may be another person's.
	Foreign bool `json:"foreign,omitzero"`
}

// A Note is one entry of the working memory.
type Note struct {
	ID        int    `json:"id"`
	Content   string `json:"content"`
	CreatedAt Time   `json:"created_at"`
	SessionID string `json:"session_id,omitempty"` // the session that wrote it, if one was named
	UID       string `json:"uid,omitempty"`        // its identity, once a redaction has changed its content
	Handed    bool   `json:"handed,omitzero"`      // it came in a hand-off
}

// Identity returns the ten digits by which a note is known on every machine.
func (n Note) Identity() string {
	if len(n.UID) == 10 && strings.Trim(n.UID, "0123456789abcdef") == "" {
		return n.UID
	}
	return Sum(fmt.Appendf(nil, "%d %s", n.CreatedAt, n.Content)).String()[:10]
}

// A Source says how a file became active.
type Source string

// The sources of active files.
const (
	Given  Source = "given"  // named by the user
	Edited Source = "edited" // changed by an agent
	Dirty  Source = "git"    // reported by git as changed or untracked
)

// A File is an active file's path and fingerprint, never its content.
type File struct {
	Path       string `json:"path"` // relative to the project, with slashes
	Size       int64  `json:"size"`
	SHA256     Hash   `json:"sha256,omitzero"` // absent for a very large or unreadable file
	ModifiedAt Time   `json:"modified_at,omitzero"`
	Missing    bool   `json:"missing,omitzero"`
	Source     Source `json:"source,omitempty"`
	SessionID  string `json:"session_id,omitempty"` // the session that last edited it
	Clean      bool   `json:"clean,omitzero"`       // git had nothing to commit in it
}

// Matches reports whether nothing in the two fingerprints says that the content
// differs. An imported file has none, and matches any file that exists.
func (f File) Matches(other File) bool {
	switch {
	case f.Missing || other.Missing:
		return f.Missing == other.Missing
	case !f.SHA256.IsZero() && !other.SHA256.IsZero():
		return f.SHA256 == other.SHA256
	case f.SHA256.IsZero() && f.ModifiedAt == 0, other.SHA256.IsZero() && other.ModifiedAt == 0:
		return true
	}
	return f.Size == other.Size && f.ModifiedAt == other.ModifiedAt
}

// Git is what a work tree had checked out. Branch is empty on a detached head,
// and Head before the first commit.
type Git struct {
	Branch string `json:"branch"`
	Head   string `json:"head"`
}

// Encode checks s, derives its summary and returns the bytes of its object. One of
// format 1 stays so unless it names a blob, and so keeps its hash.
func (s *Snapshot) Encode() ([]byte, error) {
	if s.Format != 1 || s.Blobs {
		s.Format = Version
	}
	if err := s.complete(); err != nil {
		return nil, err
	}
	s.Summary.CreatedAt = s.CreatedAt
	s.Summary.OpenTasks = s.OpenTasks[:min(len(s.OpenTasks), summaryTasks)]
	s.Summary.RecentMemory = nil
	for _, note := range s.Memory[:min(len(s.Memory), summaryNotes)] {
		s.Summary.RecentMemory = append(s.Summary.RecentMemory, note.Content)
	}
	data, err := Marshal(s)
	return data, cmp.Or(err, CheckLists(data))
}

// Decode reads the bytes of an object.
func Decode(data []byte) (*Snapshot, error) {
	if err := CheckLists(data); err != nil {
		return nil, err
	}
	s := new(Snapshot)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, Blame(data, err)
	}
	if err := CheckVersion(s.Format); err != nil {
		return nil, err
	}
	if err := s.complete(); err != nil {
		return nil, err
	}
	s.boundOrder()
	return s, nil
}

// DecodeHeader reads only what the index needs. It accepts a newer format whose
// header still has this shape, so that such a snapshot can be listed.
func DecodeHeader(data []byte) (Header, error) {
	var h Header
	if part := headerPart(data); CheckLists(part) == nil && json.Unmarshal(part, &h) == nil && h.Check() == nil {
		h.boundOrder()
		return h, nil
	}
	s, err := Decode(data) // for the precise reason
	if err != nil {
		return Header{}, err
	}
	return s.Header, nil
}

// headerPart cuts an object that is laid out as Encode does it down to its header,
// a twentieth of its size. Any other is returned whole.
func headerPart(data []byte) []byte {
	const key = "\n  \""
	start, rest, found := bytes.Cut(data, []byte(","+key+`snapshot_data": `))
	// Encode writes the three lists after the summary, and the header before it.
	if !found || bytes.Count(rest, []byte(key)) != 3 {
		return data
	}
	for _, list := range []string{"open_tasks", "working_memory", "active_files"} {
		if !bytes.Contains(rest, []byte(key+list+`"`)) {
			return data
		}
	}
	return append(slices.Clip(start), '}')
}

// complete checks s and replaces absent task fields by their defaults.
func (s *Snapshot) complete() error {
	if err := s.Header.Check(); err != nil {
		return err
	}
	for i := range s.Summary.DoneTasks {
		s.Summary.DoneTasks[i].Status = Done
	}
	if err := CompleteTasks(s.OpenTasks, s.Summary.DoneTasks); err != nil {
		return err
	}
	for i, note := range s.Memory {
		if err := CheckText("its text", note.Content); err != nil {
			return fmt.Errorf("note %d: %w", i+1, err)
		}
	}
	return nil
}
