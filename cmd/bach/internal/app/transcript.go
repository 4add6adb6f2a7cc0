package app

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// SaveTranscript stores the session in the transcript at path, which ran without
// hooks, as a snapshot. The live state is untouched. It also returns the number of
// edits that it left out as being outside the project.
func (p *Project) SaveTranscript(path string, req SaveRequest) (_ *format.Row, outside int, err error) {
	header := req.header()
	if err := header.Check(); err != nil {
		return nil, 0, err
	}
	given, err := p.givenFiles(req.Files)
	if err != nil {
		return nil, 0, err
	}
	feed, err := p.readTranscript(path)
	if err != nil {
		return nil, 0, err
	}
	t := p.newTx(session.New(p.Home.Line))
	x := t.state.Touch(cmp.Or(feed.ID, "transcript"), feed.Host, feed.Branch, 0)
	t.addRecord(x.ID, trail.Record{Base: new(trail.Trail)})
	t.absorb(x, &feed.Reading)
	if entries := t.trail(*x); len(entries) > 0 {
		x.StartedAt = entries[0].At
	} else if len(t.state.Tasks) == 0 {
		return nil, 0, fmt.Errorf("read %s: it holds no prompt, reply, task or edit", path)
	}
	for _, f := range slices.Backward(given) {
		t.state.AddFile(f)
	}
	p.Fingerprint(t.state.Files)
	t.state.Git, x.Tokens = p.Head(p.opts.GitLimit), cmp.Or(req.Tokens, x.Tokens)
	if err := p.Home.Create(); err != nil {
		return nil, 0, err
	}
	row, err := ask(p, func(st *store.Store) (format.Row, error) {
		return st.Save(t.state.Snapshot(p.sign(header, x), t.trail))
	})
	return &row, feed.Outside, err
}

func (p *Project) readTranscript(path string) (*host.Feed, error) {
	f, err := os.Open(p.Abs(path))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	setting := p.Setting()
	setting.Moved = true
	feed, err := host.Read(hosts.All(), f, f.Name(), setting)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return feed, nil
}
