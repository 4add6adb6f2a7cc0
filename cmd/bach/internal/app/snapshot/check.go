package snapshot

import (
	"slices"

	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Report is the outcome of a check.
type Report struct {
	OK       bool            `json:"ok"`
	Checked  int             `json:"checked"`
	Findings []store.Finding `json:"findings"`
}

// Check verifies every object, the index and the state. With repair it sets
// damaged files aside; nothing is ever thrown away.
func Check(p *project.Project, repair bool) (Report, error) {
	r, err := project.Query(p, func(st *store.Store) (r Report, err error) {
		r.Findings, r.Checked, err = st.Check()
		if err == nil && repair {
			err = st.Repair(r.Findings, func() format.Summary { return liveText(p) })
		}
		return r, err
	})
	if err != nil {
		return r, err
	}
	for _, q := range append(p.OtherProjects(), p) {
		_, _, err := q.Home.ReadState()
		if err == nil || !p.Home.Exists {
			continue
		}
		f := store.Classify(q.Home.StatePath(), err)
		f.Repaired = repair && f.Problem == store.Damaged
		if f.Repaired {
			if err := txn.Refresh(q); err != nil {
				return r, err
			}
		}
		r.Findings = append(r.Findings, f)
	}
	unfit, err := findUnfitFiles(p, repair)
	for _, f := range unfit {
		if !slices.ContainsFunc(r.Findings, func(known store.Finding) bool { return known.Path == f.Path }) {
			r.Findings = append(r.Findings, f)
		}
	}
	r.OK = !slices.ContainsFunc(r.Findings, func(f store.Finding) bool {
		return f.Problem != store.Newer && !f.Repaired
	})
	if repair && p.Home.Exists {
		p.UpdateDiagnostics(func(l *project.Diagnostics) { l.Problem, l.Ignored = nil, nil })
	}
	return r, err
}

// findUnfitFiles finds what bach cannot have written, in all of its directories.
func findUnfitFiles(p *project.Project, repair bool) (findings []store.Finding, err error) {
	for _, dir := range p.Dirs() {
		all, err := dir.Unfit()
		if err != nil {
			return nil, err
		}
		for _, unfit := range all {
			f := store.Finding{Problem: store.Damaged, Path: unfit.Path, Detail: unfit.Why, Repaired: repair}
			if repair {
				aside, err := p.Disk().SetAside(unfit)
				if err != nil {
					return nil, err
				}
				f.Detail += "; set aside as " + aside
			}
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// liveText returns what the logs and the live states hold that blobs are made of.
func liveText(p *project.Project) format.Summary {
	held := format.Summary{Sessions: p.LoggedTrails()}
	for _, q := range append(p.OtherProjects(), p) {
		if s, _, err := q.Home.ReadState(); err == nil {
			held.Work = append(held.Work, s.Work...)
		}
	}
	return held
}
