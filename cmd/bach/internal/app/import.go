package app

import (
	"bytes"
	"cmp"
	"slices"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
)

// Import stores those of the snapshots that are new, and returns their number.
func (p *Project) Import(packed []store.Packed) (int, error) {
	if len(packed) == 0 {
		return 0, nil
	}
	if err := p.Home.Create(); err != nil {
		return 0, err
	}
	return Ask(p, func(st *store.Store) (int, error) { return st.Import(packed) })
}

// Holds reports whether snap is the snapshot h of this project, unchanged but
// for what an import sets.
func (p *Project) Holds(h format.Hash, snap format.Snapshot) bool {
	stored := p.Folder().Recall(h)
	if stored == nil {
		return false
	}
	snap.ID, snap.Trigger, snap.Order = stored.ID, stored.Trigger, stored.Order
	a, errA := stored.Encode()
	b, errB := snap.Encode()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// SaveSession stores the one session in s, which ran without hooks, as a
// snapshot. The live state is untouched.
func (p *Project) SaveSession(s *session.State, req SaveRequest) (*format.Row, error) {
	header := req.header()
	if err := header.Check(); err != nil {
		return nil, err
	}
	given, err := p.givenFiles(req.Files)
	if err != nil {
		return nil, err
	}
	for _, f := range slices.Backward(given) {
		s.AddFile(f)
	}
	p.Fingerprint(s.Files)
	s.Git = p.Head(p.opts.GitLimit)
	x := &s.Sessions[0]
	x.Tokens = cmp.Or(req.Tokens, x.Tokens)
	if err := p.Home.Create(); err != nil {
		return nil, err
	}
	row, err := Ask(p, func(st *store.Store) (format.Row, error) { return st.Save(s.Snapshot(p.sign(header, x))) })
	return &row, err
}
