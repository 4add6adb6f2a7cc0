package journal

import (
	"cmp"
	"slices"

	"bach/format"
)

// A Loss is a step after which some work was in no file, no commit of any ref and no stash.
type Loss struct {
	Point Point
	At    format.Time
	Author
	Dropped *Dropped
	Out     map[string]Lost // the files that have not come back
	Untold  bool            // all its files have lesser ranks
	// Deleted are the files that were as committed, and that its step has removed too.
	Deleted []string

	tried Point // when undo last failed at all of them
}

// A debt is one lost file, and what has become of it since.
type debt struct {
	Lost
	back, tried Point
}

// Losses returns those after a point that still have files out, in the order in which undo takes them: the newest
// first, then the minor ones, and last those that it has tried, so that none stands in another's way.
func (j *Journal) Losses(after Point) (all []Loss) {
	if j.latest.LastLoss <= after {
		return nil
	}
	var steps []Record
	debts, byFile := map[Point]map[string]*debt{}, map[string][]*debt{}
	for r := range j.records(after) {
		for name, v := range r.Set { // it may come back by any means
			for _, d := range byFile[name] {
				if !v.Sum.IsZero() && d.Work.Sum == v.Sum {
					d.back = cmp.Or(d.back, r.Point)
				}
			}
		}
		if len(r.Lost) > 0 {
			steps, debts[r.Point] = append(steps, r), map[string]*debt{}
		}
		for name, l := range r.Lost {
			debts[r.Point][name] = &debt{Lost: l}
			byFile[name] = append(byFile[name], debts[r.Point][name])
		}
		for _, step := range steps {
			settle(step, debts[step.Point], r)
		}
	}
	for _, r := range slices.Backward(steps) {
		all = append(all, lossesOf(r, debts[r.Point])...)
	}
	slices.SortStableFunc(all, func(a, b Loss) int { return cmp.Or(int(a.tried-b.tried), a.queue()-b.queue()) })
	return all
}

// queue is 1 for a loss that waits for all others.
func (l Loss) queue() int {
	if l.Untold {
		return 1
	}
	return 0
}

// settle notes what a later record means for the files of a loss.
func settle(loss Record, debts map[string]*debt, later Record) {
	for _, undone := range later.Undone {
		for _, name := range undone.Back {
			if d := debts[name]; d != nil && undone.Loss == loss.Point {
				d.back = cmp.Or(d.back, later.Point)
			}
		}
		for _, name := range undone.Out {
			if d := debts[name]; d != nil && undone.Loss == loss.Point {
				d.tried = later.Point
			}
		}
	}
	if dropped := loss.Dropped; dropped != nil && dropped.Commit == later.Head {
		for name, d := range debts {
			if !slices.Contains(loss.Unset, name) { // which had uncommitted work too
				d.back = cmp.Or(d.back, later.Point)
			}
		}
	}
	for _, d := range debts {
		if later.TookBack != 0 && d.back == later.TookBack {
			d.back, d.tried = 0, 0
		}
	}
	if r := later.Rewound; r != nil && !r.OneTurn && r.To >= loss.Point { // it cancels what has brought them back
		for _, d := range debts {
			if d.back > r.To && d.back < r.WayBack {
				d.back, d.tried = 0, 0
			}
		}
	}
}

// lossesOf returns what is still out of a step: its loss, and what it has tidied away.
func lossesOf(r Record, debts map[string]*debt) (losses []Loss) {
	for _, tidied := range []bool{false, true} {
		loss := Loss{Point: r.Point, At: r.At, Author: r.Author, Dropped: r.Dropped, Out: map[string]Lost{}, Untold: true}
		loss.Deleted = filter(r.Changed, func(name string) bool {
			v, isSet := r.Set[name]
			return isSet && !v.exists() && debts[name] == nil
		})
		var tried []Point
		for name, d := range debts {
			if d.back != 0 || tidied != (d.Rank == Tidied) {
				continue
			}
			if loss.Out[name], loss.Untold = d.Lost, loss.Untold && d.Rank != ""; d.Rank != Incidental {
				tried = append(tried, d.tried)
			}
		}
		if len(tried) > 0 {
			loss.tried = slices.Min(tried)
			losses = append(losses, loss)
		}
	}
	return losses
}

// horizon returns the point up to which losses are no news to a session, or to a person if viewer is "". A loss is
// told until a later session has had a prompt, other than the one that the viewer is being briefed for.
func (j *Journal) horizon(viewer string) (p Point) {
	for session, t := range j.latest.Turns {
		if session != viewer || t.Latest != t.First {
			p = max(p, t.First)
		}
	}
	return p
}

// Rewound returns the rewind, or the undo of a turn, that no prompt has followed but a viewer's first.
func (j *Journal) Rewound(viewer string) *Rewound {
	r := j.latest.Rewound
	for session, t := range j.latest.Turns {
		if r != nil && t.Latest > r.WayBack && (session != viewer || t.Latest != t.First) {
			return nil
		}
	}
	return r
}

// Interrupted returns the way back from an undo, a rewind or an apply that was killed, while that is news, or 0.
func (j *Journal) Interrupted(viewer string) Point {
	if j.latest.Writing <= j.horizon(viewer) {
		return 0
	}
	return j.latest.Writing
}

// News is a loss that is still to be told, with what an undo would make of it now.
type News struct {
	Loss
	Plan *Plan
	// Next means that a bare undo goes to it, and Later that one does so after those before it in the list.
	Next, Later bool
}

// News returns the latest few losses that are still to be told, in the order in which undo takes them.
func (j *Journal) News(viewer string, most int) (news []News, err error) {
	horizon := j.horizon(viewer)
	if r := j.latest.Rewound; r != nil && !r.OneTurn && !r.Cancels { // the user has seen to all before it
		horizon = max(horizon, r.WayBack)
	}
	for _, loss := range j.Losses(horizon) {
		if loss.Untold || len(news) == most || j.Now().Sub(loss.At) > life {
			continue
		}
		plan, err := j.planLoss(loss, Request{})
		if err != nil {
			return nil, err
		}
		if !plan.isSettled() {
			untried := loss.tried == 0
			news = append(news, News{loss, plan, untried && len(news) == 0, untried && len(news) > 0})
		}
	}
	return news, nil
}
