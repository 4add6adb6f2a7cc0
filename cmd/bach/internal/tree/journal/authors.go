package journal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

// A Moment is when a hook, or bach itself, looks at the files.
type Moment int

// The moments.
const (
	Meanwhile Moment = iota // no agent's hook has fired
	AtPrompt
	BeforeCommand
	BeforeEdit
	AfterEdit
	AtTurnEnd
	AtSnapshot
	afterWriting // bach has written Files
)

// An Effect is what a command may do to files.
type Effect int

// The effects, from the least likely to have changed a file.
const (
	Reads Effect = iota
	Checks
	Writes
)

// An Event is an occasion to look at the files.
type Event struct {
	Moment   Moment
	At       format.Time
	Session  string
	Subagent string
	About    string   // the prompt or the command, masked
	Effect   Effect   // of the command that may run after it
	Files    []string // that the edit or bach writes
	Targets  []string // the files and folders that the call is to remove or overwrite whole
	Filled   []string // the files that may get some of the command's own text
	Alone    bool     // nothing but Files can have changed
	Snapshot int64    // its order
	Digest   uint32   // the same for a prompt that comes twice, by two hook files
}

func (e Event) agent() string { return e.Session + "/" + e.Subagent }

// running is a tool call that has been announced, and whose changes have not been seen yet.
type running struct {
	Agent   string      `json:"agent"`
	Session string      `json:"session_id"`
	At      format.Time `json:"at"`
	Turn    Point       `json:"turn,omitzero"`
	About   string      `json:"about,omitempty"`
	Effect  Effect      `json:"effect,omitzero"`
	Targets []string    `json:"targets,omitempty"`
	// Blind means that not all files were looked at before it, so that some changes may be older than it.
	Blind bool `json:"blind,omitzero"`
}

// No hook follows a command, so its end is known only by its agent's next hook, which a kill prevents.
const (
	// patience is how long a call that has changed nothing stays a suspect while other agents work.
	patience = 2 * time.Minute
	// longestCommand bounds the changes that are credited to a command whose agent was not heard from again.
	longestCommand = 10 * time.Minute
)

func (l *latest) announced(e Event) running {
	return running{e.agent(), e.Session, e.At, l.Turns[e.Session].Latest, e.About, e.Effect, e.Targets, false}
}

func (r running) author(kind Kind) Author {
	a := Author{Kind: kind, About: r.About, Session: r.Session, targets: r.Targets}
	if r.Turn != 0 {
		a.Turns = []Point{r.Turn}
	}
	return a
}

// ends reports whether an event shows that a call is over.
func (e Event) ends(r running) bool {
	turnIsOver := e.Moment == AtPrompt || e.Moment == AtTurnEnd
	return r.Agent == e.agent() || turnIsOver && r.Session == e.Session
}

// forgetFailedEdits drops the edits that were announced and never reported. An agent's edits may overlap.
func (l *latest) forgetFailedEdits(e Event) {
	maps.DeleteFunc(l.Editing, func(name string, r running) bool {
		switch e.Moment {
		case AfterEdit:
			return false
		case BeforeEdit:
			return slices.Contains(e.Files, name)
		}
		return e.ends(r) || e.At.Sub(r.At) > patience
	})
}

// suspects returns the commands that are the most likely to have changed files, oldest first.
func (l *latest) suspects() (all []running) {
	strongest := Checks
	for _, r := range l.Running {
		strongest = max(strongest, r.Effect)
	}
	for _, agent := range names(l.Running) {
		if r := l.Running[agent]; r.Effect == strongest {
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b running) int { return int(a.At - b.At) })
	return all
}

