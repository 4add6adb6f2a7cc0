package store

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/objects"
)

// The backup is a bare folder of hard links, out of git clean's reach. It is best
// effort: no failure in it fails a command, so the errors in this file are dropped.
//
// Its file "homes" lists the .bach directories that it backs up, each of which has the
// file "backed-up". One that has lost that file may have lost snapshots too.

func (f Folder) homes() []string {
	return strings.FieldsFunc(string(f.backup.dir.File(disk.Homes).Content()), func(r rune) bool { return r == '\n' })
}

func (f Folder) backedUpFile(home string) disk.File {
	return f.backup.dir.Disk.Dir(disk.Home, home).File(disk.BackedUp)
}

func (f Folder) writeHomes(homes []string) {
	own, err := filepath.Rel(f.backup.Path(), f.home.Path)
	if err != nil {
		return
	}
	if !slices.Contains(homes, own) {
		homes = append(homes, own)
	}
	if f.backedUpFile(f.home.Path).WriteUnflushed(nil) == nil {
		f.backup.dir.File(disk.Homes).WriteUnflushed([]byte(strings.Join(homes, "\n") + "\n"))
	}
}

func (f Folder) isBackedUp() bool {
	own, err := filepath.Rel(f.backup.Path(), f.home.Path)
	return err != nil || slices.Contains(f.homes(), own)
}

// AwaitsBackup reports whether the backup has yet to be filled from here, as after git init.
func (f Folder) AwaitsBackup() bool {
	return f.backup != nil && !f.isBackedUp() && f.indexFile().Exists()
}

// beginBackup makes the backup if the folder awaits one, and reports whether it could.
func (s *Store) beginBackup() bool {
	return s.stamp.Rows > 0 && s.AwaitsBackup() && s.writable() == nil &&
		s.backup.dir.File(disk.Homes).Append(nil) == nil && s.backedUpFile(s.home.Path).WriteUnflushed(nil) == nil
}

// HasLostSnapshots reports whether the backup has snapshots that were lost when a .bach was removed.
func (f Folder) HasLostSnapshots() bool {
	if f.backup == nil {
		return false
	}
	homes := f.homes()
	alive := slices.DeleteFunc(slices.Clone(homes), func(home string) bool {
		return !f.backedUpFile(filepath.Join(f.backup.Path(), home)).Exists()
	})
	if len(alive) == len(homes) {
		return false
	}
	for first := range 256 {
		hashes, _ := f.backup.objects.ListShard(byte(first)) // a failure keeps the list of homes as it is
		if slices.ContainsFunc(hashes, func(h format.Hash) bool { return !f.Has(f.CurrentHash(h)) && !f.Deleted(h) }) {
			return true
		}
	}
	if _, err := os.Stat(f.Path()); err == nil {
		f.writeHomes(alive)
	}
	return false
}

// link makes a hard link in the backup, and unlink removes one.
func (f Folder) link(from, to string) { f.backup.dir.Disk.Link(from, to) }
func (f Folder) unlink(path string)   { f.backup.dir.Disk.Remove(path) }

func (s *Store) backUp(h format.Hash) {
	if s.backup != nil {
		s.link(s.objects.File(h), s.backup.objects.File(h))
	}
}

// backUpDeletion copies a marker to the backup, and removes the object from it.
func (s *Store) backUpDeletion(h format.Hash) {
	if backup := s.backup; backup != nil {
		s.link(s.markerFile(h).Path, backup.markerFile(h).Path)
		s.unlink(backup.objects.File(h))
	}
}

// backUpAll updates the backup to match a survey.
func (s *Store) backUpAll(sv *survey) {
	if s.backup == nil {
		return
	}
	backup := s.backup
	held, _ := backup.objects.List()
	there, marked := setOf(held), setOf(backup.markers())
	for h := range sv.deleted {
		if !marked[h] || there[h] {
			s.backUpDeletion(h)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(sv.present), func(h format.Hash) bool { return there[h] })
	s.opts.read("Backing up", len(missing), func(i int) error {
		s.backUp(missing[i])
		return nil
	})
	blobs, _ := s.blobs.List()
	for _, h := range blobs {
		if !backup.HasBlob(h) {
			s.link(s.blobs.File(h), backup.blobs.File(h))
		}
	}
	for _, h := range sv.present {
		delete(there, h)
	}
	if files := s.ruleFiles(); len(files) > 0 {
		files.write(backup.dir, disk.Rule)
		var replaced []format.Hash
		for _, row := range sv.rows {
			if there[row.Was] {
				replaced = append(replaced, row.Was)
				delete(there, row.Was)
			}
		}
		s.opts.write("Redacting the backup", len(replaced), func(i int) error { // freeing a file waits for the disk
			s.unlink(backup.objects.File(replaced[i]))
			return nil
		})
		opts := Options{Disk: backup.dir.Disk, Deadline: s.opts.Deadline}
		rewrite(backup.objects, slices.Collect(maps.Keys(there)), s.masking(), opts, false)
	}
	for _, file := range sv.stamp.Unreadable { // a hard link would stay damaged after the object is repaired
		if _, _, err := backup.objects.Get(file.Hash); errors.Is(err, objects.ErrDamaged) {
			s.unlink(backup.objects.File(file.Hash))
		}
	}
	if !s.isBackedUp() {
		s.writeHomes(s.homes())
	}
}

func (f Folder) backUpBlob(h format.Hash) {
	backup := f.backup
	if backup == nil || backup.blobIntact(h) {
		return
	}
	f.unlink(backup.blobs.File(h))
	f.link(f.blobs.File(h), backup.blobs.File(h))
}

// backUpNew backs up a few objects, and the blobs that they add.
func (s *Store) backUpNew(hashes []format.Hash) {
	if s.backup == nil {
		return
	}
	n := needsOf(s.Folder)
	get := n.get
	n.get = func(h format.Hash) ([]byte, error) {
		if s.backup.HasBlob(h) {
			return nil, nil // the parts before it are backed up too
		}
		s.backUpBlob(h)
		return get(h)
	}
	n.addAll(s.objects, hashes, Options{})
	for _, h := range hashes {
		s.backUp(h)
	}
}

// Add puts a snapshot into a bare folder.
func (f Folder) Add(snap *format.Snapshot, opts Options) error {
	packed, err := Pack(snap)
	if err == nil {
		_, err = f.putBlobs(packed.blobs, opts)
	}
	batch := opts.Disk.Batch()
	if err == nil {
		err = f.objects.Put(batch, packed.object)
	}
	return cmp.Or(err, batch.Commit())
}
