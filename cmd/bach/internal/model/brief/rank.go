package brief

import "bach/format"

// A priority says how early a block gets room. All wants of one priority are granted before any of the next.
type priority int

const (
	vital     priority = iota // the request, and how it stopped
	spoken                    // the start of everything that the user said
	needed                    // what the next step depends on
	important                 // the user's words at length, and the rest of the state
	useful
	spare // it can be done without
)

// limit returns how much of the budget may be filled at this priority. A model's attention is not free, and
// the last bytes would only hold a truncated fragment.
func (w priority) limit(budget int) int {
	switch w {
	case spare:
		return budget * 80 / 100
	case important, useful:
		return budget * 97 / 100
	}
	return budget
}

// A want is a size in bytes that a block asks for, and the priority of that request.
type want struct {
	priority priority
	size     int
}

// What each kind of fact wants, from the least that is worth telling to all of it.
var (
	// The user's words
	requestWants    = []want{{vital, 60}, {spoken, 500}, {needed, 1500}, {useful, 4000}, {spare, 8000}}
	followUpWants   = []want{{spoken, 160}, {needed, 600}, {useful, 2000}, {spare, 6000}}
	steeringWords   = []want{{spoken, 100}, {important, 320}, {useful, 2000}, {spare, 4000}}
	olderWords      = []want{{spoken, 100}, {important, 320}, {useful, 800}, {spare, 4000}}
	backgroundWords = []want{{important, 160}, {useful, 600}}
	finishedWords   = []want{{important, 100}, {useful, 240}, {spare, 600}}

	// The agent's words
	answeredWords = []want{{spoken, 360}, {needed, 700}, {important, 1600}, {spare, 6500}}
	agreedWords   = []want{{needed, 200}, {useful, 500}, {spare, 1200}}
	lastWords     = []want{{spoken, 300}, {needed, 1200}, {important, 4500}, {useful, 6500}}
	wordsBefore   = []want{{needed, 400}, {important, 2500}, {useful, 6500}}

	// Plans
	currentPlan  = []want{{needed, 1200}, {important, 3500}, {useful, 6000}, {spare, 8000}}
	finishedPlan = []want{{useful, 600}}
	earlierPlan  = []want{{needed, 600}, {spare, 2500}}

	// Checks
	latestCheck     = []want{{needed, 1100}}
	standingFailure = []want{{needed, 700}}
	recentCheck     = []want{{needed, 200}, {important, 400}}
	laterCheck      = []want{{important, 300}}
	overtakenCheck  = []want{{spare, 200}}

	// Files and commits
	editedFiles    = []want{{spoken, 400}, {needed, 2000}}
	urgentFiles    = []want{{needed, 400}, {useful, 1500}}
	deletedFiles   = []want{{needed, 200}, {spare, 600}}
	otherFiles     = []want{{important, 300}, {spare, 800}}
	committedFiles = []want{{useful, 300}, {spare, 900}}
	changedFiles   = []want{{useful, 160}}
	readFiles      = []want{{useful, 500}, {spare, 1000}}
	discardedFiles = []want{{spoken, 120}, {needed, 400}}
	absentFiles    = []want{{vital, 60}, {needed, 500}, {useful, 1200}}
	ownCommits     = []want{{needed, 420}, {important, 900}}
	otherCommits   = []want{{useful, 400}}

	// Notes
	recentNote    = []want{{needed, 200}, {important, 600}, {useful, 2000}}
	olderNote     = []want{{important, 200}, {useful, 600}}
	snapshotNotes = []want{{needed, 300}, {useful, 1500}}
)

// byAge gives the latest few of a kind one priority, and the rest another.
func byAge(age, few int, recent, older priority) priority {
	if age < few {
		return recent
	}
	return older
}

// findingWants ranks a finding, which is current if it came after the request. A short fragment of a report
// is useless, so a few reports get a readable size and the rest get none.
func findingWants(f finding, current bool) []want {
	switch {
	case f.kind == summary && current:
		return []want{{needed, 1200}, {important, 2500}, {useful, 4000}}
	case f.kind == summary:
		return []want{{important, 700}, {useful, 1800}, {spare, 6000}}
	case f.kind == report && current:
		return []want{
			{byAge(f.age, 2, needed, byAge(f.age, 4, important, spare)), 600},
			{byAge(f.age, 2, useful, spare), 2000},
			{spare, 6500},
		}
	case f.kind == report:
		return []want{{byAge(f.age, 1, useful, spare), 600}, {spare, 2500}}
	case current:
		return []want{{byAge(f.age, 4, important, useful), 700}, {byAge(f.age, 4, useful, spare), 3000}}
	case f.kind == deadEnd:
		return []want{{byAge(f.age, 2, important, spare), 500}, {spare, 1500}}
	case f.kind == turnSummary:
		return []want{
			{byAge(f.age, 1, important, byAge(f.age, 3, useful, spare)), 400},
			{byAge(f.age, 1, useful, spare), 1200},
			{spare, 4000},
		}
	}
	return []want{{spare, 400}}
}

// taskLine is the size of a task's title. What a task gets beyond it is for its description.
const taskLine = 200

func taskWants(t format.Task, place int) []want {
	switch {
	case t.Status == format.InProgress && place < 3:
		return []want{{spoken, taskLine}, {needed, taskLine + 400}, {useful, taskLine + 1500}}
	case place >= 25:
		return []want{{useful, taskLine}}
	}
	return []want{{byAge(place, 10, needed, important), taskLine}, {useful, taskLine + 300}}
}

// stepPriority ranks a step of the last turn. A finished turn is summed up by its last words.
func stepPriority(age int, finished bool) priority {
	if finished {
		return spare
	}
	return byAge(age, 4, needed, byAge(age, 8, useful, spare))
}
