// Package brief writes the briefing that a model is given, within a budget of bytes. It reads no file or clock.
//
// It works in three steps. The gather files find the facts in a trail and a work tree. rank.go gives each
// kind of fact a priority, and page.go allocates the budget by that. The other files each word a part of
// the briefing.
//
// A briefing is an index: it quotes what the next step needs, and where it cuts a text it names the command that
// prints it whole (cite.go). It states facts and gives no orders. Stored text is always quoted or follows bach's own words, so
// it cannot pass for the briefing's structure.
package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// Sizes of a briefing, in bytes. Claude Code and Codex cut one at 10,000.
const (
	FullBudget    = 9000
	DefaultBudget = 4000
	MinBudget     = 200
)

// Facts are everything that a session may be told about where work stands.
type Facts struct {
	State    *session.State
	Story    work.Story
	PieceOf  func(session string, at format.Time) string
	HasTrail func(session string) bool // whether bach trail has a session that the state does not
	Viewer   string                    // the session that it is for
	Newcomer bool                      // the viewer is briefed with a prompt, and is told only of other sessions
	AsPrompt bool                      // the briefing is to be typed or pasted into a host
	ForTools bool                      // its reader has the tools of bach mcp
	Foreign  bool                      // some or all of .bach came with the repository
	Occasion session.BriefingCause
	Now      format.Time
	Root     string // of the project

	Files    []format.File // the active files, as they were recorded
	Restored bool          // they came in a snapshot
	Drift    repo.Drift
	Present  map[string]bool // which of Paths exist
	// Written is when each of Changed was last written or removed, and Moved when git last checked other files out.
	Written map[string]format.Time
	Moved   format.Time

	Status     repo.Status
	Operation  string        // what git is in the middle of
	Commits    []repo.Commit // since the work began, newest first
	AllCommits bool

	Snapshot  *format.Row // the snapshot described, if it is not the live state
	Parent    *format.Row // the snapshot that the live state came from
	Loaded    *format.Row // loaded by this start
	Recovered *format.Row // saved by this start

	Advances  []work.Advance // of other sessions, which the viewer has not been told of
	OnlyNews  bool           // the viewer is to be told nothing else
	TakenOver *work.Advance  // why the viewer is not to go on by itself

	Forks       []format.Row // arrivals that are to be merged, newest first
	Elsewhere   []format.Row // arrivals for branches that no work tree here has checked out
	Lines       []Line
	Edits       *Edits
	News        FileNews
	SharedNotes []format.Note // the main line's, if this is another
	HandOver    []string      // for the person who hands the work over; no part of the briefing
	Notices     []string      // sentences on what bach could not do, without a full stop
}

// A Line sums up another work tree's work.
type Line struct {
	Name      format.Line `json:"line"`
	Root      string      `json:"root"` // empty if the work tree has been removed
	Branch    string      `json:"branch"`
	Host      string      `json:"host"`
	UpdatedAt format.Time `json:"updated_at,omitzero"`
	Request   string      `json:"request"`
	OpenTasks int         `json:"open_tasks"`
}

// Describe returns a short summary of the line that is safe to print.
func (l Line) Describe(now format.Time) string {
	facts := []string{l.Root}
	if l.Root == "" {
		facts[0] = string(l.Name) + ", since removed"
	}
	if l.Branch != "" {
		facts = append(facts, "branch "+l.Branch)
	}
	if l.Host != "" {
		facts = append(facts, l.Host+" "+phrase.Ago(l.UpdatedAt, now))
	}
	if l.OpenTasks > 0 {
		facts = append(facts, phrase.Count(l.OpenTasks, "open task"))
	}
	return phrase.Safe(strings.Join(facts, ", "))
}

