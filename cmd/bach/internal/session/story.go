package session

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// Trails returns the trail of a session.
type Trails func(Session) []format.Entry

// Recorded is the Trails that needs only a session's record. Where that has no trail, or
// only its end, the goal, prompts and reply stand in.
func Recorded(x Session) (entries []format.Entry) {
	if len(x.Trail) > 0 && x.TrailBefore.IsZero() {
		return x.Trail
	}
	if end := x.Trail; len(end) > 0 {
		x.Trail = nil
		return append(filter(Recorded(x), func(e format.Entry) bool {
			return e.Kind != format.StopEntry && !slices.ContainsFunc(end, func(other format.Entry) bool { return Capture(other.Text) == e.Text })
		}), end...)
	}
	prompts := x.Prompts
	if x.Goal != "" && !slices.Contains(prompts, x.Goal) {
		prompts = slices.Concat([]string{x.Goal}, prompts)
	}
	for _, prompt := range prompts {
		entries = append(entries, format.Entry{Kind: format.PromptEntry, Text: prompt})
	}
	reply := format.Entry{Kind: format.ReplyEntry, Text: x.Reply}
	switch n := len(entries); {
	case x.Reply == "":
	case x.Awaiting && n > 0:
		return slices.Insert(entries, n-1, reply)
	default:
		entries = append(entries, reply)
	}
	if len(entries) > 0 && !x.Awaiting {
		entries = append(entries, format.Entry{Kind: format.StopEntry, Outcome: format.Finished})
	}
	return entries
}

// A Chapter is one session of a story. Its Trail is filled in.
type Chapter struct {
	format.Session
	// Aside means that it only asked something while other work was unfinished.
	Aside bool
	// Beside marks an aside that went on from the same work as the lead, or from the lead's.
	Beside bool
	// Earlier means that its work was done before the work in hand began.
	Earlier bool
}

// A Story is the work in hand, across the sessions that went on from each other.
type Story struct {
	Chapters []Chapter        // oldest first
	Others   []format.Session // the other sessions that did something, most recent first
}

// Lead returns the session that the work in hand stopped in, or nil.
func (story Story) Lead() *Chapter {
	for i, c := range slices.Backward(story.Chapters) {
		if !c.Aside {
			return &story.Chapters[i]
		}
	}
	return nil
}

// earlierChapters is how many sessions of finished work a story reaches back, for
// what the user said in them. One with a single short prompt is not counted.
const earlierChapters = 4

// Story returns what the session viewer is to be told on a branch: its own work
// if it has any, else the latest.
func (s *State) Story(viewer, branch string, trails Trails) (story Story) {
	worked := filter(s.Sessions, func(x Session) bool { return !s.Idle(x) })
	told := filter(worked, func(x Session) bool { return x.Goal != "" })
	if len(told) == 0 {
		told = filter(worked, func(x Session) bool { return x.Reply != "" })
	}
	at := slices.IndexFunc(told, func(x Session) bool { return x.ID == viewer })
	if at < 0 {
		at = foremost(told, branch)
	}
	inStory := map[string]bool{}
	earlier, answered := false, false
	for counted := 0; at >= 0 && at < len(told) && counted < earlierChapters; {
		x := told[at]
		c := Chapter{Session: x.Session, Earlier: earlier}
		c.Trail, inStory[x.ID] = trails(x), true
		if earlier && !slight(c.Trail) {
			counted++
		}
		before := slices.IndexFunc(told, func(other Session) bool { return other.ID == x.Continues && !inStory[other.ID] })
		briefed := before >= 0
		if next := at + 1 + foremost(told[at+1:], ""); !briefed && next < len(told) && !inStory[told[next].ID] && !overlap(x, told[next]) {
			before = next
		}
		if before >= 0 {
			open := s.unfinished(told[before], trails)
			c.Aside = x.ID != viewer && s.passing(c) && !(answered && (!open || endsAsking(c.Trail))) &&
				(open || endsAsking(trails(told[before])) && !opensThin(c.Trail) || asks(c.Trail) && s.workBefore(told[before:], trails))
			switch {
			case !earlier && (opensThin(c.Trail) || c.Aside || briefed && open):
			case briefed:
				earlier = true
			default:
				before = -1
			}
		}
		answered = opensThin(c.Trail) && !trail.Resumes(firstPrompt(c.Trail))
		story.Chapters, at = append(story.Chapters, c), before
	}
	slices.Reverse(story.Chapters)
	for _, x := range slices.Backward(told) {
		from := slices.IndexFunc(story.Chapters, func(c Chapter) bool { return c.ID == x.Continues && !c.Earlier })
		if from >= 0 && !inStory[x.ID] && !x.Scripted && opensThin(trails(x)) {
			c := Chapter{Session: x.Session, Aside: true, Beside: true}
			c.Trail, inStory[x.ID] = trails(x), true
			story.Chapters = append(story.Chapters, c)
		}
	}
	for _, x := range worked {
		if !inStory[x.ID] {
			story.Others = append(story.Others, x.Session)
		}
	}
	return story
}

