package store

import (
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// An Arrival is a snapshot that came from another folder and has not been picked up.
type Arrival struct {
	format.Row
	// Followed means that a later snapshot of its line descends from it, so it is not a head.
	Followed bool `json:"followed,omitzero"`
}

// The list keeps the newest arrivals, and older ones if they are heads.
const (
	maxArrivals = 100
	maxHeads    = 1000
)

// Arrivals returns the arrivals, newest first. Safety snapshots are not among them.
func (s *Store) Arrivals() []Arrival {
	all := slices.DeleteFunc(s.readArrivals(), func(a Arrival) bool { return !s.Has(a.Hash) || s.Deleted(a.Hash) })
	slices.Reverse(all)
	return all
}

// ForgetArrivals marks those that match as dealt with.
func (s *Store) ForgetArrivals(match func(Arrival) bool) error {
	all := s.readArrivals()
	if !slices.ContainsFunc(all, match) {
		return nil
	}
	// An empty list rather than no file, as an unlink may not survive a power cut.
	return s.writeArrivals(slices.DeleteFunc(all, match))
}

func (s *Store) readArrivals() (all []Arrival) {
	if json.Unmarshal(s.home.File(disk.Arrivals).Content(), &all) != nil {
		return nil
	}
	return all
}

func (s *Store) writeArrivals(all []Arrival) error {
	data, err := format.Marshal(all)
	if err != nil {
		return err
	}
	return s.home.File(disk.Arrivals).Write(data)
}

// noteArrivals adds what a survey found, and works out afresh which are heads.
func (s *Store) noteArrivals(sv *survey) error {
	old := s.readArrivals()
	if len(old)+len(sv.arrived) == 0 {
		return nil
	}
	waiting := make(map[format.Hash]bool, len(old)+len(sv.arrived))
	for _, a := range old {
		waiting[a.Identity()] = true
	}
	for _, h := range sv.arrived {
		waiting[h] = true
	}
	type link struct {
		line   format.Line
		parent format.Hash
	}
	var all []Arrival
	followed, imported := map[link]bool{}, false
	for _, row := range slices.Backward(sv.rows) {
		if len(waiting) == 0 {
			break
		}
		a, listed := Arrival{row, followed[link{row.OfLine(), row.Identity()}]}, waiting[row.Identity()]
		delete(waiting, row.Identity())
		if row.Trigger == format.OnLoad {
			continue
		}
		if row.Trigger == format.OnImport && row.Parent.IsZero() { // imports have no parents, so time orders them
			a.Followed, imported = a.Followed || imported, true
		}
		if listed && (len(all) < maxArrivals || !a.Followed && len(all) < maxHeads) {
			all = append(all, a)
		}
		s.walkParents(sv, row, func(h format.Hash) { followed[link{row.OfLine(), h}] = true })
	}
	slices.Reverse(all)
	if slices.EqualFunc(all, old, func(a, b Arrival) bool {
		return a.Hash == b.Hash && a.Followed == b.Followed && a.Line == b.Line
	}) {
		return nil
	}
	return s.writeArrivals(all)
}

// HasArrivals reports, without opening the index, whether any are known.
func (f Folder) HasArrivals() bool { return f.home.File(disk.Arrivals).Size() > int64(len("[]\n")) }
