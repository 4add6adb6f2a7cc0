package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/objects"
)

// A masking is the redaction rules in force, with the new hashes of the blobs that they rewrote.
//
// A part of a trail names the one before it, so masking one gives all later ones new
// hashes too. Each such move is recorded, and a snapshot that names the old hash is
// rewritten whenever it arrives. So the old blob can be removed at once.
type masking struct {
	rules  redact.Rules
	moves  redact.Moves
	folder Folder // stores the masked blobs and the record of moves
}

// moves reads the record of moves: a line "OLD NEW" for each, with zeros for a blob that is gone.
func (f Folder) moves() redact.Moves {
	moves := redact.Moves{}
	if f.bare() {
		return moves
	}
	for line := range strings.Lines(string(f.home.File(disk.MovedBlobs).Content())) {
		from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
		old, okOld := format.ParseHash(from)
		now, okNow := format.ParseHash(to)
		if okOld && okNow {
			moves[old] = now
		}
	}
	return moves
}

func (f Folder) maskingBy(rules redact.Rules) *masking {
	if len(rules) == 0 {
		return &masking{folder: f}
	}
	return &masking{rules, f.moves(), f}
}

func (s *Store) masking() *masking { return s.maskingBy(s.rules) }

func (m *masking) snapshot(data []byte) (out []byte, within []string) {
	if len(m.rules) == 0 {
		return data, nil
	}
	return m.rules.Snapshot(data, m.moves)
}

// object applies the rules to an object, and returns where they matched. The result keeps the
// first hash as "was", so every machine makes the same one.
func (m *masking) object(h format.Hash, data []byte) (out []byte, within []string) {
	out, within = m.snapshot(data)
	if start := bytes.IndexByte(out, '{') + 1; len(within) > 0 && !gjson.GetBytes(out, "was").Exists() {
		out = slices.Concat(out[:start], []byte("\n  \"was\": \""+h.String()+"\","), out[start:])
	}
	return out, within
}

// A blobReport is the result of checking one blob against the rules.
type blobReport struct {
	Match      // zero unless a rule matches
	before     format.Hash
	unreadable bool
}

// inspect checks each blob in the first of the folders that has it intact. In a
// damaged copy, whatever can be read is masked in place.
func (m *masking) inspect(
	hashes []format.Hash, in []Folder, opts Options, dryRun bool,
) (map[format.Hash]blobReport, error) {
	all := make([]blobReport, len(hashes))
	err := opts.read("Redacting", len(hashes), func(i int) error {
		for _, f := range in {
			path := f.blobs.File(hashes[i])
			_, data, err := f.blobs.Get(hashes[i])
			if err == nil {
				all[i] = blobReport{}
				if _, within := m.rules.Blob(data); len(within) > 0 {
					all[i].Match = Match{File: path, Within: within}
				}
				if redact.IsPart(data) {
					all[i].before = previousPart(data)
				}
				return nil
			}
			if errors.Is(err, objects.ErrMissing) {
				continue
			}
			all[i].unreadable = true
			if all[i].Match, err = m.damaged(path, err, opts.Disk, dryRun); err != nil {
				return err
			}
		}
		return nil
	})
	seen := make(map[format.Hash]blobReport, len(hashes))
	for i, h := range hashes {
		seen[h] = all[i]
	}
	return seen, err
}