// blame returns the author of a file's change that no edit accounts for, or without a file that of what git has
// done. at is the time of the change, or zero if that is not known.
func (l *latest) blame(e Event, name string, at time.Time) Author {
	suspects := slices.DeleteFunc(l.suspects(), func(r running) bool {
		heardFrom := e.ends(r) && e.Moment != AtPrompt
		isOlder := r.Blind && !at.IsZero() && r.At.Local().Sub(at) > tickOf(at)
		return isOlder || !heardFrom && at.Sub(r.At.Local()) > longestCommand
	})
	if len(suspects) == 0 {
		return Author{Kind: Person}
	}
	a := suspects[0].author(Command)
	for _, r := range suspects[1:] {
		a.About, a.targets = strings.TrimPrefix(a.About+" or "+r.About, " or "), slices.Concat(a.targets, r.Targets)
		if r.Session != a.Session {
			a.Kind, a.Session, a.Turns = Unknown, "", append(a.Turns, r.Turn)
		}
	}
	if suspects[0].Blind && name != "" && at.IsZero() && !within(a.targets, name) { // it may have gone before
		a.Kind, a.Session = Unknown, ""
	}
	return a
}

// finish forgets the calls that are over. surveyed says that all files were looked at, and credited that some
// had been changed by a command.
func (l *latest) finish(e Event, surveyed, credited bool) {
	if e.Moment == AfterEdit {
		maps.DeleteFunc(l.Editing, func(name string, _ running) bool { return slices.Contains(e.Files, name) })
	}
	if suspects := l.suspects(); surveyed && credited && len(suspects) == 1 {
		delete(l.Running, suspects[0].Agent)
	}
	maps.DeleteFunc(l.Running, func(_ string, r running) bool {
		return surveyed && (e.ends(r) || e.At.Sub(r.At) > patience)
	})
}

// begin notes the call that an event announces.
func (l *latest) begin(e Event, surveyed bool) {
	if l.Running == nil {
		l.Running = map[string]running{}
	}
	if l.Editing == nil {
		l.Editing = map[string]running{}
	}
	for _, name := range e.Files {
		if e.Moment == BeforeEdit {
			l.Editing[name] = l.announced(e)
		}
	}
	// An earlier command is still there if the files have not been looked at since.
	if earlier := l.Running[e.agent()]; e.Effect != Reads && e.Effect >= earlier.Effect {
		if e.Moment != BeforeCommand {
			e.About = ""
		}
		r := l.announced(e)
		r.Blind = !surveyed
		l.Running[e.agent()] = r
	}
}

// stamp notes in the changed versions who has written them.
func (j *Journal) stamp(o *observation, shares []*share) {
	stopped, bySum := sync.OnceValue(j.Workspace.OperationStopped), sync.OnceValue(j.latest.State.bySum)
	for _, s := range shares {
		for _, name := range filter(s.paths, func(name string) bool { return o.Files[name].exists() }) {
			v, how := o.Files[name], o.listing[name]
			if !j.latest.Files[name].exists() && (how.untracked || how.ignored) {
				v.MadeIn = s.turn()
			} else if v.MadeIn != s.turn() {
				v.MadeIn = 0
			}
			switch v.Origin = ""; {
			case s.Kind != Edit && how.staging == repo.AllStaged && !o.disk[name].changedAt.After(stopped()):
				v.Origin = Merged
			case s.Kind == Edit, !s.isAgent() && !((how.untracked || how.ignored) && isOutput(name, v.Ignored)):
				v.Authored = v.Sum
			case o.Head != j.latest.Head && !j.latest.lists(name) && format.At(o.disk[name].changedAt) < j.latest.NotedAt:
				v.Authored = v.Sum // a reset has taken its commit away from under it
			default: // a person's lines stay theirs through a rename, a stash or a change of branch
				source, isKnown := bySum()[v.Sum]
				v.Authored = cmp.Or(v.Authored, j.latest.Files[source].Authored, j.latest.parkedAuthored(name))
				if isKnown {
					v.MadeIn = j.latest.Files[source].MadeIn
				}
				if top, _, _ := strings.Cut(source, "/"); isKnown && o.lists(source) && strings.Contains(s.About, top) {
					v.Origin, v.MadeIn = Copied, s.turn()
				}
			}
			o.Files[name] = v
		}
	}
}

// bySum returns a file for each content.
func (s State) bySum() map[format.Hash]string {
	files := map[format.Hash]string{}
	for _, name := range names(s.Files) {
		if v := s.Files[name]; !v.Sum.IsZero() {
			files[v.Sum] = name
		}
	}
	return files
}
