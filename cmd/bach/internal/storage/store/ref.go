package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bach/format"
	"bach/index"
)

// ErrEmpty reports that there is no snapshot to be the latest.
var ErrEmpty = errors.New("there are no snapshots yet; bach snapshot create saves one")

// minPrefix is the length from which digits are a hash prefix, not an ID.
const minPrefix = 8

// A refMeaning is one thing that a REF may mean.
type refMeaning struct {
	id     format.ID
	name   string
	prefix string
	former bool // the prefix is that of a hash from before a redaction
}

func refMeanings(ref string) []refMeaning {
	if name, forced := strings.CutPrefix(ref, "name:"); forced {
		return []refMeaning{{name: name}}
	}
	all := []refMeaning{{name: ref}}
	if id, err := strconv.ParseUint(ref, 10, 31); err == nil {
		if len(ref) < minPrefix {
			return []refMeaning{{id: format.ID(id)}}
		}
		if ref[0] != '0' {
			all = append(all, refMeaning{id: format.ID(id)})
		}
	}
	if lower := strings.ToLower(ref); len(ref) >= minPrefix && strings.Trim(lower, "0123456789abcdef") == "" {
		all = append(all, refMeaning{prefix: lower}, refMeaning{prefix: lower, former: true})
	}
	return all
}

func (r refMeaning) query() index.Query {
	switch {
	case r.name != "":
		return index.WithName(r.name)
	case r.former:
		return index.WithFormerHash(r.prefix)
	case r.prefix != "":
		return index.WithHash(r.prefix)
	}
	return index.WithID(r.id)
}

func (r refMeaning) matches(row format.Row) bool {
	switch {
	case r.name != "":
		return row.Name == r.name
	case r.former:
		return strings.HasPrefix(row.Identity().String(), r.prefix)
	case r.prefix != "":
		return strings.HasPrefix(row.Hash.String(), r.prefix)
	}
	return row.ID == r.id
}

// maxListed is how many rows an error names; one more is read to know of others.
const maxListed = 10

// candidates returns the newest rows that ref may mean, and whether they all
// just have ref as their name.
func (s *Store) candidates(ref string) (rows []format.Row, namesakes bool, err error) {
	namesakes = true
	for _, r := range refMeanings(ref) {
		q := r.query()
		if q.Limit == 0 {
			q.Limit = maxListed + 1
		}
		found, err := s.Find(q)
		if err != nil {
			return nil, false, err
		}
		for _, row := range found {
			if !slices.ContainsFunc(rows, func(other format.Row) bool { return other.Hash == row.Hash }) {
				rows, namesakes = append(rows, row), namesakes && r.name != ""
			}
		}
	}
	if len(rows) == 0 {
		return nil, false, s.noMatchError(ref)
	}
	return rows, namesakes, nil
}

func (s *Store) noMatchError(ref string) error {
	if r := refMeanings(ref)[0]; r.name != "" {
		return fmt.Errorf("no snapshot matches %q; see bach snapshot list, or bach snapshot trash for deleted ones",
			ref)
	}
	if named, _ := s.first(index.WithName(ref)); named != nil { // it only improves the message
		return fmt.Errorf("no snapshot has the ID %s; for the one with that name, say name:%s", ref, ref)
	}
	return fmt.Errorf("no snapshot has the ID %s; see bach snapshot list, or bach snapshot trash for deleted ones", ref)
}

func ambiguous(ref string, rows []format.Row) error {
	return fmt.Errorf("%q is ambiguous: it matches snapshots %s; give an ID", ref, idList(rows))
}

func idList(rows []format.Row) string {
	var ids []string
	for _, row := range rows[:min(len(rows), maxListed)] {
		ids = append(ids, fmt.Sprint(row.ID))
	}
	if len(rows) > maxListed {
		ids = append(ids, "and more")
	}
	return strings.Join(ids, ", ")
}

// Unique returns the one row that ref means. Equal names are an error.
func (s *Store) Unique(ref string, line format.Line) (format.Row, error) {
	if s.meansLatest(ref) {
		entry, err := s.Get("", line)
		return entry.Row, err
	}
	rows, _, err := s.candidates(ref)
	if err != nil {
		return format.Row{}, err
	}
	if len(rows) > 1 {
		return format.Row{}, ambiguous(ref, rows)
	}
	return rows[0], nil
}

// meansLatest reports whether ref is "latest", and no snapshot has that name.
func (s *Store) meansLatest(ref string) bool {
	if ref != "latest" {
		return false
	}
	named, _ := s.first(index.WithName(ref)) // the caller's next read of the index reports a failure
	return named == nil
}

// Get reads the snapshot that ref means: the newest of equal names, and the
// latest of line if ref is empty. It never substitutes another for one that was named.
func (s *Store) Get(ref string, line format.Line) (Fetched, error) {
	if ref == "" || s.meansLatest(ref) {
		latest, err := s.Latest(index.InLine(line))
		if errors.Is(err, ErrEmpty) {
			latest, err = s.Latest(index.Query{})
		}
		if latest.Skipped != nil {
			s.opts.Warnf("%v", latest.Skipped)
		}
		return latest.Fetched, err
	}
	rows, namesakes, err := s.candidates(ref)
	switch {
	case err != nil:
		return Fetched{}, err
	case len(rows) > 1 && !namesakes:
		return Fetched{}, ambiguous(ref, rows)
	case len(rows) > 1:
		s.opts.Noticef("snapshots %s are all named %q; taking the newest, %d", idList(rows), rows[0].Name, rows[0].ID)
	}
	return s.Read(rows[0])
}
