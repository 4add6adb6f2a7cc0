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
}

// Done reports whether the piece is known to be finished.
func (p Piece) Done() bool { return p.DoneAt > p.OpenedAt }

// Words are something that the user said in a session.
type Words struct {
	SessionID string `json:"session_id"`
	Entry
}
