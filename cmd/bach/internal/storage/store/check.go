package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/index"
	"bach/objects"
)

// A Problem is a kind of finding.
type Problem string

// What a check can find. Only Newer is not damage.
const (
	Damaged    Problem = "damaged"
	Missing    Problem = "missing"
	Unreadable Problem = "unreadable"
	Newer      Problem = "newer"
)

// A Finding is one thing that is wrong with a file.
type Finding struct {
	Problem  Problem     `json:"problem"`
	Path     string      `json:"path"`
	ID       format.ID   `json:"id,omitzero"`
	Hash     format.Hash `json:"context_hash,omitzero"`
	Detail   string      `json:"detail"`
	Repaired bool        `json:"repaired"`

	blob format.Hash // set if the file is a blob; ID and Hash then name the newest snapshot that needs it
}

// Classify returns the finding for an error in reading the file at path.
func Classify(path string, err error) Finding {
	f := Finding{Problem: Unreadable, Path: path, Detail: err.Error()}
	switch {
	case errors.Is(err, format.ErrNewer):
		f.Problem = Newer
	case errors.Is(err, objects.ErrDamaged):
		f.Problem = Damaged
	case errors.Is(err, objects.ErrMissing):
		f.Problem, f.Detail = Missing, "missing: it has not arrived yet, or was taken away"
	}
	return f
}

// Check reads and verifies every object, and compares the index with them. It returns
// the findings and the number of snapshots that it looked at.
func (s *Store) Check() ([]Finding, int, error) {
	rows, err := s.Find(index.Query{})
	if err != nil {
		return nil, 0, err
	}
	for _, file := range s.stamp.Unreadable {
		if !slices.ContainsFunc(rows, func(row format.Row) bool { return row.Hash == file.Hash }) {
			rows = append(rows, format.Row{Hash: file.Hash})
		}
	}
	errs := make([]error, len(rows))
	differs := make([]bool, len(rows))
	n, lacks := needsOf(s.Folder), make([][]format.Hash, len(rows))
	err = s.opts.read("Checking", len(rows), func(i int) error {
		snap, data, err := read(s.objects, rows[i].Hash)
		errs[i] = err
		if err == nil {
			differs[i], lacks[i] = !sameHeader(snap.Header, rows[i].Header), n.add(data)
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	if slices.Contains(differs, true) || len(rows) < s.Count() {
		s.stamp = stamp{}
		if err := s.mend(); err != nil {
			return nil, 0, err
		}
	}
	var findings []Finding
	for i, row := range rows {
		if errs[i] != nil {
			f := Classify(s.objects.File(row.Hash), errs[i])
			f.ID, f.Hash = row.ID, row.Hash
			findings = append(findings, f)
		}
	}
	return append(findings, s.checkBlobs(rows, lacks, n)...), len(rows), nil
}

// sameHeader compares an object's header with its row, except for the ID, which is local.
func sameHeader(a, b format.Header) bool {
	tokens := a.Tokens == b.Tokens || a.Tokens != nil && b.Tokens != nil && *a.Tokens == *b.Tokens
	a.ID, a.Tokens = b.ID, b.Tokens
	return tokens && a == b
}

// Repair sets damaged objects aside and drops their rows and those of missing
// ones. It writes no marker: a good copy that arrives later gets its ID back.
// A blob is restored from the backup, or rebuilt from the logged sessions that trails returns.
func (s *Store) Repair(findings []Finding, live func() format.Summary) error {
	if err := s.writable(); err != nil {
		return err
	}
	if err := s.restoreBlobs(findings, live); err != nil {
		return err
	}
	batch := s.opts.Disk.Batch()
	gone := map[format.Hash]bool{}
	for i := range findings {
		f := &findings[i]
		if !f.blob.IsZero() && s.blobIntact(f.blob) {
			f.Repaired, f.Detail = true, f.Detail+"; restored"
			continue
		}
		if f.Problem == Damaged {
			aside := DamagedFile(s.home, f.Path, time.Now()).Path
			if err := batch.Move(f.Path, aside); err != nil {
				return fmt.Errorf("set aside: %w", err)
			}
			f.Detail += "; set aside as " + aside
		}
		if f.blob.IsZero() {
			f.Repaired = f.Problem == Damaged || f.Problem == Missing
			gone[f.Hash] = f.Repaired
		} else {
			f.Repaired = f.Hash.IsZero()
		}
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	s.removeTemporary()
	if err := s.opts.Disk.SweepScratch(); err != nil {
		return err
	}
	rows, err := s.Find(index.Query{Match: func(row format.Row) bool { return !gone[row.Hash] }})
	if err != nil || len(rows) == s.Count() && len(findings) == 0 {
		return err
	}
	slices.Reverse(rows)
	next, err := s.index.NextID()
	if err != nil {
		return err
	}
	if _, err := s.index.Replace(rows, next); err != nil {
		return err
	}
	_, err = s.reconcileOwn(nil)
	return err
}

// DamagedFile returns where the damaged file at path is kept.
func DamagedFile(home disk.Dir, path string, now time.Time) disk.File {
	return home.File(disk.Damaged, now.UTC().Format("20060102T150405.000000")+"-"+filepath.Base(path))
}

// removeTemporary removes the temporary files that a crash has left. One that stays does no harm.
func (s *Store) removeTemporary() {
	const age = time.Hour // a younger one may belong to a running sync
	dirs := []disk.Dir{s.home}
	for _, f := range s.withBackup() {
		dirs = append(dirs, f.dir)
	}
	for _, dir := range dirs {
		dir.Walk(func(f disk.File, info fs.FileInfo) error {
			if f.Kind == disk.HalfWritten && time.Since(info.ModTime()) >= age {
				f.Remove()
			}
			return nil
		})
	}
}
