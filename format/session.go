package format

import "slices"

// A Session is the record of one conversation with an agent, or of one stretch
// of work at the command line.
type Session struct {
	ID        string   `json:"id"`
	Host      string   `json:"host"`
	Branch    string   `json:"branch"`
	StartedAt Time     `json:"started_at"`
	UpdatedAt Time     `json:"updated_at"`
	EndedAt   Time     `json:"ended_at,omitzero"`
	Goal      string   `json:"goal"`              // the first prompt
	Prompts   []string `json:"prompts,omitempty"` // the last few, oldest first
	Reply     string   `json:"reply"`
	Awaiting  bool     `json:"awaiting_reply"` // the last prompt's turn has not finished
	Tokens    *int64   `json:"token_usage"`

	Head      string `json:"head,omitempty"`      // the commit that was checked out when it began
	Continues string `json:"continues,omitempty"` // the session that it was told about
	Scripted  bool   `json:"scripted,omitzero"`   // no person was at it
	Handed    bool   `json:"handed,omitzero"`     // it came in a hand-off
	// Work is its piece, if it has one. With WorkFrom, what came before that was part of WorkBefore, and what came
	// earlier still of WorkEarlier.
	Work        string  `json:"work,omitempty"`
	WorkFrom    Time    `json:"work_from_at,omitzero"`
	WorkBefore  string  `json:"work_before,omitempty"`
	WorkEarlier []Stint `json:"work_earlier,omitempty"`

	Stop     Outcome `json:"stop,omitempty"`     // how its last turn ended, if it has
	ResetsAt Time    `json:"resets_at,omitzero"` // when the usage limit that stopped it is lifted
	Folder   string  `json:"folder,omitempty"`   // in the project, where it began
	// TrailBefore names the last [Part] of what came before Trail.
	TrailBefore Hash    `json:"trail_before,omitzero"`
	Trail       []Entry `json:"trail,omitempty"`
}

// A Stint is the time that a session spent in a piece which it has left. It began where the one before it ended.
type Stint struct {
	Work  string `json:"work"`
	Until Time   `json:"until_at"`
}

// Stints returns those of a session, oldest first.
func (x Session) Stints() []Stint {
	if x.WorkFrom == 0 {
		return nil
	}
	return append(slices.Clip(x.WorkEarlier), Stint{x.WorkBefore, x.WorkFrom})
}

// WorkAt returns the piece that the session was in at a time. For 0 that is the one that it is in now.
func (x Session) WorkAt(at Time) string {
	for _, stint := range x.Stints() {
		if at != 0 && at < stint.Until {
			return stint.Work
		}
	}
	return x.Work
}

// WasIn reports whether the session is in a piece, or has been.
func (x Session) WasIn(piece string) bool {
	return x.Work == piece || slices.ContainsFunc(x.Stints(), func(s Stint) bool { return s.Work == piece })
}
