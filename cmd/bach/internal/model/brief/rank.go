package brief

import "bach/format"

// A priority says how early a block gets room. All wants of one priority are granted before any of the next.
type priority int

const (
	vital     priority = iota // the request, and how it stopped
	spoken                    // the start of everything that the user said
	needed                    // what the next step depends on
	important                 // the user's words at length, and the rest of the state
	useful                    // it can be looked up
)

// limit returns how much of the budget may be filled at this priority. The budget is a limit, not a target: a model's
// attention is not free, so what can be looked up goes only into a briefing that is short.
func (w priority) limit(budget int) int {
	const short = 5000
	switch w {
	case useful:
		return min(budget*97/100, short)
	case important:
		return budget * 97 / 100
	}
	return budget
}

// A want is a size in bytes that a block asks for, and the priority of that request.
type want struct {
	priority priority
	size     int
}

// What each kind of fact wants, from the least that is worth telling to the most.
var (
	// The user's words
	requestWants     = []want{{vital, 60}, {spoken, 500}, {needed, 1500}, {important, 2500}, {useful, 4000}}
	taskWords        = []want{{spoken, 160}, {needed, 600}, {useful, 1500}}
	followUpWants    = []want{{spoken, 160}, {needed, 600}, {useful, 2000}}
	steeringWords    = []want{{spoken, 100}, {important, 400}, {useful, 2000}}
	olderWords       = []want{{spoken, 100}, {important, 280}, {useful, 600}}
	instructionWords = []want{{needed, 600}, {useful, 1500}}
	olderInstruction = []want{{useful, 240}}
	backgroundWords  = []want{{important, 200}, {useful, 600}}
	finishedWords    = []want{{important, 100}, {useful, 240}}

	// The agent's words
	answeredWords  = []want{{spoken, 360}, {needed, 700}, {important, 1400}, {useful, 2500}}
	agreedWords    = []want{{needed, 200}}
	chosenOption   = []want{{spoken, 100}, {needed, 300}}
	lastWords      = []want{{spoken, 300}, {needed, 1200}, {important, 2000}, {useful, 4000}}
	wordsInTurn    = []want{{important, 300}, {useful, 900}}
	wordsBefore    = []want{{needed, 400}, {important, 1200}, {useful, 2500}}
	deadEndWords   = []want{{important, 500}}
	earlierReplies = [...][]want{{{important, 400}, {useful, 900}}, {{useful, 300}}} // the latest first
	freshReport    = []want{{needed, 600}, {important, 2500}, {useful, 6500}}
	freshSummary   = []want{{needed, 1200}, {important, 2500}, {useful, 4000}}
	oldSummary     = []want{{important, 900}}

	// Plans
	currentPlan  = []want{{needed, 1200}, {important, 3200}, {useful, 5000}}
	finishedPlan = []want{{important, 600}}
	earlierPlan  = []want{{needed, 700}}

	// Checks
	latestCheck     = []want{{needed, 1100}}
	standingFailure = []want{{needed, 700}}
	recentCheck     = []want{{needed, 200}, {useful, 400}}
	laterCheck      = []want{{useful, 200}}

	// Files and commits
	editedFiles    = []want{{spoken, 400}, {needed, 2000}}
	urgentFiles    = []want{{needed, 400}, {useful, 1500}}
	deletedFiles   = []want{{needed, 200}, {useful, 600}}
	otherFiles     = []want{{important, 300}}
	committedFiles = []want{{useful, 300}}
	changedFiles   = []want{{useful, 160}}
	readFiles      = []want{{important, 320}, {useful, 500}}
	discardedFiles = []want{{spoken, 120}, {needed, 400}}
	absentFiles    = []want{{vital, 60}, {needed, 500}, {useful, 1200}}
	ownCommits     = []want{{needed, 420}}
	otherCommits   = []want{{useful, 300}}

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

// taskLine is the size of a task's title. What a task gets beyond it is for its description.
const taskLine = 200

func taskWants(t format.Task, place int) []want {
	if t.Status == format.InProgress && place < 3 {
		return []want{{spoken, taskLine}, {needed, taskLine + 400}, {useful, taskLine + 1500}}
	}
	return []want{{byAge(place, 10, needed, important), taskLine}, {useful, taskLine + 300}}
}

// stepPriority ranks a step of the last turn. A finished turn is summed up by its last words.
func stepPriority(age int, finished bool) priority {
	if finished {
		return useful
	}
	return byAge(age, 5, needed, useful)
}
