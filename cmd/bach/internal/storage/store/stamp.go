package store

import (
	"encoding/binary"
	"hash/adler32"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A stamp records how the folder looked when the index last matched
// it, so that an ordinary command need not list every object. It is only a
// cache: without one, the index is rebuilt.
type stamp struct {
	Rows       uint64
	Unverified uint64 // rows that no readable object backs
	Index, IDs signature
	Rules      uint64    // checksum of the rules that have been applied to all of the .bach
	Complete   signature // checksum of the last listing in which no snapshot lacked a blob
	// Dirs are the 256 shards of objects, the markers, and the 256 shards of blobs. Those
	// of blobs are watched only while there are redactions to apply to what arrives.
	Dirs [firstBlobDir + 256]dirStamp
	// Unreadable files may be half copied, and finishing one leaves its
	// directory as it was.
	Unreadable []fileStamp
}

const (
	markerDir    = 256
	firstBlobDir = markerDir + 1
)

// A signature is a checksum of a file's inode, size and times. Zero means unknown.
type signature uint64

// absent is the signature of a file that does not exist.
const absent signature = 1

// A dirStamp shows that a directory is unchanged: by its signature or, failing that, by its names.
type dirStamp struct {
	Signature signature
	Names     uint64 // the nameChecksum of its hashes
}

type fileStamp struct {
	Hash      format.Hash
	Signature signature
}

// nameChecksum is a sum, so it ignores order and can be updated one hash at a time.
func nameChecksum(hashes ...format.Hash) (sum uint64) {
	for _, h := range hashes {
		sum += binary.LittleEndian.Uint64(h[8:])
	}
	return sum
}

func mix(parts ...int64) signature {
	sum := uint64(14695981039346656037) // FNV-1a over words
	for _, part := range parts {
		sum = (sum ^ uint64(part)) * 1099511628211
		sum ^= sum >> 32
	}
	return signature(sum | 2) // never zero or absent
}

// dirSignatures takes the signatures of the directories that a stamp covers.
func (s *Store) dirSignatures() []signature {
	signatures := make([]signature, len(s.stamp.Dirs))
	shardSignatures(s.objects.Path(), signatures[:markerDir])
	signatures[markerDir] = signatureOf(s.dir.File(disk.Marker).Path)
	if len(s.rules) == 0 {
		return signatures[:firstBlobDir]
	}
	shardSignatures(s.blobs.Path(), signatures[firstBlobDir:])
	return signatures
}

func (f Folder) listDir(i int) ([]format.Hash, error) {
	if i == markerDir {
		return f.markers(), f.dir.Disk.Err()
	}
	if i >= firstBlobDir {
		return f.blobs.ListShard(byte(i - firstBlobDir))
	}
	return f.objects.ListShard(byte(i))
}

// longListing is the number of names that take longer to list than the stamp
// takes to write.
const longListing = 64

// stampMatches reports whether the folder holds just what the stamp says. A directory's
// signature is taken before it is listed, so a file that lands in between is seen the next
// time. After a long listing it saves the new signatures, so that the next command can skip it.
func (s *Store) stampMatches() bool {
	if !s.indexUntouched() || signatureOf(s.home.File(disk.IDs).Path) != s.stamp.IDs {
		return false
	}
	for _, file := range s.stamp.Unreadable {
		if signatureOf(s.objects.File(file.Hash)) != file.Signature {
			return false
		}
	}
	spared := 0
	for i, now := range s.dirSignatures() {
		if dir := &s.stamp.Dirs[i]; now == 0 || now != dir.Signature {
			hashes, err := s.listDir(i)
			if err != nil || nameChecksum(hashes...) != dir.Names {
				return false
			}
			dir.Signature = now
			if now != 0 {
				spared += len(hashes)
			}
		}
	}
	if spared >= longListing && s.writable() == nil {
		s.writeStamp()
	}
	return true
}

func (s *Store) indexUntouched() bool {
	return s.stamp.Index != 0 && signatureOf(s.indexFile().Path) == s.stamp.Index
}

// indexSound reports whether the index is as this machine wrote it, with a row for each
// object and a readable object for each row. Only then can it be changed without a survey.
func (s *Store) indexSound() bool {
	return s.indexUntouched() && s.stamp.Unverified == 0 && len(s.stamp.Unreadable) == 0
}

// add records a file that this process has put there. It clears the signature, as a new one
// would hide whatever a copy put there in the meantime.
func (d *dirStamp) add(h format.Hash) { *d = dirStamp{Names: d.Names + nameChecksum(h)} }

// remove is add for a file that this process takes away.
func (d *dirStamp) remove(h format.Hash) { *d = dirStamp{Names: d.Names - nameChecksum(h)} }

// words lists the fixed part of a stamp in the order of its file.
func (st *stamp) words() []*uint64 {
	words := append(make([]*uint64, 0, 6+2*len(st.Dirs)), &st.Rows, &st.Unverified, &st.Rules,
		(*uint64)(&st.Index), (*uint64)(&st.IDs), (*uint64)(&st.Complete))
	for i := range st.Dirs {
		words = append(words, (*uint64)(&st.Dirs[i].Signature), &st.Dirs[i].Names)
	}
	return words
}

// saveStamp writes the stamp with the current signatures of the index and the ids file.
func (s *Store) saveStamp() {
	s.stamp.Index, s.stamp.IDs = signatureOf(s.indexFile().Path), signatureOf(s.home.File(disk.IDs).Path)
	s.writeStamp()
}

// writeStamp works in place and ignores errors, as a bad stamp only costs a rebuild.
func (s *Store) writeStamp() {
	st := &s.stamp
	data := make([]byte, 0, 9<<10)
	for _, word := range st.words() {
		data = binary.LittleEndian.AppendUint64(data, *word)
	}
	for _, file := range st.Unreadable {
		data = binary.LittleEndian.AppendUint64(append(data, file.Hash[:]...), uint64(file.Signature))
	}
	data = binary.LittleEndian.AppendUint32(data, adler32.Checksum(data))
	s.home.File(disk.Stamp).Overwrite(data)
}

// readStamp counts no rule as applied if the ids file has been replaced. Only a copy over
// the whole .bach does that, and it may bring back redacted text.
func (f Folder) readStamp() stamp {
	st := parseStamp(f.home.File(disk.Stamp).Content())
	if signatureOf(f.home.File(disk.IDs).Path) != st.IDs {
		st.Rules = 0
	}
	return st
}

// parseStamp returns the zero stamp, which forces a rebuild, if data is short or corrupt.
func parseStamp(data []byte) (st stamp) {
	const fileSize = len(format.Hash{}) + 8
	words := st.words()
	end := len(data) - adler32.Size
	if end < 8*len(words) || adler32.Checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return stamp{}
	}
	for i, word := range words {
		*word = binary.LittleEndian.Uint64(data[8*i:])
	}
	for rest := data[8*len(words) : end]; len(rest) >= fileSize; rest = rest[fileSize:] {
		sig := signature(binary.LittleEndian.Uint64(rest[fileSize-8:]))
		st.Unreadable = append(st.Unreadable, fileStamp{format.Hash(rest), sig})
	}
	return st
}
