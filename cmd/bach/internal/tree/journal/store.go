package journal

import (
	"cmp"
	"sync"
	"sync/atomic"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/objects"
)

// A Store is the folder of one work tree's journal, and the contents in it. Those of private files are sealed.
type Store struct {
	Clone    disk.Dir // git's common directory
	Name     string   // see [NameOf]
	Rules    redact.Rules
	Key      *Key
	ReadOnly bool
	// Former, if set, is read in place of a journal that an earlier release's files have not been moved to yet.
	Former *Former

	added    atomic.Int64 // bytes
	unstored sync.Map     // by sum, a function that reads a content which has no file of its own
}

// Former is what an earlier release kept of a work tree, in the journal's format.
type Former struct {
	Log, Held []byte
	Shelves   []objects.Shelf
}

const linkedPrefix = "linked-"

// NameOf returns the name of a work tree's journal, given git's name for a linked one.
func NameOf(linked string) string {
	if linked == "" {
		return "main"
	}
	return linkedPrefix + linked
}

// Names returns those of all journals in a repository.
func Names(clone disk.Dir) []string { return clone.Names(disk.Journal) }

// File returns one of the journal's files.
func (s *Store) File(k *disk.Kind) disk.File { return s.Clone.File(k, s.Name) }

// Shelf returns the contents that are not sealed.
func (s *Store) Shelf() objects.Shelf { return s.Clone.Shelf(disk.Content, s.Name) }

func (s *Store) plainFile(sum format.Hash) disk.File {
	return disk.File{Disk: s.Clone.Disk, Kind: disk.Content, Path: s.Shelf().File(sum)}
}

func (s *Store) sealedFile(sum format.Hash) disk.File {
	return s.Clone.File(disk.Sealed, s.Name, sum.String())
}

func (s *Store) shelves() []objects.Shelf {
	return append([]objects.Shelf{s.Shelf()}, cmp.Or(s.Former, new(Former)).Shelves...)
}

// sumOf returns the name that a content is held under, and whether it is sealed. A copy of a sealed content is
// sealed too. It reports false for a private one if there can be no key.
func (s *Store) sumOf(data []byte, private bool) (sum format.Hash, sealed, ok bool) {
	sum = format.Sum(data)
	keyed, hasKey := s.Key.sum(sum, private)
	if private || hasKey && len(data) > 0 && s.sealedFile(keyed).Exists() {
		return keyed, true, hasKey
	}
	return sum, len(data) > 0 && s.sealedFile(sum).Exists(), true
}

// isSumOf reports whether a content has this name, sealed or not.
func (s *Store) isSumOf(sum format.Hash, data []byte) bool {
	plain := format.Sum(data)
	if sum == plain {
		return true
	}
	keyed, hasKey := s.Key.sum(plain, false)
	return hasKey && sum == keyed
}

// put stores a content, unless it has a file already. It does not wait for the disk.
func (s *Store) put(sum format.Hash, data []byte, sealed bool) error {
	file := s.plainFile(sum)
	if sealed {
		file = s.sealedFile(sum)
	}
	if file.Exists() {
		return nil
	}
	object, err := objects.Pack(data)
	packed := object.Packed()
	if err == nil && sealed {
		packed, err = s.Key.seal(packed)
	}
	if err != nil {
		return err
	}
	s.added.Add(int64(len(packed)))
	return file.WriteUnflushed(packed)
}

// Content reports false for one that was pruned or redacted, is damaged, or needs a key that is not here.
func (s *Store) Content(sum format.Hash) ([]byte, bool) {
	if data, stored := s.stored(sum); stored {
		return data, true
	}
	if read, known := s.unstored.Load(sum); known {
		data := read.(func() []byte)()
		return data, s.isSumOf(sum, data)
	}
	return nil, false
}

func (s *Store) stored(sum format.Hash) ([]byte, bool) {
	for _, shelf := range s.shelves() {
		if _, data, err := shelf.Get(sum); err == nil {
			return data, true
		}
	}
	return s.unsealed(sum)
}

func (s *Store) unsealed(sum format.Hash) ([]byte, bool) {
	packed, err := s.Key.open(s.sealedFile(sum).Content())
	if err != nil {
		return nil, false
	}
	data, err := objects.Salvage(packed)
	return data, err == nil && s.isSumOf(sum, data)
}

// HeldRecord returns the record of the versions that the work tree has sent and applied.
func (s *Store) HeldRecord() []byte {
	if s.Former != nil {
		return s.Former.Held
	}
	return s.File(disk.Held).Content()
}

// SaveHeld replaces that record, and stores the contents that are new in it.
func (s *Store) SaveHeld(record []byte, contents map[format.Hash][]byte) error {
	if s.ReadOnly {
		return nil
	}
	for sum, data := range contents {
		if s.plainFile(sum).Exists() || s.Rules.InFile(data) {
			continue
		}
		_, sealed, _ := s.sumOf(data, false)
		if err := s.put(sum, data, sealed); err != nil {
			return err
		}
	}
	return s.File(disk.Held).Write(record)
}

// IsUsed reports whether anything has been recorded.
func (s *Store) IsUsed() bool { return s.Former != nil || s.File(disk.Journal).Exists() }
