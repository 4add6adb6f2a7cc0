package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
	"bach/objects"
)

// ErrIncomplete reports a snapshot that names a blob which is missing or damaged.
var ErrIncomplete = errors.New("incomplete")

// HasBlob reports whether the blob h has a file, intact or not.
func (f Folder) HasBlob(h format.Hash) bool { return f.blobs.Has(h) }

func (f Folder) blobIntact(h format.Hash) bool { return isIntact(f.blobs, h) }

// Part reads a part of a trail, or its redacted replacement.
func (f Folder) Part(h format.Hash) (part format.Part, size int, err error) {
	_, data, err := f.blobs.Get(h)
	if errors.Is(err, objects.ErrMissing) {
		_, data, err = f.blobs.Get(f.moves().Now(h))
	}
	if err == nil {
		err = format.CheckLists(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &part)
	}
	return part, len(data), err
}

// Trail returns x with its stored parts inlined, as far back as they can be read. Its
// TrailBefore then names the part that could not be read, if any.
func (f Folder) Trail(x format.Session) format.Session {
	stretches := [][]format.Entry{x.Trail}
	for room := format.MaxObject; !x.TrailBefore.IsZero() && room > 0; {
		part, size, err := f.Part(x.TrailBefore)
		if err != nil {
			break
		}
		stretches, x.TrailBefore, room = append(stretches, part.Entries), part.Before, room-size
	}
	slices.Reverse(stretches)
	x.Trail = slices.Concat(stretches...)
	return x
}

// Patches returns changes with the blobs of its patches and commits inlined. If one is missing
// or damaged, the rest are still inlined and the error wraps ErrIncomplete.
func (f Folder) Patches(changes format.Changes) (_ *format.Changes, err error) {
	changes.Files = slices.Clone(changes.Files)
	room := format.MaxObject
	for i, c := range changes.Files {
		if c.PatchBlob.IsZero() {
			continue
		}
		_, data, problem := f.blobs.Get(c.PatchBlob)
		room -= len(data)
		if room < 0 {
			return &changes, fmt.Errorf("its edits are over the limit of %d MiB", format.MaxObject>>20)
		}
		if problem != nil {
			err = cmp.Or(err, fmt.Errorf("%w: the blob with the edit of %q is %w", ErrIncomplete, c.Path, problem))
			continue
		}
		changes.Files[i].Patch, changes.Files[i].PatchBlob = string(data), format.Hash{}
	}
	if !changes.PackBlob.IsZero() {
		_, data, problem := f.blobs.Get(changes.PackBlob)
		if problem != nil {
			return &changes, cmp.Or(err, fmt.Errorf("%w: the blob with its commits is %w", ErrIncomplete, problem))
		}
		changes.Pack, changes.PackBlob = data, format.Hash{}
	}
	return &changes, err
}

// Inline returns e with the content of its blobs inlined, as far as they can be read. Its Snapshot has its
// pieces' words already, as Read and Lookup leave it.
func (f Folder) Inline(e Fetched) Fetched {
	if !e.Snapshot.Blobs {
		return e
	}
	snap, data := *e.Snapshot, e.Data
	snap.Blobs = slices.ContainsFunc(snap.Summary.Work, hasStoredWords)
	for i, p := range snap.Summary.Work {
		if key := fmt.Sprintf("snapshot_data.work.%d.", i); gjson.GetBytes(data, key+"said_in").Exists() {
			data = setKey(data, key+"said", p.Said, len(p.Said) > 0)
			data = setKey(data, key+"said_in", p.SaidIn, len(p.SaidIn) > 0)
		}
	}
	snap.Summary.Sessions = slices.Clone(snap.Summary.Sessions)
	for i, x := range snap.Summary.Sessions {
		x = f.Trail(x)
		snap.Summary.Sessions[i], snap.Blobs = x, snap.Blobs || !x.TrailBefore.IsZero()
		key := fmt.Sprintf("snapshot_data.sessions.%d.", i)
		data = setKey(data, key+"trail", x.Trail, len(x.Trail) > 0)
		data = setKey(data, key+"trail_before", x.TrailBefore, !x.TrailBefore.IsZero())
	}
	if changes := snap.Summary.Changes; changes != nil {
		var err error
		snap.Summary.Changes, err = f.Patches(*changes)
		snap.Blobs = snap.Blobs || err != nil
		data = setKey(data, "snapshot_data.changes.files", snap.Summary.Changes.Files, true)
		if pack := snap.Summary.Changes.Pack; len(pack) > 0 {
			data = setKey(data, "snapshot_data.changes.pack", pack, true)
			data = setKey(data, "snapshot_data.changes.pack_blob", pack, false)
		}
	}
	e.Snapshot, e.Data = &snap, setKey(data, "has_blobs", true, snap.Blobs)
	return e
}

