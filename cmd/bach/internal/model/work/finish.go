package work

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// wholeSeconds rounds a time down to what git keeps of one.
func wholeSeconds(t format.Time) format.Time { return t / 1000 * 1000 }

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(path string) bool { return slices.Contains(b, path) })
}

// MayFinish reports, without asking git about the files, whether a piece may have come to an end since it was last
// looked at.
func (b Board) MayFinish() bool {
	return slices.ContainsFunc(b.Work, func(p format.Piece) bool {
		if p.Done() {
			return false
		}
		return b.superseded(p) || b.hasOwnBranch(p) &&
			(b.Compared[p.ID] == "" || b.Compared[p.ID] != b.FateOf(p.Branch).Version)
	})
}

// finishMerged ends the pieces that git, or later work, shows to be over.
func (b Board) finishMerged() {
	b.followRenames()
	b.NoteLeftovers()
	uncommitted := b.uncommitted()
	for _, p := range slices.Clone(b.Work) {
		b.reopenIfUnmerged(p)
		phase := b.status(p)
		if phase == Done || phase == Running || len(uncommitted[p.ID]) > 0 || p.Left == format.Stashed {
			continue
		}
		committed, deleted := b.compareBranch(p)
		if p.Left == format.Uncommitted { // on another machine
			if committed <= p.LeftAt {
				continue
			}
			b.NoteCommittedSince(b.Piece(p.ID))
		}
		over := phase == Waiting && (committed != 0 || deleted || b.superseded(p))
		if phase == CutOff && committed != 0 {
			over = b.settleCutOff(p, committed)
		}
		if over && phase == Waiting && committed != 0 {
			over = b.splitOffPlanned(p, committed)
		}
		if over {
			b.markDone(p.ID, true)
		}
		if over && committed != 0 {
			b.NoteCompared(p.ID, b.FateOf(p.Branch).Version)
		}
	}
}

// followRenames moves each open piece whose branch has another name now.
func (b Board) followRenames() {
	for i, p := range b.Work {
		if !p.Done() && b.hasOwnBranch(p) && slices.Contains(b.SeenBranches, p.Branch) && !b.FateOf(p.Branch).Exists {
			if now := b.Renamed(p.Branch, wholeSeconds(p.StartedAt)); now != "" {
				b.MovePiece(&b.Work[i], now)
			}
		}
	}
}

// reopenIfUnmerged opens a piece again if the merge that was seen here has been taken back. It looks only while the
// piece's branch is checked out, or after a reset of the default one.
func (b Board) reopenIfUnmerged(p format.Piece) {
	if !p.Done() || !p.Inferred || b.Compared[p.ID] == "" ||
		p.Branch != b.Branch() && b.FateOf(b.DefaultBranch()).ResetAt < wholeSeconds(p.DoneAt) {
		return
	}
	version := b.FateOf(p.Branch).Version
	if tip, _, _ := strings.Cut(version, "/"); version != b.Compared[p.ID] && strings.HasPrefix(b.Compared[p.ID], tip) {
		last, known := b.Merged(p.Branch)
		if known {
			b.NoteCompared(p.ID, version)
		}
		if known && last == nil {
			b.Unfinish(p.ID)
		}
	}
}

// settleCutOff reports whether a merged piece is over although it was cut off. It is if its commit came after the cut.
// If the prompt that was cut off came after the commit, that is made a piece of its own first.
func (b Board) settleCutOff(p format.Piece, committed format.Time) bool {
	x := b.Session(b.sessionsOf(p.ID)[0].ID)
	if committed > x.UpdatedAt {
		return true
	}
	prompt := b.lastPrompt(*x, trail.StatesRequest)
	if prompt.At <= max(committed+1000, p.ChangedAt) {
		return false
	}
	b.splitAt(x, prompt.At, prompt.Text)
	return b.Piece(p.ID) != nil
}

// splitOffPlanned makes a piece of a request that came after a merged piece's last commit, if it has led to a plan or
// to open tasks. It reports whether the merged piece is still there.
func (b Board) splitOffPlanned(p format.Piece, committed format.Time) bool {
	sessions := b.sessionsOf(p.ID)
	if len(sessions) == 0 {
		return true
	}
	x := b.Session(sessions[0].ID)
	prompt := b.lastPrompt(*x, trail.StatesRequest)
	isNewTask := func(t format.Task) bool { return t.SessionID == x.ID && t.Open() && t.CreatedAt >= prompt.At }
	isNewPlan := func(e format.Entry) bool { return e.Kind == format.PlanEntry && e.At >= prompt.At }
	if prompt.At > max(committed, p.ChangedAt) &&
		(slices.ContainsFunc(b.Tasks, isNewTask) || slices.ContainsFunc(b.entriesOf(*x), isNewPlan)) {
		b.splitAt(x, prompt.At, prompt.Text)
	}
	return b.Piece(p.ID) != nil
}

// markDone gives a piece the user's words too, as snapshots no longer hold its sessions.
func (b Board) markDone(id string, inferred bool) {
	for _, x := range slices.Backward(b.sessionsOf(id)) {
		b.KeepWords(id, x.ID, userWords(x.ID, b.entriesOf(x)))
	}
	b.MarkDone(id, b.Now(), inferred)
}

// compareBranch returns the time of the last commit of a piece's own branch if all of it is in the default one, or
// else reports whether it was seen here and deleted. It notes what it has seen and compared, for the next time.
func (b Board) compareBranch(p format.Piece) (committed format.Time, deleted bool) {
	if !b.hasOwnBranch(p) {
		return 0, false
	}
	fate := b.FateOf(p.Branch)
	if !fate.Exists {
		return 0, slices.Contains(b.SeenBranches, p.Branch) && (p.DoneAt == 0 || p.ChangedAt >= p.OpenedAt)
	}
	b.NoteBranchSeen(p.Branch)
	since := wholeSeconds(p.StartedAt)
	switch {
	case p.DoneAt == 0, p.OpenedAt <= p.DoneAt: // it was never opened again, or only because a merge was taken back
	case p.ChangedAt < p.OpenedAt: // by the user, so the merge that finished it does not count again
		since = p.OpenedAt + 1
	default: // by a change
		since = wholeSeconds(p.OpenedAt)
	}
	if b.Compared[p.ID] == fate.Version && fate.Version != "" && p.DoneAt <= p.OpenedAt {
		return 0, false
	}
	last, known := b.Merged(p.Branch)
	if known && last != nil && last.At >= since && (last.Files == nil || overlap(last.Files, b.filesOf(p))) {
		return last.At, false
	}
	if known {
		b.NoteCompared(p.ID, fate.Version)
	}
	return 0, false
}

// superseded reports whether a piece has no open task, and a later one has begun on its branch. One that has changed
// a branch of its own waits for the merge. One last saved through MCP waits too: the agent saved its progress, and
// did not say that it was done.
func (b Board) superseded(p format.Piece) bool {
	sessions := b.sessionsOf(p.ID)
	if len(sessions) > 0 && sessions[0].Host == session.MCP || b.hasOwnBranch(p) && p.ChangedAt != 0 {
		return false
	}
	last := max(p.StartedAt, p.OpenedAt, p.ChangedAt)
	return slices.ContainsFunc(b.Work, func(later format.Piece) bool {
		return later.ID != p.ID && later.Branch == p.Branch && later.StartedAt > last &&
			(later.ChangedAt != 0 || !isSettled(p)) && (p.Scripted || !later.Scripted)
	}) && len(b.OpenTasksOf(p.ID)) == 0
}
