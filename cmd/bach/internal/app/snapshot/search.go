package snapshot

import (
	"bytes"
	"cmp"
	"maps"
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
	Root     string        `json:"root"`
	Snapshot *format.ID    `json:"snapshot"` // the newest that has it; null if this machine has it outside snapshots
	Session  string        `json:"session_id"`
	Kind     string        `json:"kind"` // task, note, snapshot, or a kind of trail entry
	Excerpt  string        `json:"excerpt"`
	At       *format.Time  `json:"at"`              // null if it is not known
	Handed   bool          `json:"handed,omitzero"` // it came in a hand-off
	Step     int           `json:"step,omitzero"`   // in its session's trail, if that is here
	About    *SessionAbout `json:"-"`
}

// A SessionAbout names the session of a match.
type SessionAbout struct{ Host, Branch, Request string }

// A SearchQuery says what to find. Without text, that is the prompts and commits of its time.
type SearchQuery struct {
	Text         string
	Since, Until format.Time // either may be 0
	All          bool        // in each project on this machine in turn
	Output       bool        // in the tools' output too, as far as transcripts are here
}

// A passage is a text that can be searched.
type passage struct {
	kind, session, text string
	fromUser            bool // the user wrote it, or could have
	at                  format.Time
	handed              bool
	step                int
	commit              string
}

func passages(
	tasks []format.Task, notes []format.Note, sessions []session.Session, trails session.TrailFunc,
) (all []passage) {
	for _, t := range tasks {
		text := strings.TrimSpace(t.Title + "\n" + t.Description + "\n" + t.BlockReason)
		all = append(all, passage{kind: "task", session: t.SessionID, text: text, fromUser: true, at: t.UpdatedAt,
			handed: t.Handed})
	}
	for _, n := range notes {
		all = append(all, passage{kind: "note", text: n.Content, fromUser: true, at: n.CreatedAt, handed: n.Handed})
	}
	for _, x := range sessions {
		for _, e := range slices.Backward(trails(x)) {
			p := passage{
				kind: string(e.Kind), session: x.ID, fromUser: trail.FromUser(e), at: cmp.Or(e.At, x.UpdatedAt),
				handed: e.Handed || x.Handed, step: e.Step, commit: e.Commit,
			}
			if e.Kind == format.CommitEntry {
				e.Text = e.Commit + " " + e.Text
			} else if e.Kind == format.CallEntry || e.Kind == format.AnswerEntry {
				e.Text, e.About = strings.TrimSpace(e.About+" "+e.Text), ""
			}
			for _, text := range []string{e.Text, e.About, e.Path, e.Output} {
				if p.text = text; text != "" {
					all = append(all, p)
				}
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
	if q.hash != "" { // a trail has its start
		plain = [][]byte{[]byte(q.hash[:min(len(q.hash), 7)])}
	}
	mayHold := func(data []byte) bool {
		data = bytes.ToLower(data)
		return !slices.ContainsFunc(plain, func(word []byte) bool { return !bytes.Contains(data, word) })
	}
	errs, folder := make([]error, len(rows)), p.Folder()
	parts := &partSearch{folder: folder, query: q, hits: map[format.Hash][]passage{}}
	p.Options.Each("Searching", len(rows), func(i int) error {
		row := rows[i]
		all := []passage{
			{kind: "snapshot", session: row.SessionID, text: row.Name, fromUser: true, at: row.CreatedAt},
			{kind: "snapshot", session: row.SessionID, text: row.Notes, fromUser: true, at: row.CreatedAt},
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

// grep keeps the rows that have text in their names, notes, tasks, memory or prompts.
func grep(p *project.Project, rows []format.Row, text string) (kept []format.Row) {
	has := make([]bool, len(rows))
	searchRows(p, rows, query{words: []string{phrase.Fold(text)}}, func(i int, hits []passage) {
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
// snapshots, the newest first.
func Search(p *project.Project, wanted SearchQuery) (matches []Match, err error) {
	if !wanted.All {
		return searchIn(p, newQuery(p, wanted))
	}
	searched := map[string]bool{}
	for _, q := range p.Registered() {
		if searched[q.Home.Path] {
			continue
		}
		searched[q.Home.Path] = true
		txn.ApplyArrivedRules(q)
		found, err := searchIn(q, newQuery(q, wanted))
		matches = append(matches, found...)
		if err != nil {
			p.Options.Warnf("skipping %s: %v", q.Root, err)
		}
	}
	return matches, nil
}

func searchIn(p *project.Project, q query) (matches []Match, err error) {
	about := map[string]*SessionAbout{}
	describe := func(root string, id *format.ID, hits []passage) (all []Match) {
		for _, hit := range hits {
			around := strings.Join(q.words, " ")
			if len(q.words) > 0 && phrase.Find(phrase.Fold(hit.text), around) < 0 {
				around = q.words[0]
			}
			m := Match{
				Root: root, Snapshot: id, Session: hit.session, Kind: hit.kind, Handed: hit.handed, Step: hit.step,
				About:   about[hit.session],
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
		inSession := func(root string, x session.Session, steps []*trail.Item) {
			entries := trail.NumberedEntries(steps)
			hits := q.filter(passages(nil, nil, []session.Session{x}, func(session.Session) []format.Entry { return entries }))
			if q.output {
				hits = append(hits, q.inOutput(p, x, steps)...)
			}
			if len(hits) > 0 {
				x.Summarise(entries)
				about[x.ID] = &SessionAbout{x.Host, x.Branch, session.About(x.Goal)}
				matches = append(matches, describe(root, nil, hits)...)
			}
		}
		for _, line := range t.Lines() {
			root := cmp.Or(line.Project.Root, p.Root)
			matches = append(matches, describe(root, nil,
				q.filter(passages(line.State.Tasks, line.State.Memory, nil, nil)))...)
			for _, x := range line.State.Sessions {
				inSession(root, x, t.Trails.Steps(x))
			}
		}
		for _, x := range t.PastSessions() {
			inSession(p.Root, x, t.Trails.Steps(x))
		}
		for x, steps := range t.Untaken(q.since) {
			inSession(p.Root, x, steps)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if ids := slices.Sorted(maps.Keys(q.unsearched)); len(ids) > 0 {
		p.Options.Warnf("the output of %s was not searched (%s: %v)",
			phrase.Count(len(ids), "session"), phrase.ShortSession(ids[0]), q.unsearched[ids[0]])
	}
	rows, err := project.Query(p, func(st *store.Store) ([]format.Row, error) { return st.Find(index.Query{}) })
	byRow := make([][]Match, len(rows))
	searchRows(p, rows, q, func(i int, hits []passage) { byRow[i] = describe(p.Root, &rows[i].ID, hits) })
	seen := map[Match]bool{}
	return slices.DeleteFunc(append(matches, slices.Concat(byRow...)...), func(m Match) bool {
		m.Root, m.Snapshot, m.At, m.Handed, m.Step, m.About = "", nil, nil, false, 0, nil
		if m.Kind == "task" || m.Kind == "snapshot" {
			m.Session = ""
		}
		again := seen[m]
		seen[m] = true
		return again
	}), err
}
