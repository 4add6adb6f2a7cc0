package store

import (
	"bytes"
	"errors"
	"math"
	"os"
	"testing"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/index"
)

func saved(t *testing.T, times ...format.Time) *machine {
	m := &machine{home: t.TempDir()}
	m.with(func(s *Store) {
		for _, at := range times {
			must(s.Save(&format.Snapshot{Header: format.Header{Type: format.Manual, CreatedAt: at}}))
		}
	})
	return m
}

func TestLatestIgnoresAClockThatSteppedBack(t *testing.T) {
	m := saved(t, 2000, 1000)
	os.Remove(m.home + "/snapshots/index.json")
	m.with(func(s *Store) {
		if latest := must(s.Latest(index.Query{})).Row; latest.ID != 2 || latest.Order != 2001 {
			t.Errorf("latest = %+v", latest)
		}
	})
}

func TestOpenAfterASaveReadsNoObject(t *testing.T) {
	s := must(Open(saved(t, 1, 2, 3).folder(), Options{Disk: unflushed().Disk, Progress: func(doing string, _, _ int) { t.Error(doing) }}))
	defer s.Close()
	if s.Count() != 3 {
		t.Errorf("Count = %d", s.Count())
	}
}

func TestIndexThatRotsUnnoticedIsMendedWhenRead(t *testing.T) {
	saved(t, 1, 2).with(func(s *Store) {
		os.WriteFile(s.indexFile().Path, bytes.ReplaceAll(must(os.ReadFile(s.indexFile().Path)), []byte(`"id"`), make([]byte, 4)), 0o600)
		if rows := must(s.Find(index.Query{})); len(rows) != 2 {
			t.Errorf("rows = %v", rows)
		}
	})
}

func TestMendingStopsAtTheDeadline(t *testing.T) {
	m := saved(t, 1)
	os.Remove(m.home + "/snapshots/index.json")
	if _, err := Open(m.folder(), Options{Disk: unflushed().Disk, Deadline: time.Unix(1, 0)}); !errors.Is(err, ErrNoTime) {
		t.Errorf("Open = %v", err)
	}
}

func TestSavingGoesOnAfterTheHighestOrder(t *testing.T) {
	for _, order := range []int64{format.MaxOrder(), 1 << 53, 1 << 62, math.MaxInt64} {
		m := saved(t, 1)
		must(0, m.folder().Add(&format.Snapshot{Header: format.Header{Type: format.Manual, CreatedAt: 2, Order: order}}, unflushed()))
		var row format.Row
		m.with(func(s *Store) {
			row = must(s.Save(&format.Snapshot{Header: format.Header{Type: format.Manual, CreatedAt: 3}}))
		})
		must(0, os.Remove(m.folder().indexFile().Path)) // as on another machine
		time.Sleep(time.Millisecond)
		m.with(func(s *Store) {
			if rows := must(s.Find(index.Query{})); len(rows) != 3 || rows[0].Hash != row.Hash {
				t.Errorf("after order %d the rows are %v", order, rows)
			}
		})
	}
}

func TestARuleThatWouldTakeTooLongIsPassedOver(t *testing.T) {
	var slow redact.Rule
	for length := range 1000 {
		slow.Forms = append(slow.Forms, redact.Form{Length: 10 + length})
	}
	f, data := saved(t, 1).folder(), must(format.Marshal(slow))
	must(0, f.dir.File(disk.Rule, format.Sum(data).String()).Write(data))
	must(0, f.AddRule(must(redact.ForText("a real secret"))))
	if rules, _ := f.Rules(); len(rules) != 1 || !rules.Match("a real secret") {
		t.Errorf("%d rules stand", len(rules))
	}
}

func TestASafetySnapshotOfAnEarlierReleaseKeepsItsEditsHere(t *testing.T) {
	opts := unflushed()
	local, other := At(opts.Disk, saved(t, 1).home), Bare(opts.Disk, t.TempDir())
	changes := &format.Changes{Files: []format.Change{{Path: "private", Patch: "never sent"}}}
	must(0, local.Add(&format.Snapshot{Header: format.Header{Type: format.Auto, Trigger: format.OnLoad}, Summary: format.Summary{Changes: changes}}, opts))
	if tally := must(Sync(local, other, opts, SyncMode{})); tally.Sent != 1 || len(listBlobs(other)) > 0 {
		t.Errorf("%+v, and the blobs %v", tally, listBlobs(other))
	}
}

func TestADamagedFormNeverWins(t *testing.T) {
	m := saved(t, 1000, 2000)
	m.with(func(s *Store) {
		rows := must(s.Find(index.Query{}))
		damaged, intact := rows[0].Hash, rows[1].Hash
		if damaged.Compare(intact) > 0 { // between equals the lower hash wins
			damaged, intact = intact, damaged
		}
		os.Remove(s.objects.File(damaged))
		os.WriteFile(s.objects.File(damaged), []byte("rot"), 0o600)
		if s.isBetterForm(damaged, intact) || !s.isBetterForm(intact, damaged) {
			t.Error("the damaged form would be kept, and the intact one removed")
		}
	})
}
