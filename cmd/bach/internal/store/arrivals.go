package store

import (
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/format"
)

// maxArrivals bounds the list; only the newest ones decide anything.
const maxArrivals = 100

// Arrivals returns the newest snapshots that came from another folder since
// ForgetArrivals, newest first. Safety snapshots are not among them.
func (s *Store) Arrivals() []format.Row {
	rows := slices.DeleteFunc(s.readArrivals(), func(row format.Row) bool {
		return !s.Has(row.Hash) || s.Deleted(row.Hash)
	})
	slices.Reverse(rows)
	return rows
}

// ForgetArrivals marks all arrivals as dealt with.
func (s *Store) ForgetArrivals() error {
	if len(s.readArrivals()) == 0 {
		return nil
	}
	// An empty list rather than no file, as an unlink may not survive a power cut.
	return s.opts.Disk.WriteFile(s.arrivalsPath(), []byte("[]\n"))
}

func (s *Store) readArrivals() (rows []format.Row) {
	if data, err := os.ReadFile(s.arrivalsPath()); err != nil || json.Unmarshal(data, &rows) != nil {
		return nil
	}
	return rows
}

func (s *Store) addArrivals(arrived []format.Row) error {
	rows := slices.DeleteFunc(slices.Clone(arrived), func(row format.Row) bool { return row.Trigger == format.OnLoad })
	if len(rows) == 0 {
		return nil
	}
	rows = append(rows, s.readArrivals()...)
	slices.SortStableFunc(rows, format.CompareRows)
	rows = slices.CompactFunc(rows, func(a, b format.Row) bool { return a.Hash == b.Hash })
	data, err := format.Marshal(rows[max(0, len(rows)-maxArrivals):])
	if err != nil {
		return err
	}
	return s.opts.Disk.WriteFile(s.arrivalsPath(), data)
}