// blobs applies the rules to the suspects, and rewrites the later parts of their trails to
// match. It reports whether any blob has moved, and leaves the old files to dropMoved.
func (m *masking) blobs(
	suspects []format.Hash, in []Folder, opts Options, dryRun bool,
) (seen map[format.Hash]blobReport, moved bool, err error) {
	if seen, err = m.inspect(suspects, in, opts, dryRun); err != nil {
		return nil, false, err
	}
	changes := func(s blobReport) bool { return s.File != "" && !s.unreadable || m.moves.Now(s.before) != s.before }
	for h, s := range seen {
		moved = moved || changes(s) || m.moves.Now(h) != h
	}
	if !moved {
		return seen, false, nil
	}
	unseen := slices.DeleteFunc(listBlobs(in...), func(h format.Hash) bool { _, known := seen[h]; return known })
	rest, err := m.inspect(unseen, in, opts, dryRun)
	if err != nil {
		return nil, false, err
	}
	maps.Copy(seen, rest)

	var fresh []blob
	var record []byte
	get, done := needsOf(strictly(in...)...).get, map[format.Hash]bool{}
	var mask func(h format.Hash)
	mask = func(h format.Hash) {
		s, known := seen[h]
		if !known || done[h] {
			return
		}
		done[h] = true
		mask(s.before)
		if !changes(s) {
			return
		}
		data, err := get(h)
		if err != nil { // it has gone meanwhile
			return
		}
		var now format.Hash
		if out, _ := m.rules.Blob(data); out != nil {
			if before := m.moves.Now(s.before); before != s.before {
				out = setKey(out, "before", before, true)
			}
			now = format.Sum(out)
			fresh = append(fresh, blob{now, out})
		}
		m.moves[h], record = now, fmt.Appendf(record, "%s %s\n", h, now)
	}
	for h := range seen {
		mask(h)
	}
	if dryRun {
		return seen, true, nil
	}
	if _, err := m.folder.putBlobs(fresh, opts); err != nil {
		return nil, false, err
	}
	return seen, true, m.record(record)
}

// dropMoved removes the old forms of blobs.
func (m *masking) dropMoved(in []Folder, opts Options) error {
	old := slices.Collect(maps.Keys(m.moves))
	return opts.write("Redacting", len(old), func(i int) (err error) {
		for _, f := range in {
			if f.HasBlob(old[i]) {
				err = cmp.Or(err, opts.Disk.Remove(f.blobs.File(old[i])))
			}
		}
		return err
	})
}

// listBlobs returns the blobs of all the folders, sorted and without duplicates.
func listBlobs(in ...Folder) (all []format.Hash) {
	for _, f := range in {
		hashes, _ := f.blobs.List() // a failure stops the Disk
		all = append(all, hashes...)
	}
	slices.SortFunc(all, format.Hash.Compare)
	return slices.Compact(all)
}

// withBackup returns the folder, and its backup if it has one.
func (f Folder) withBackup() []Folder {
	if f.backup == nil {
		return []Folder{f}
	}
	return []Folder{f, *f.backup}
}

// maskArrivedBlobs applies the rules to the blobs that a survey has found to be new.
func (s *Store) maskArrivedBlobs(sv *survey) error {
	suspects := slices.DeleteFunc(sv.blobs, func(h format.Hash) bool { return s.clean[h] })
	if len(suspects) == 0 || s.index.ReadOnly() != nil {
		return nil
	}
	m := s.masking()
	seen, moved, err := m.blobs(suspects, s.withBackup(), s.opts, false)
	for h, report := range seen {
		if report.unreadable { // a running copy may finish it without changing its directory's signature
			sv.stamp.Dirs[firstBlobDir+int(h[0])] = dirStamp{}
		}
	}
	if err != nil || !moved {
		return err
	}
	sv.stale = slices.Clone(sv.present)
	return m.dropMoved(s.withBackup(), s.opts)
}

// dropSilenced records as gone the carried edits and commits that silenced sessions
// saved, so that they are removed from every snapshot.
func (m *masking) dropSilenced(
	dir objects.Shelf, hashes []format.Hash, opts Options, dryRun bool,
) (moved bool, err error) {
	if !m.rules.SilenceAny() {
		return false, nil
	}
	var record []byte
	for _, h := range hashes {
		_, data, _ := dir.On(opts.Disk.Strict()).Get(h) // a damaged object names no blobs
		for _, blob := range m.rules.SilencedBlobs(data) {
			if m.moves.Now(blob) == blob {
				m.moves[blob], record = format.Hash{}, fmt.Appendf(record, "%s %s\n", blob, format.Hash{})
			}
		}
	}
	if dryRun || len(record) == 0 {
		return len(record) > 0, nil
	}
	return true, m.record(record)
}

func (m *masking) record(lines []byte) error {
	file := m.folder.home.File(disk.MovedBlobs)
	// A sync holds no lock, so this appends. The newline ends any line that a crash has torn.
	if err := file.Append(append([]byte{'\n'}, lines...)); err != nil {
		return err
	}
	return file.Disk.Flush(file.Path, filepath.Dir(file.Path), m.folder.home.Path)
}
