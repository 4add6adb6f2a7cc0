package work

import (
	"slices"
	"testing"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

const minute = format.Time(time.Minute / time.Millisecond)

// A scene is a live state and the fake world around it. Each step of a test takes a minute.
type scene struct {
	state   *session.State
	now     format.Time
	branch  string
	dirty   []format.File
	fates   map[string]repo.BranchFate // of branches that are gone
	merged  map[string]*repo.Commit
	stashes []repo.Stash
	alive   map[string]bool
}

func newScene() *scene {
	return &scene{
		state: session.New(""), now: minute, branch: "main",
		fates: map[string]repo.BranchFate{}, alive: map[string]bool{}, merged: map[string]*repo.Commit{},
	}
}

func (s *scene) Now() format.Time                                          { return s.now }
func (s *scene) Branch() string                                            { return s.branch }
func (s *scene) DefaultBranch() string                                     { return "main" }
func (s *scene) Dirty() ([]format.File, bool)                              { return s.dirty, true }
func (s *scene) Stashes() []repo.Stash                                     { return s.stashes }
func (s *scene) Stashed(string) ([]string, bool)                           { return nil, true }
func (s *scene) Committed(string, format.Time, ...string) ([]string, bool) { return nil, true }
func (s *scene) Merged(branch string) (*repo.Commit, bool)                 { return s.merged[branch], true }
func (s *scene) Alive(x session.Session) bool                              { return s.alive[x.ID] }
func (s *scene) Abridged(x session.Session) []format.Entry                 { return x.Trail }

func (s *scene) FateOf(branch string) repo.BranchFate {
	if fate, ok := s.fates[branch]; ok {
		return fate
	}
	return repo.BranchFate{Exists: true}
}

func (s *scene) board() Board { return Board{s.state, s} }

// assign gives sessions their pieces as a hook does or, if asked, as a person's question does.
func (s *scene) assign(asked bool) {
	s.board().Decide(Audience{MarkCutOff: asked})
}

func (s *scene) standings() []Summary {
	s.board().finishMerged()
	return s.board().Summaries()
}

// An option sets what is known of a session from its start.
type option func(*session.Session)

func scripted(x *session.Session) { x.Scripted = true }
func resumed(x *session.Session)  { x.Resumed = true }
func cleared(x *session.Session)  { x.Cleared = true }

func toldOf(id string) option       { return func(x *session.Session) { x.Continues = id } }
func inFolder(folder string) option { return func(x *session.Session) { x.Folder = folder } }

// record adds an entry to a session's trail, and makes that the latest session.
func (s *scene) record(id string, e format.Entry) *session.Session {
	s.now += minute
	x := s.state.Touch(id, "claude", s.branch, s.now)
	e.At = s.now
	x.Trail = append(x.Trail, e)
	return x
}

func (s *scene) prompt(id, text string, options ...option) {
	x := s.record(id, format.Entry{Kind: format.PromptEntry, Text: text})
	if x.Goal == "" {
		x.Goal = text
	}
	x.Prompts, x.Stop = append(x.Prompts[max(0, len(x.Prompts)-2):], text), ""
	for _, set := range options {
		set(x)
	}
	s.assign(false)
}

func (s *scene) edit(id, path string) {
	x := s.record(id, format.Entry{Kind: format.EditEntry, Path: path})
	x.NoteChange(session.FileChange{At: s.now, Branch: s.branch, Paths: []string{path}})
	same := func(f format.File) bool { return f.Path == path }
	f := format.File{Path: path, ModifiedAt: s.now}
	s.dirty = append(slices.DeleteFunc(s.dirty, same), f)
	f.SessionID = id
	s.state.Files = append(slices.DeleteFunc(s.state.Files, same), f)
	s.assign(false)
}

// task gives a session an open task, which it takes over if there is one of that title.
func (s *scene) task(id, title string) {
	s.now += minute
	i := slices.IndexFunc(s.state.Tasks, func(t format.Task) bool { return t.Title == title })
	if i < 0 {
		i = len(s.state.Tasks)
		s.state.Tasks = append(s.state.Tasks, format.Task{
			ID: i + 1, UID: format.Sum([]byte(title)).String()[:16], Title: title,
			Status: format.Pending, Priority: format.DefaultPriority, CreatedAt: s.now,
		})
	}
	s.state.Tasks[i].SessionID = id
	s.assign(false)
}

func (s *scene) stop(id string, how format.Outcome) {
	s.record(id, format.Entry{Kind: format.StopEntry, Outcome: how}).Stop = how
	s.assign(false)
}

// piece runs a session that edits the file ID.go. With how empty, its turn does not end.
func (s *scene) piece(id string, how format.Outcome, options ...option) {
	s.prompt(id, requestOf(id), options...)
	s.edit(id, id+".go")
	if how != "" {
		s.stop(id, how)
	}
}

func (s *scene) commit() { s.dirty = nil }

func (s *scene) finish(t *testing.T, id string) {
	t.Helper()
	s.now += minute
	if err := s.board().Finish(id); err != nil {
		t.Fatal(err)
	}
}

func (s *scene) status(id string) Phase {
	for _, standing := range s.standings() {
		if standing.ID == id {
			return standing.State
		}
	}
	return ""
}

func requestOf(id string) string { return "Write the module called " + id }

func TestHowAPieceStands(t *testing.T) {
	merge := func(s *scene) { s.merged["topic"] = &repo.Commit{At: s.now} }
	remove := func(s *scene) { s.fates["topic"] = repo.BranchFate{} }
	alive := func(s *scene) { s.alive["A"] = true }
	commit := (*scene).commit
	later := func(options ...option) step {
		return func(s *scene) { s.piece("B", format.Finished, options...) }
	}
	for _, c := range []struct {
		name, branch string
		stop         format.Outcome
		then         []step
		want         Phase
	}{
		{"its turn is finished", "main", format.Finished, nil, Waiting},
		{"the user interrupted it", "main", format.Interrupted, nil, Waiting},
		{"between turns with a live agent", "main", format.Finished, []step{alive}, Waiting},
		{"in a turn with a live agent", "main", "", []step{alive}, Running},
		{"killed", "main", "", nil, CutOff},
		{"usage limit", "main", format.UsageLimit, []step{alive}, CutOff},
		{"error", "main", format.HostError, nil, CutOff},
		{"ended in mid-turn", "main", "", []step{alive, func(s *scene) { s.state.Sessions[0].EndedAt = 1 }}, CutOff},

		{"committed", "topic", format.Finished, []step{commit}, Waiting},
		{"merged", "topic", format.Finished, []step{commit, merge}, Done},
		{"merged with files left", "topic", format.Finished, []step{merge}, Waiting},
		{"merged with a stash left", "topic", format.Finished, []step{commit, merge, func(s *scene) {
			s.stashes = []repo.Stash{{Branch: "topic", At: s.now}}
		}}, Waiting},
		{"merged after the cut", "topic", format.UsageLimit, []step{commit, func(s *scene) { s.now += minute }, merge}, Done},
		{"merged but cut off", "topic", format.UsageLimit, []step{commit, merge}, CutOff},
		{"merged before it began", "topic", format.Finished, []step{commit, func(s *scene) {
			s.merged["topic"] = &repo.Commit{At: minute}
		}}, Waiting},
		{"merged and then resumed", "topic", format.Finished, []step{commit, merge, func(s *scene) {
			s.standings()
			s.board().Reopen("A", s.now)
		}}, Waiting},
		{"branch seen and deleted", "topic", format.Finished, []step{commit, listed, remove}, Done},
		{"branch never seen here", "topic", format.Finished, []step{commit, remove}, Waiting},

		{"a later piece", "main", format.Finished, []step{commit, later()}, Done},
		{"a later script", "main", format.Finished, []step{commit, later(scripted)}, Waiting},
		{"a later piece elsewhere", "main", format.Finished, []step{commit, on("topic"), later()}, Waiting},
		{"a later piece and an open task", "main", format.Finished, []step{
			func(s *scene) { s.task("A", "Test it") }, commit, later(),
		}, Waiting},
		{"a later piece after a save through MCP", "main", format.Finished, []step{
			func(s *scene) { s.state.Sessions[0].Host = session.MCP }, commit, later(),
		}, Waiting},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene()
			s.branch = c.branch
			s.piece("A", c.stop)
			s.play(c.then)
			if got := s.status("A"); got != c.want {
				t.Errorf("it is %q, want %q", got, c.want)
			}
		})
	}
}

// A step is one thing that happens in a scene.
type step = func(*scene)

func (s *scene) play(steps []step) {
	for _, step := range steps {
		step(s)
	}
}

func on(branch string) step { return func(s *scene) { s.branch = branch } }

func listed(s *scene) { s.standings() }

func TestAStandingInWords(t *testing.T) {
	for want, s := range map[string]Summary{
		"waiting":                  {State: Waiting, Stop: format.Finished},
		"done":                     {State: Done, Stop: format.UsageLimit},
		"cut off":                  {State: CutOff},
		"cut off by a usage limit": {State: CutOff, Stop: format.UsageLimit},
		"cut off by an error":      {State: CutOff, Stop: format.HostError},
	} {
		if got := s.Describe(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func (s *scene) Renamed(string, format.Time) string { return "" }

func (s *scene) HasHad(string) bool { return true }
