package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

var errOff = errors.New("that session ran under BACH_OFF or with bach.enabled false, so its transcript is not read")

// SaveTranscript stores the session in the transcript at path, which ran without
// hooks, as a snapshot. The live state is untouched. It also returns the number of
// edits that it left out as being outside the project.
func SaveTranscript(p *project.Project, path string, req SaveRequest) (_ *format.Row, outside int, err error) {
	header := req.header()
	if err := header.Check(); err != nil {
		return nil, 0, err
	}
	given, err := givenFiles(p, req.Files)
	if err != nil {
		return nil, 0, err
	}
	if err := p.CheckEnabled(); err != nil {
		return nil, 0, err
	}
	if capture.IsOff(p, "", p.Abs(path)) {
		return nil, 0, errOff
	}
	older := &spill{p: p}
	feed, err := readTranscript(p, path, older)
	if err = cmp.Or(err, older.err); err != nil {
		return nil, 0, err
	}
	if capture.IsOff(p, feed.ID, "") {
		return nil, 0, errOff
	}
	var row format.Row
	err = txn.Detached(p, session.New(p.Home.Line), func(t *txn.Tx) error {
		x := t.State.Touch(cmp.Or(feed.ID, "transcript"), feed.Host, feed.Branch, 0)
		t.Record(capture.Event(p, x.ID, &feed.Reading)) // in memory, which cannot fail
		if entries := t.Trails.Whole(*x); len(entries) > 0 {
			x.NoteStart(entries[0].At)
		} else if len(t.State.Tasks) == 0 {
			return fmt.Errorf("read %s: it holds no prompt, reply, task or edit", path)
		}
		for _, f := range slices.Backward(given) {
			t.State.AddFile(f)
		}
		p.Fingerprint(t.State.Files)
		t.State.NoteGit(p.Head(p.Options.GitLimit))
		x.NoteTokens(req.Tokens)
		row, err = older.save(t, t.Snapshot(completeHeader(p, header, x)))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return &row, feed.Outside, nil
}

func readTranscript(p *project.Project, path string, older *spill) (*host.Feed, error) {
	f, err := os.Open(p.Abs(path))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	setting := capture.Setting(p)
	setting.Moved, setting.Spill = true, older.take
	feed, err := host.Read(hosts.All(), f, f.Name(), setting)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return feed, nil
}

// A spill stores the older parts of a trail while its transcript is still being read.
type spill struct {
	p     *project.Project
	last  format.Hash
	goal  string
	began format.Time
	err   error
}

func (s *spill) take(id string, items []trail.Item) {
	const most = format.MaxBlob / 8
	entries := trail.Flatten([]trail.Record{{Read: items}})
	if i := slices.IndexFunc(entries, func(e format.Entry) bool { return e.Kind == format.PromptEntry }); i >= 0 {
		s.goal = cmp.Or(s.goal, session.Capture(entries[i].Text))
	}
	s.began, s.err = cmp.Or(s.began, items[0].At), cmp.Or(s.err, s.p.Home.Create())
	for len(entries) > 0 && s.err == nil {
		n := 0
		for size := 0; n < len(entries) && size < most; n++ {
			size += trail.Size(entries[n])
		}
		part := format.Part{SessionID: id, Before: s.last, Entries: entries[:n]}
		s.last, s.err = s.p.Folder().PutPart(part, s.p.Options.Options)
		entries = entries[n:]
	}
}

// save stores the snapshot, whose trail goes on from the parts that have been stored.
func (s *spill) save(t *txn.Tx, snap *format.Snapshot) (format.Row, error) {
	if len(snap.Summary.Sessions) > 0 && !s.last.IsZero() {
		record := &snap.Summary.Sessions[0]
		record.TrailBefore, record.Goal, record.StartedAt = s.last, cmp.Or(s.goal, record.Goal), s.began
	}
	if err := s.p.Home.Create(); err != nil {
		return format.Row{}, err
	}
	st, err := t.Store()
	if err != nil {
		return format.Row{}, err
	}
	return st.Save(snap)
}