// InlineEdits inlines only the edits of snap, for a caller that needs no trails.
// It reports false if an edit or some words are missing, or the last stored part of a trail is.
func (f Folder) InlineEdits(snap *format.Snapshot) (whole bool) {
	whole = !slices.ContainsFunc(snap.Summary.Work, hasStoredWords)
	whole = whole && !slices.ContainsFunc(snap.Summary.Sessions, func(x format.Session) bool {
		return !x.TrailBefore.IsZero() && !f.HasBlob(x.TrailBefore) && !f.HasBlob(f.moves().Now(x.TrailBefore))
	})
	if snap.Summary.Changes == nil {
		return whole
	}
	var err error
	snap.Summary.Changes, err = f.Patches(*snap.Summary.Changes)
	return whole && err == nil
}

// setKey sets or deletes one key in the JSON text itself, so that unknown keys survive.
// It cannot fail: callers pass an object that has been parsed, a fixed key and a value from package format.
func setKey[T any](data []byte, key string, value T, present bool) []byte {
	if !present {
		data, _ = sjson.DeleteBytes(data, key)
		return data
	}
	raw, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	data, _ = sjson.SetRawBytes(data, key, raw)
	return data
}

// A blob is content that is to be stored under its hash.
type blob struct {
	hash format.Hash
	data []byte
}

// split moves the patches, the older parts of trails and the words of finished pieces out of snap.
func split(snap *format.Snapshot) (blobs []blob, err error) {
	if snap.Summary.Work, blobs, err = splitWords(snap.Summary.Work); err != nil {
		return nil, err
	}
	snap.Blobs = slices.ContainsFunc(snap.Summary.Work, hasStoredWords)
	snap.Summary.Sessions = slices.Clone(snap.Summary.Sessions)
	for i, x := range snap.Summary.Sessions {
		x, parts, err := trail.Cut(x, i > 0)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			blobs = append(blobs, blob{part.Hash, part.Data})
		}
		snap.Summary.Sessions[i], snap.Blobs = x, snap.Blobs || !x.TrailBefore.IsZero()
	}
	if snap.Summary.Changes == nil {
		return blobs, nil
	}
	changes := *snap.Summary.Changes
	changes.Files, snap.Summary.Changes = slices.Clone(changes.Files), &changes
	if len(changes.Pack) > 0 {
		b := blob{format.Sum(changes.Pack), changes.Pack}
		changes.Pack, changes.PackBlob, blobs = nil, b.hash, append(blobs, b)
	}
	snap.Blobs = snap.Blobs || !changes.PackBlob.IsZero()
	for i := range changes.Files {
		c := &changes.Files[i]
		if c.Patch != "" {
			b := blob{format.Sum([]byte(c.Patch)), []byte(c.Patch)}
			c.Patch, c.PatchBlob, blobs = "", b.hash, append(blobs, b)
		}
		snap.Blobs = snap.Blobs || !c.PatchBlob.IsZero()
	}
	return blobs, nil
}

func (b blob) pack() (objects.Object, error) {
	if len(b.data) > format.MaxBlob {
		return objects.Object{}, fmt.Errorf("a blob is over the limit of %d MiB", format.MaxBlob>>20)
	}
	return objects.Pack(b.data)
}

// putBlobs durably writes the blobs that are missing or damaged, and returns those that were missing.
func (f Folder) putBlobs(blobs []blob, opts Options) (added []format.Hash, err error) {
	slices.SortFunc(blobs, func(a, b blob) int { return a.hash.Compare(b.hash) })
	blobs = slices.CompactFunc(blobs, func(a, b blob) bool { return a.hash == b.hash })
	batch, added := opts.Disk.Batch(), make([]format.Hash, len(blobs))
	err = parallel.Each(len(blobs), writers, func(i int) error {
		_, _, err := f.blobs.Get(blobs[i].hash)
		if err == nil {
			return nil
		}
		if errors.Is(err, objects.ErrMissing) {
			added[i] = blobs[i].hash
		}
		object, err := blobs[i].pack()
		if err == nil {
			err = f.blobs.Put(batch, object)
		}
		if err == nil {
			f.backUpBlob(blobs[i].hash)
		}
		return err
	})
	if err = cmp.Or(err, batch.Commit()); err != nil {
		return nil, fmt.Errorf("write blob: %w", err)
	}
	return slices.DeleteFunc(added, format.Hash.IsZero), nil
}

// PutPart stores a part of a trail ahead of its snapshot.
func (f Folder) PutPart(part format.Part, opts Options) (format.Hash, error) {
	data, err := format.Marshal(part)
	if err == nil {
		_, err = f.putBlobs([]blob{{format.Sum(data), data}}, opts)
	}
	return format.Sum(data), err
}
