package app

import (
	"slices"

	"bach/cmd/bach/internal/store"
)

// A Report is the outcome of a check.
type Report struct {
	OK       bool            `json:"ok"`
	Checked  int             `json:"checked"`
	Findings []store.Finding `json:"findings"`
}

// Check verifies every object, the index and the state. With repair it sets
// damaged files aside; nothing is ever thrown away.
func (p *Project) Check(repair bool) (Report, error) {
	r, err := ask(p, func(st *store.Store) (r Report, err error) {
		if r.Findings, r.Checked, err = st.Check(); err == nil && repair {
			err = st.Repair(r.Findings)
		}
		return r, err
	})
	if err != nil {
		return r, err
	}
	for _, line := range append(p.Home.OtherLines(), p.Home.Line) {
		q := p.inLine(line, p.checkouts())
		_, _, err := q.Home.ReadState()
		if err == nil || !p.Home.Exists {
			continue
		}
		f := store.Classify(q.Home.StatePath(), err)
		if f.Repaired = repair && f.Problem == store.Damaged; f.Repaired {
			if err := q.update(func(*tx) error { return nil }); err != nil {
				return r, err
			}
		}
		r.Findings = append(r.Findings, f)
	}
	r.OK = !slices.ContainsFunc(r.Findings, func(f store.Finding) bool { return f.Problem != store.Newer && !f.Repaired })
	if repair && p.Home.Exists {
		err = p.Home.ForgetProblems()
	}
	return r, err
}
