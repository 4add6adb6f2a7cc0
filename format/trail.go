package format

// MaxTrail is the size in bytes past which a trail takes no more reads, and no
// commands but checks.
const MaxTrail = 16 << 20

// A Part is a stretch of a session's trail, kept as a blob.
type Part struct {
	SessionID string  `json:"session_id"`
	Before    Hash    `json:"before,omitzero"` // the part that it goes on from
	Entries   []Entry `json:"entries"`
}

// An Entry is one thing that happened in a session. A session's entries, in
// order, are its trail.
type Entry struct {
	// Step is its number in its session's trail, from 1. A stored trail leaves it out, as its order says the same.
	Step int `json:"step,omitzero"`

	Kind       EntryKind `json:"kind"`
	At         Time      `json:"at,omitzero"`
	Text       string    `json:"text,omitempty"`
	About      string    `json:"about,omitempty"` // the question that was answered, or the call that was stopped
	Path       string    `json:"path,omitempty"`
	Commit     string    `json:"commit,omitempty"`
	Outcome    Outcome   `json:"outcome,omitempty"`
	Exit       int       `json:"exit,omitzero"`
	Output     string    `json:"output,omitempty"`    // the few lines that explain the outcome
	MidTurn    bool      `json:"mid_turn,omitzero"`   // typed while the agent was at work
	Back       Time      `json:"back_to,omitzero"`    // what came after this was taken back
	Until      Time      `json:"back_until,omitzero"` // or only what came up to this
	Dir        string    `json:"dir,omitempty"`       // where a command ran, from the project's root
	Background bool      `json:"background,omitzero"` // it was left to run beside the agent
	ResetsAt   Time      `json:"resets_at,omitzero"`  // when a usage limit is lifted
	Check      bool      `json:"check,omitzero"`      // only its output shows that the command ran tests
	Added      int       `json:"added,omitzero"`      // lines, where an edit tells
	Removed    int       `json:"removed,omitzero"`
	// Gist is a command line that does what Text did, if Text is too shortened to be parsed.
	Gist string `json:"gist,omitempty"`
	// Handed means that it came in a hand-off, so that its user is another person.
	Handed bool `json:"handed,omitzero"`
}

// Saved is the About of a prompt or reply that an agent gave to bach in its own words.
const Saved = "saved"

// An EntryKind says what an entry records. Readers pass over ones they do not know.
type EntryKind string

// The kinds of entry, with the fields that each one uses.
const (
	PromptEntry      EntryKind = "prompt"       // Text, MidTurn
	AnswerEntry      EntryKind = "answer"       // Text, About
	RejectionEntry   EntryKind = "rejection"    // About, and the user's comment as Text
	InterruptEntry   EntryKind = "interrupt"    // About
	HostEntry        EntryKind = "host_command" // Text: typed for the host, not the model
	ReplyEntry       EntryKind = "reply"        // Text
	PlanEntry        EntryKind = "plan"         // Text, Outcome
	CommandEntry     EntryKind = "command"      // Text, Gist, Outcome, Exit, Output
	CommitEntry      EntryKind = "commit"       // Commit, and its subject as Text
	EditEntry        EntryKind = "edit"         // Path, Added, Removed
	CallEntry        EntryKind = "call"         // any other tool call: the tool as About, what it was for as Text, Outcome, Output
	InstructionEntry EntryKind = "instruction"  // the body of the slash command that the user typed, as Text
	ReadEntry        EntryKind = "read"         // Path
	CompactionEntry  EntryKind = "compaction"   // the summary as Text
	ReportEntry      EntryKind = "report"       // a subagent's Text, About its job; Outcome is Unfinished while it runs
	ActEntry         EntryKind = "act"          // what was done outside the project: About, Text, Output
	PictureEntry     EntryKind = "picture"      // that the user gave; its path as Text, if it has one
	SkillEntry       EntryKind = "skill"        // its name as Text
	RewoundEntry     EntryKind = "rewound"      // Back, Until
	StopEntry        EntryKind = "stop"         // Outcome, ResetsAt, and the host's message as Text
)

// An Outcome says how a command, a plan or a turn ended.
type Outcome string

// The outcomes.
const (
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	Unknown     Outcome = "unknown"    // the exit code was hidden or not reported
	NoTests     Outcome = "no_tests"   // a runner found none to run
	Errors      Outcome = "errors"     // the exit code was hidden; no test failed, but the runner counted errors outside them
	Unfinished  Outcome = "unfinished" // no result came
	Proposed    Outcome = "proposed"
	Approved    Outcome = "approved"
	Finished    Outcome = "finished"
	Interrupted Outcome = "interrupted" // of a session's last turn
	UsageLimit  Outcome = "usage_limit"
	HostError   Outcome = "error"
)
