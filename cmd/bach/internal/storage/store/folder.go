package store

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/objects"
)

// A Folder is the objects, blobs and markers of a snapshot folder. It needs no lock.
type Folder struct {
	dir            disk.Dir
	objects, blobs objects.Shelf
	home           disk.Dir      // the .bach directory around it; zero for a bare folder
	trash          objects.Shelf // zero for a bare folder
	backup         *Folder       // its backup, if any
	ruleCache      *ruleCache
}

// At returns the snapshot folder of the .bach directory home.
func At(d *disk.Disk, home string) Folder {
	dir := d.Dir(disk.Home, home)
	f := Bare(d, dir.Snapshots().Path)
	f.home, f.trash = dir, lenientShelf(dir, disk.Trash)
	return f
}

// Bare returns a snapshot folder that belongs to no project.
func Bare(d *disk.Disk, path string) Folder {
	dir := d.Dir(disk.Snapshots, path)
	return Folder{
		dir: dir, ruleCache: new(ruleCache),
		objects: lenientShelf(dir, disk.Object), blobs: lenientShelf(dir, disk.Blob),
	}
}

// BackedUpIn returns the folder with a backup at path, or with none if that is empty.
func (f Folder) BackedUpIn(path string) Folder {
	if f.backup = nil; path != "" {
		f.backup = new(Bare(f.dir.Disk.Optional(), path))
	}
	return f
}

// lenientShelf returns a shelf on which an unreadable file does not stop the Disk, so saves go on.
func lenientShelf(dir disk.Dir, kind *disk.Kind) objects.Shelf { return dir.Shelf(kind).On(dir.Disk) }

// strict returns the folder for work that rewrites or deletes based on what it reads: an
// object or a blob that cannot be read then stops the Disk.
func (f Folder) strict() Folder {
	reader := f.dir.Disk.Strict()
	f.objects, f.blobs, f.trash = f.objects.On(reader), f.blobs.On(reader), f.trash.On(reader)
	return f
}

func (f Folder) bare() bool { return f.home.Path == "" }

// shelves returns the objects and, if there is one, the trash.
func (f Folder) shelves() []objects.Shelf {
	if f.bare() {
		return []objects.Shelf{f.objects}
	}
	return []objects.Shelf{f.objects, f.trash}
}

func (f Folder) indexFile() disk.File { return f.dir.File(disk.Index) }

// Dir returns the directory that people copy.
func (f Folder) Dir() disk.Dir { return f.dir }

// Path returns that directory's path.
func (f Folder) Path() string { return f.dir.Path }

// IsUsed reports whether the folder holds any object or marker.
func (f Folder) IsUsed() bool {
	held, _ := f.objects.List() // a failure stops the Disk
	return len(held)+len(f.markers()) > 0
}

// Has reports whether the object h has a file, intact or not.
func (f Folder) Has(h format.Hash) bool { return f.objects.Has(h) }

// IsIntact reports whether h is here, undeleted and undamaged.
func (f Folder) IsIntact(h format.Hash) bool {
	return !f.Deleted(h) && isIntact(f.objects, f.CurrentHash(h))
}

func isIntact(dir objects.Shelf, h format.Hash) bool {
	_, _, err := dir.Get(h)
	return err == nil
}

// A Fetched is a snapshot that has been read and verified.
type Fetched struct {
	Row      format.Row
	Snapshot *format.Snapshot
	Data     []byte // the object as stored, with any keys that this release does not know
}

// Read returns the snapshot of row, or an error that says what to do next.
func (f Folder) Read(row format.Row) (Fetched, error) {
	snap, data, err := read(f.objects, row.Hash)
	switch {
	case err == nil:
		snap.Summary.Work = f.InlineWords(snap.Summary.Work)
	case errors.Is(err, objects.ErrMissing):
		err = fmt.Errorf("snapshot %d is %w: its object has not arrived in %s; finish the copy or the sync",
			row.ID, err, f.Path())
	case errors.Is(err, objects.ErrDamaged):
		err = fmt.Errorf("snapshot %d is %w; a sync with a good copy heals it", row.ID, err)
	case errors.Is(err, format.ErrNewer):
		err = fmt.Errorf("snapshot %d %w", row.ID, err)
	default:
		err = fmt.Errorf("read snapshot %d: %w", row.ID, err)
	}
	return Fetched{row, snap, data}, err
}

// Lookup returns the snapshot h, even from the trash, or nil if it is unreadable.
func (f Folder) Lookup(h format.Hash) *format.Snapshot {
	snap := f.Skim(h)
	if snap != nil {
		snap.Summary.Work = f.InlineWords(snap.Summary.Work)
	}
	return snap
}

// Skim is Lookup for a caller that needs no words of finished pieces.
func (f Folder) Skim(h format.Hash) *format.Snapshot {
	for _, dir := range f.shelves() {
		if snap, _, err := read(dir, f.CurrentHash(h)); err == nil {
			return snap
		}
	}
	return nil
}

func read(dir objects.Shelf, h format.Hash) (*format.Snapshot, []byte, error) {
	_, data, err := dir.Get(h)
	if err != nil {
		return nil, nil, err
	}
	snap, err := format.Decode(data)
	return snap, data, asDamage(err)
}

// readRow returns the row of an object, with the ID it was given where it was made.
func readRow(dir objects.Shelf, h format.Hash) (format.Row, error) {
	_, data, err := dir.Get(h)
	if err != nil {
		return format.Row{}, err
	}
	header, err := format.DecodeHeader(data)
	return format.Row{Header: header, Hash: h}, asDamage(err)
}

// isNewer reports whether an object has a format that this release must leave alone.
func isNewer(object []byte) bool { return gjson.GetBytes(object, "format").Int() > format.Version }

func asDamage(decodeErr error) error {
	if decodeErr == nil || errors.Is(decodeErr, format.ErrNewer) {
		return decodeErr
	}
	return fmt.Errorf("%w: it is not a valid snapshot: %w", objects.ErrDamaged, decodeErr)
}

func setOf(hashes []format.Hash) map[format.Hash]bool {
	set := make(map[format.Hash]bool, len(hashes))
	for _, h := range hashes {
		set[h] = true
	}
	return set
}

// Bytes returns the verified content of a snapshot's object, without decoding it.
func (f Folder) Bytes(h format.Hash) ([]byte, error) {
	_, data, err := f.objects.Get(h)
	return data, err
}

func strictly(folders ...Folder) (all []Folder) {
	for _, f := range folders {
		all = append(all, f.strict())
	}
	return all
}