// Paths returns the files that a briefing may name as edited or read.
func (b Facts) Paths() (paths []string) {
	for _, f := range b.Files {
		paths = append(paths, f.Path)
	}
	for _, c := range b.Story.Chapters {
		for _, e := range c.Trail {
			if e.Path != "" {
				paths = append(paths, e.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// HasChecks reports whether the work has run a test, a build or a linter.
func (b Facts) HasChecks() bool {
	return slices.ContainsFunc(b.Story.Chapters, func(c format.Session) bool {
		return slices.ContainsFunc(c.Trail, func(e format.Entry) bool { return trail.Check(e) != "" })
	})
}

// Changed returns the files that have changed during the work, or may have.
func (b Facts) Changed() (paths []string) {
	const most = 2000
	for _, f := range b.Status.Dirty {
		paths = append(paths, f.Path)
	}
	for _, loss := range b.News.Losses {
		paths = append(paths, loss.Files()...)
	}
	for _, parked := range b.News.Parked {
		paths = append(paths, parked.Path)
	}
	for _, path := range b.Paths() {
		if b.Present[path] && !b.Status.Ignores(path) {
			paths = append(paths, path)
		}
	}
	for _, c := range b.Commits {
		paths = append(paths, c.Files...)
	}
	return paths[:min(len(paths), most)]
}

// A draft is a briefing being written.
type draft struct {
	Facts
	page
	// work is the trail of the current piece, across its sessions.
	work     []format.Entry
	sessions []string            // for each entry of work, whose trail it is in
	lines    []shell.CommandLine // for each entry of work, what its command does
	runs     []checkRun
	told     []bool // for each entry of work, whether a block already has it
	// request and latest are the indexes in work of the last prompt that is not thin and of the last prompt
	// of all, or -1.
	request, latest int
	files           *fileStates
	aside           []string // the starts of the user's words that are told as background
	cleared         bool
	before          []format.Session // the work before a /clear
}

// Write returns Markdown of at most budget bytes that tells a model where work stands.
func Write(b Facts, budget int) string {
	d := &draft{Facts: b}
	d.title, d.howTo = phrase.BriefingTitle, howToRecord
	if b.OnlyNews {
		d.title, d.howTo = phrase.NewsTitle, ""
		d.advances()
		return d.layout(budget / 2)
	}
	if b.ForTools {
		d.howTo = howToSave
	}
	d.cleared = b.Occasion == session.Cleared
	if d.cleared { // the user wanted a fresh start, but their instructions still apply
		d.before, d.Story.Chapters = d.Story.Chapters, nil
	}
	d.Story.Chapters = slices.Clone(d.Story.Chapters)
	for i, c := range d.Story.Chapters {
		c.Trail = withoutHalfTyped(c.Trail)
		d.Story.Chapters[i], d.work = c, append(d.work, c.Trail...)
		d.sessions = append(d.sessions, slices.Repeat([]string{c.ID}, len(c.Trail))...)
	}
	d.told, d.files = make([]bool, len(d.work)), d.sortFiles()
	d.lines = make([]shell.CommandLine, len(d.work))
	for i, e := range d.work {
		if e.Kind == format.CommandEntry {
			d.lines[i] = trail.Command(e)
		}
	}
	d.findRequest()
	d.runs = d.gatherChecks()
	d.standing()
	d.currentRequest()
	d.whichWork()
	d.advances()
	d.whereItStopped()
	d.repository()
	d.checks()
	d.outwardActs()
	d.userWords()
	d.notes()
	d.findings()
	d.backgroundWords()
	d.earlierWords()
	d.background()
	d.otherWork()
	d.plans()
	d.whatRemains()
	if b.AsPrompt {
		d.escape(phrase.EscapeMentions)
	}
	return d.layout(budget)
}

// last returns the index of the last entry of the work before end that matches, or -1.
func (d *draft) last(end int, match func(format.Entry) bool) int {
	for i := end - 1; i >= 0; i-- {
		if match(d.work[i]) {
			return i
		}
	}
	return -1
}

func is(kind format.EntryKind) func(format.Entry) bool {
	return func(e format.Entry) bool { return e.Kind == kind }
}

// Continues returns the session whose work the viewer is told about, or "" if that is its own.
func (b Facts) Continues() string {
	if lead := b.Story.Lead(); lead != nil && lead.ID != b.Viewer {
		return lead.ID
	}
	return ""
}
