package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"bach/cmd/bach/internal/tree/edits"
)

// ErrNoLoss reports that no loss has files out.
var ErrNoLoss = errors.New("no lost work is waiting to come back")

// PlanUndo plans to merge the next loss back. It deletes no file. A narrowed request, or one for markers, goes to
// the newest loss that has such files out.
func (j *Journal) PlanUndo(req Request) (*Plan, error) {
	losses := j.Losses(0)
	if req.Markers || len(req.Only) > 0 {
		slices.SortStableFunc(losses, func(a, b Loss) int { return cmp.Or(a.queue()-b.queue(), int(b.Point-a.Point)) })
	}
	var settled []Undone
	for _, loss := range losses {
		if !slices.ContainsFunc(names(loss.Out), req.covers) {
			continue
		}
		p, err := j.planLoss(loss, req)
		if err != nil {
			return nil, err
		}
		if settled = append(settled, p.record.Undone...); !p.isSettled() {
			p.record.Undone = settled
			return p, nil
		}
	}
	return nil, ErrNoLoss
}

func (j *Journal) planLoss(loss Loss, req Request) (*Plan, error) {
	read, paths := j.reader(false), filter(names(loss.Out), req.covers)
	for _, name := range paths {
		read.want(name, loss.Out[name].Work, loss.Out[name].Base)
	}
	targets, respelled := j.targetsOf(paths, loss)
	p, err := j.plan(targets, read, func(name string, now *edits.File) (decision, error) {
		if was, is := respelled[name]; is {
			return read.bringBack(was, loss.Out[was], nil, false)
		}
		return read.bringBack(name, loss.Out[name], now, req.Markers)
	})
	if err != nil {
		return nil, err
	}
	p.Loss, p.record.Undone = &loss, []Undone{p.undone(loss.Point, paths)}
	p.StillDeleted = filter(loss.Deleted, func(name string) bool {
		v, isListed := j.latest.Files[name]
		return isListed && !v.exists()
	})
	if loss.Dropped != nil {
		p.Dropped = []Dropped{*loss.Dropped}
	}
	return p, nil
}

// targetsOf returns the files that a loss comes back into. Work that had been renamed in case goes into the file as
// git has put it back, if this disk cannot have both; respelled has the work's name for each such file.
func (j *Journal) targetsOf(paths []string, loss Loss) (targets []string, respelled map[string]string) {
	respelled = map[string]string{}
	j.Workspace.WithTwins(union(paths, names(j.latest.Files)))
	for _, name := range paths {
		holder := j.Workspace.HolderOf(name)
		if holder == name || j.latest.lists(holder) || !loss.Out[name].Work.exists() {
			holder = name
		} else {
			respelled[holder] = name
		}
		targets = append(targets, holder)
	}
	return union(targets, nil), respelled
}

// undone returns what a plan does for some files of a loss.
func (p *Plan) undone(loss Point, paths []string) Undone {
	missing := setOf(p.Missing())
	return Undone{
		Loss: loss,
		Back: filter(paths, func(name string) bool { return !missing[name] }),
		Out:  filter(paths, func(name string) bool { return missing[name] }),
	}
}

// bringBack merges a lost work into its file.
func (r *reader) bringBack(name string, lost Lost, now *edits.File, markers bool) (decision, error) {
	work, held := r.file(name, lost.Work)
	switch {
	case !held:
		return fail(NotHeld), nil
	case work == nil && now != nil:
		return leave("the lost work deleted it, and undo deletes no file"), nil
	case len(now.Bytes()) == 0 || work == nil:
		return decision{file: work}, nil
	}
	// What has overwritten the work gives way to it. Failing that, the work is merged as made on its commit,
	// so that the rest of an older commit's file does not come back with it.
	bases := []Ref{lost.Base}
	if lost.After.exists() {
		bases = []Ref{lost.After, lost.Base}
	}
	var first decision
	for i, ref := range bases {
		base, held := r.file(name, ref)
		if !held {
			base = nil
		}
		d, err := r.merge(base, now, work, markers)
		if err != nil || !d.conflict {
			return d, err
		}
		if i == 0 {
			first = d
		}
	}
	return first, nil
}

// Conflicting is the reason for a file that cannot be merged, and Unmergeable that for one which takes no markers.
const (
	Conflicting = "it has other changes now"
	Unmergeable = "it has other changes now, and is not text on both sides"
)

// merge gives a file the changes that lead from base to theirs.
func (r *reader) merge(base, now, theirs *edits.File, markers bool) (decision, error) {
	merged, clean, err := r.Workspace.Merge(base, now, theirs)
	if merged != nil && now != nil && theirs != nil && merged.Mode&fs.ModeSymlink == 0 {
		// Nobody may read it who cannot now, or could not then.
		merged = &edits.File{Mode: merged.Over(now).Mode &^ (0o044 &^ theirs.Mode), Data: merged.Data}
	}
	switch {
	case err != nil || clean:
		return decision{file: merged}, err
	case now == nil || theirs == nil || edits.Same(merged, now):
		return decision{reason: Unmergeable, missing: true, conflict: true}, nil
	case markers:
		return decision{file: merged, conflict: true}, nil
	}
	return decision{reason: Conflicting, missing: true, conflict: true}, nil
}