// Last returns the ID of the session that one which hears the story goes on from, or "".
func (story Story) Last() string {
	for _, c := range slices.Backward(story.Chapters) {
		if !c.Beside {
			return c.ID
		}
	}
	return ""
}

// foremost returns the place of the latest session: a person's if there is one, and
// of those one that may be of the branch, if that is not empty.
func foremost(sessions []Session, branch string) int {
	person := slices.ContainsFunc(sessions, func(x Session) bool { return !x.Scripted })
	counts := func(x Session) bool { return x.Scripted != person }
	if i := slices.IndexFunc(sessions, func(x Session) bool { return counts(x) && (branch == "" || cmp.Or(x.Branch, branch) == branch) }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(sessions, counts))
}

func prompts(entries []format.Entry) []format.Entry {
	return filter(entries, func(e format.Entry) bool { return e.Kind == format.PromptEntry })
}

func firstPrompt(entries []format.Entry) string {
	if i := slices.IndexFunc(entries, func(e format.Entry) bool { return e.Kind == format.PromptEntry }); i >= 0 {
		return entries[i].Text
	}
	return ""
}

func opensThin(entries []format.Entry) bool {
	first := firstPrompt(entries)
	return trail.Thin(first) && (!trail.Asks(first) || trail.Resumes(first))
}

// slight reports whether all that the user said may have been "go on", in any words.
func slight(entries []format.Entry) bool {
	all := prompts(entries)
	return len(all) == 0 || len(all[0].Text) < 200 && !slices.ContainsFunc(all[1:], func(e format.Entry) bool { return !trail.Thin(e.Text) })
}

// endsAsking reports whether the agent's last words are a question.
func endsAsking(entries []format.Entry) bool {
	for _, e := range slices.Backward(entries) {
		if e.Kind == format.ReplyEntry {
			return trail.Asks(e.Text[max(0, len(e.Text)-80):])
		}
	}
	return false
}

func asks(entries []format.Entry) bool {
	return slices.ContainsFunc(prompts(entries), func(e format.Entry) bool { return trail.Asks(e.Text) })
}

func (s *State) unfinished(x Session, trails Trails) bool {
	return s.ownsOpenTask(x.ID) || trail.Ending(trails(x)).Outcome != format.Finished
}

// workBefore reports whether the sessions start with work, or with questions and then work.
func (s *State) workBefore(sessions []Session, trails Trails) bool {
	for _, x := range sessions {
		c := Chapter{Session: x.Session}
		c.Trail = trails(x)
		if !s.passing(c) || !asks(c.Trail) {
			return true
		}
	}
	return false
}

// passing reports whether a session was short, changed nothing and got its answer,
// and was not told to go on.
func (s *State) passing(c Chapter) bool {
	const few = 3
	answered := trail.Ending(c.Trail).Outcome == format.Finished || c.EndedAt != 0 && asks(c.Trail)
	first := firstPrompt(c.Trail)
	return answered && first != "" && !trail.Resumes(first) && !trail.Assent(first) && len(prompts(c.Trail)) <= few && !trail.Worked(c.Trail) && !s.ownsOpenTask(c.ID)
}

// overlap reports whether the other session began while x was running.
func overlap(x, other Session) bool {
	return x.StartedAt < other.StartedAt && other.StartedAt <= x.UpdatedAt
}

// Request returns the last prompt of the work in hand that said something, or "".
func (story Story) Request() (request string) {
	for _, c := range story.Chapters {
		for _, e := range prompts(c.Trail) {
			if !c.Aside && !c.Earlier && (request == "" || !e.MidTurn && trail.Names(e.Text)) {
				request = e.Text
			}
		}
	}
	return request
}

// About returns as much of a request as a line of a listing has room for.
func About(request string) string {
	const room = 80
	return phrase.Shorten(strings.Join(strings.Fields(request[:min(len(request), 20*room)]), " "), room)
}

// StandsAlone reports whether a trail can be carried on from without the session
// before it: it neither only went on from that, nor only asked something.
func StandsAlone(entries []format.Entry) bool {
	passing := !trail.Worked(entries) && trail.Ending(entries).Outcome == format.Finished
	return !opensThin(entries) && !passing
}
