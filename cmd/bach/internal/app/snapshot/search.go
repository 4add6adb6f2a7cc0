package snapshot

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// A Match is a text that a search has found.
type Match struct {
	Root     string       `json:"root"`
	Snapshot *format.ID   `json:"snapshot"` // the newest that has it; null if this machine has it outside snapshots
	Session  string       `json:"session_id"`
	Kind     string       `json:"kind"` // task, note, snapshot, or a kind of trail entry
	Excerpt  string       `json:"excerpt"`
	At       *format.Time `json:"at"`              // null if it is not known
	Handed   bool         `json:"handed,omitzero"` // it came in a hand-off
}

// A passage is a text that can be searched.
type passage struct {
	kind, session, text string
	fromUser            bool // the user wrote it, or could have
	at                  format.Time
	handed              bool
}

func passages(
	tasks []format.Task, notes []format.Note, sessions []session.Session, trails session.TrailFunc,
) (all []passage) {
	for _, t := range tasks {
		text := strings.TrimSpace(t.Title + "\n" + t.Description + "\n" + t.BlockReason)
		all = append(all, passage{"task", t.SessionID, text, true, t.UpdatedAt, t.Handed})
	}
	for _, n := range notes {
		all = append(all, passage{"note", "", n.Content, true, n.CreatedAt, n.Handed})
	}
	for _, x := range sessions {
		for _, e := range slices.Backward(trails(x)) {
			at, handed := cmp.Or(e.At, x.UpdatedAt), e.Handed || x.Handed
			for _, text := range []string{e.Text, e.About, e.Path, e.Output} {
				all = append(all, passage{string(e.Kind), x.ID, text, trail.FromUser(e), at, handed})
			}
		}
	}
	return all
}

// searchRows calls found, from several goroutines, with the passages of each row
// that q finds. It reads objects, so it runs with the index unlocked.
func searchRows(p *project.Project, rows []format.Row, q query, found func(i int, hits []passage)) {
	// The raw JSON is searched first, to skip decoding. That works only for characters that JSON never
	// escapes.
	mayBeEscaped := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }
	plain := bytes.FieldsFunc([]byte(strings.Join(q.words, " ")), mayBeEscaped)
	mayHold := func(data []byte) bool {
		data = bytes.ToLower(data)
		return !slices.ContainsFunc(plain, func(word []byte) bool { return !bytes.Contains(data, word) })
	}
	errs, folder := make([]error, len(rows)), p.Folder()
	parts := &partSearch{folder: folder, query: q, hits: map[format.Hash][]passage{}}
	p.Options.Each("Searching", len(rows), func(i int) error {
		row := rows[i]
		all := []passage{
			{"snapshot", row.SessionID, row.Name, true, row.CreatedAt, false},
			{"snapshot", row.SessionID, row.Notes, true, row.CreatedAt, false},
		}
		data, err := folder.Bytes(row.Hash)
		var older []passage
		for _, before := range gjson.GetBytes(data, "snapshot_data.sessions.#.trail_before").Array() {
			h, _ := format.ParseHash(before.Str) // a bad hash is zero, which has no hits
			older = append(older, parts.upTo(h)...)
		}
		errs[i] = err
		if err == nil && mayHold(data) {
			var snap *format.Snapshot
			snap, errs[i] = format.Decode(data)
			if errs[i] == nil {
				var sessions []session.Session
				for _, x := range snap.Summary.Sessions {
					x.TrailBefore = format.Hash{}
					sessions = append(sessions, session.Session{Session: x})
				}
				tasks := slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks)
				all = append(all, passages(tasks, snap.Memory, sessions, session.TrailInRecord)...)
			}
		}
		found(i, append(q.filter(all), older...))
		return nil
	})
	unread := 0
	for _, err := range errs {
		if err != nil {
			unread++
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		p.Options.Warnf("%d could not be searched: snapshot %d: %v", unread, rows[i].ID, errs[i])
	}
}

// A partSearch reads each part of a trail once, however many snapshots have it.
type partSearch struct {
	folder store.Folder
	query
	mu   sync.Mutex
	hits map[format.Hash][]passage // in a part and those before it, newest first
}

func (s *partSearch) upTo(h format.Hash) []passage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read(h)
}

