package store

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"bach/format"
	"bach/objects"
)

// needs works out which blobs snapshots need, reading each blob once. Its methods may
// be called concurrently.
type needs struct {
	get func(format.Hash) ([]byte, error)
	mu  sync.Mutex
	// lack has a key for each blob that is needed. Its value is zero if the blob and all parts
	// before it can be read, and else the first of them that cannot.
	lack map[format.Hash]format.Hash
	// brokenChain means that a part cannot be read, so that those before it are not known.
	brokenChain bool
}

// needsOf returns a needs that reads each blob from the first folder that has it.
func needsOf(folders ...Folder) *needs {
	return &needs{lack: map[format.Hash]format.Hash{}, get: func(h format.Hash) (data []byte, err error) {
		for _, f := range folders {
			if _, data, err = f.blobs.Get(h); err == nil {
				break
			}
		}
		return data, err
	}}
}

// add notes all that an object needs, and returns the blobs that it lacks.
func (n *needs) add(object []byte) (lacks []format.Hash) {
	parts, others := hashesAfter(object, `"trail_before"`), hashesAfter(object, `_blob"`)
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, h := range slices.Concat(parts, others) {
		if lack := n.follow(h, i < len(parts)); !lack.IsZero() {
			lacks = append(lacks, lack)
		}
	}
	return lacks
}

func (n *needs) follow(h format.Hash, isPart bool) format.Hash {
	lack, known := n.lack[h]
	if known || h.IsZero() {
		return lack
	}
	data, err := n.get(h)
	if err != nil {
		lack, n.brokenChain = h, n.brokenChain || isPart
	} else if isPart {
		lack = n.follow(previousPart(data), true)
	}
	n.lack[h] = lack
	return lack
}

func (n *needs) has(h format.Hash) bool {
	_, needed := n.lack[h]
	return needed
}

func previousPart(part []byte) format.Hash {
	h, _ := format.ParseHash(gjson.GetBytes(part, "before").Str)
	return h
}

// hashesAfter returns the values of the keys that end in keyEnd, without decoding the object. A
// quote that is followed by a colon cannot occur inside a JSON string.
func hashesAfter(object []byte, keyEnd string) (hashes []format.Hash) {
	for {
		_, rest, found := bytes.Cut(object, []byte(keyEnd))
		if !found {
			return hashes
		}
		object = rest
		value, isKey := bytes.CutPrefix(bytes.TrimSpace(rest[:min(len(rest), 100)]), []byte(":"))
		digits, _, _ := bytes.Cut(bytes.TrimLeft(value, " \t\r\n\""), []byte(`"`))
		if h, ok := format.ParseHash(string(digits)); ok && isKey {
			hashes = append(hashes, h)
		}
	}
}

// addAll is add for the objects in dir. It reports whether all of them could be read.
func (n *needs) addAll(dir objects.Shelf, hashes []format.Hash, opts Options) (whole bool, err error) {
	var unread atomic.Bool
	err = opts.read("Reading snapshots", len(hashes), func(i int) error {
		_, data, err := dir.Get(hashes[i])
		if err != nil || isNewer(data) {
			unread.Store(true)
		}
		n.add(data)
		return nil
	})
	return !unread.Load(), err
}

// Incomplete returns those of the snapshots that lack a blob. If none does, the stamp caches
// that answer until the rows or the blobs change.
func (s *Store) Incomplete(rows []format.Row) map[format.Hash]bool {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row format.Row) bool { return !row.Blobs })
	if len(rows) == 0 {
		return nil
	}
	var signatures [256]signature
	shardSignatures(s.blobs.Path(), signatures[:])
	var sum signature
	for _, signature := range signatures {
		sum = mix(int64(sum), int64(signature))
	}
	for _, row := range rows {
		sum = mix(int64(sum), int64(nameChecksum(row.Hash)))
	}
	if sum == s.stamp.Complete {
		return nil
	}
	n, incomplete, unread := needsOf(s.Folder), map[format.Hash]bool{}, false
	for _, row := range rows {
		_, data, err := s.objects.Get(row.Hash)
		unread = unread || err != nil
		if len(n.add(data)) > 0 {
			incomplete[row.Hash] = true
		}
	}
	if len(incomplete) == 0 && !unread && !slices.Contains(signatures[:], 0) && s.writable() == nil {
		s.stamp.Complete = sum
		s.writeStamp()
	}
	return incomplete
}
