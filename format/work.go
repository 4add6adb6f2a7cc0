package format

// A Piece of work is a request and the sessions that went on with it. Those name it in their records.
type Piece struct {
	ID        string `json:"id"` // that of its first session
	Title     string `json:"title"`
	Branch    string `json:"branch"`           // on which it last changed a file
	Folder    string `json:"folder,omitempty"` // in the project, where it began
	Scripted  bool   `json:"scripted,omitzero"`
	Handed    bool   `json:"handed,omitzero"` // it came in a hand-off
	StartedAt Time   `json:"started_at"`
	ChangedAt Time   `json:"changed_at,omitzero"` // when it last changed a file
	// It is finished if DoneAt is later than OpenedAt, when it was last resumed.
	DoneAt   Time `json:"done_at,omitzero"`
	OpenedAt Time `json:"opened_at,omitzero"`
	// Past are its sessions that have no record any more, and Said is what the user said in them.
	Past []string `json:"past,omitempty"`
	Said []Words  `json:"said,omitempty"`
	// SaidIn are the blobs that have more of Said.
	SaidIn []StoredWords `json:"said_in,omitempty"`

	// Files are the last few that it changed, latest first.
	Files []string `json:"files,omitempty"`
	// Inferred means that bach finished it, not the user. Then it stays open while Left is set.
	Inferred bool `json:"inferred,omitzero"`
	// Left says how edits of it were last seen outside any commit, on any machine, and LeftAt when that changed.
	Left   Leftover `json:"left,omitempty"`
	LeftAt Time     `json:"left_at,omitzero"`

	// After is the open piece that its first session was told about, and Asides are what the user said around it
	// in sessions that did not join it. Both are background, which no hand-off has.
	After  string  `json:"after,omitempty"`
	Asides []Words `json:"asides,omitempty"`
}

// A Leftover says where edits are that no commit has.
type Leftover string

// The leftovers.
const (
	Uncommitted Leftover = "uncommitted"
	Stashed     Leftover = "stashed"
)

// Done reports whether the piece is known to be finished.
func (p Piece) Done() bool { return p.DoneAt > p.OpenedAt && (p.Left == "" || !p.Inferred) }

// Words are something that the user said in a session.
type Words struct {
	SessionID string `json:"session_id"`
	Entry
}

// StoredWords name the [Part] that has what the user said in a session.
type StoredWords struct {
	SessionID string `json:"session_id"`
	Blob      Hash   `json:"words_blob"`
}