func (s *partSearch) read(h format.Hash) []passage {
	hits, known := s.hits[h]
	if known || h.IsZero() {
		return hits
	}
	part, _, _ := s.folder.Part(h) // a part that has not arrived has no hits
	x := session.Session{Session: format.Session{ID: part.SessionID, Trail: part.Entries}}
	hits = s.read(part.Before)
	if own := s.filter(passages(nil, nil, []session.Session{x}, session.TrailInRecord)); len(own) > 0 {
		hits = append(own, hits...)
	}
	s.hits[h] = hits
	return hits
}

// A query finds the passages that have all of its words, in lower case, and are no older than since.
type query struct {
	words []string
	since format.Time
}

// fold normalises case and Unicode form.
func fold(text string) string { return norm.NFC.String(strings.ToLower(text)) }

func (q query) filter(all []passage) []passage {
	return slices.DeleteFunc(all, func(p passage) bool {
		text := fold(p.text)
		return p.at < q.since || slices.ContainsFunc(q.words, func(word string) bool {
			return phrase.Find(text, word) < 0
		})
	})
}

// grep keeps the rows that have text in their names, notes, tasks, memory or prompts.
func grep(p *project.Project, rows []format.Row, text string) (kept []format.Row) {
	has := make([]bool, len(rows))
	searchRows(p, rows, query{words: []string{fold(text)}}, func(i int, hits []passage) {
		has[i] = slices.ContainsFunc(hits, func(p passage) bool { return p.fromUser })
	})
	for i, row := range rows {
		if has[i] {
			kept = append(kept, row)
		}
	}
	return kept
}

// Search returns each passage that has all the words once: those of the live state, and then those of
// snapshots, the newest first. With all it does so for each project on this machine in turn.
func Search(p *project.Project, text string, since format.Time, all bool) (matches []Match, err error) {
	wanted := query{strings.Fields(fold(text)), since}
	if !all {
		return searchIn(p, wanted)
	}
	searched := map[string]bool{}
	for _, q := range p.Registered() {
		if searched[q.Home.Path] {
			continue
		}
		searched[q.Home.Path] = true
		txn.ApplyArrivedRules(q)
		found, err := searchIn(q, wanted)
		matches = append(matches, found...)
		if err != nil {
			p.Options.Warnf("skipping %s: %v", q.Root, err)
		}
	}
	return matches, nil
}

func searchIn(p *project.Project, q query) (matches []Match, err error) {
	describe := func(root string, id *format.ID, hits []passage) (all []Match) {
		for _, hit := range hits {
			around := strings.Join(q.words, " ")
			if phrase.Find(fold(hit.text), around) < 0 {
				around = q.words[0]
			}
			m := Match{
				Root: root, Snapshot: id, Session: hit.session, Kind: hit.kind, Handed: hit.handed,
				Excerpt: phrase.Excerpt(norm.NFC.String(hit.text), around),
			}
			if hit.at != 0 {
				m.At = &hit.at
			}
			all = append(all, m)
		}
		return all
	}
	err = txn.View(p, txn.Options{}, func(t *txn.Tx) error {
		WarnOfOthers(t)
		for _, line := range t.Lines() {
			s := line.State
			hits := q.filter(passages(s.Tasks, s.Memory, s.Sessions, t.Trails.Whole))
			matches = append(matches, describe(cmp.Or(line.Project.Root, p.Root), nil, hits)...)
		}
		for _, x := range t.PastSessions() {
			hits := q.filter(passages(nil, nil, []session.Session{x}, t.Trails.Whole))
			matches = append(matches, describe(p.Root, nil, hits)...)
		}
		for x := range t.Untaken(q.since) {
			hits := q.filter(passages(nil, nil, []session.Session{x}, session.TrailInRecord))
			matches = append(matches, describe(p.Root, nil, hits)...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows, err := project.Query(p, func(st *store.Store) ([]format.Row, error) { return st.Find(index.Query{}) })
	byRow := make([][]Match, len(rows))
	searchRows(p, rows, q, func(i int, hits []passage) { byRow[i] = describe(p.Root, &rows[i].ID, hits) })
	seen := map[Match]bool{}
	return slices.DeleteFunc(append(matches, slices.Concat(byRow...)...), func(m Match) bool {
		m.Root, m.Snapshot, m.At, m.Handed = "", nil, nil, false
		if m.Kind == "task" || m.Kind == "snapshot" {
			m.Session = ""
		}
		again := seen[m]
		seen[m] = true
		return again
	}), err
}
