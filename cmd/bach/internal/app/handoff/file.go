// Package handoff writes one piece of work to one file, and imports such a file. What is imported is marked
// as another person's, and cannot replace or delete the user's own work.
package handoff

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"

	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/format/durable"
)

// A hand-off is a tar archive, packed with zstd, of these two files.
const (
	briefingName = "BRIEFING.md"
	snapshotName = "snapshot.json"
)

// limit is the most that a hand-off may unpack to.
const limit = 64 << 20

// Pack returns the bytes of a hand-off. The rules apply to all of it, as git's names of files are not yet masked.
func Pack(briefing string, snap *format.Snapshot, rules redact.Rules) ([]byte, error) {
	if err := check(snap); err != nil {
		return nil, err
	}
	object, err := snap.Encode()
	if err != nil {
		return nil, err
	}
	object, _ = rules.Object(object)
	briefing = rules.Text(briefing)
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	add := func(name string, data []byte) error {
		header := &tar.Header{Name: name, Size: int64(len(data)), Mode: 0o600, ModTime: snap.CreatedAt.Local()}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	}
	if err := cmp.Or(add(briefingName, []byte(briefing)), add(snapshotName, object), archive.Close()); err != nil {
		return nil, err
	}
	if plain.Len() > limit {
		return nil, fmt.Errorf("it would take more than %d MiB", limit>>20)
	}
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		return nil, err
	}
	return packer.EncodeAll(plain.Bytes(), nil), nil
}

// Read returns the snapshot in a hand-off. Its briefing is for people, and is not read.
func Read(path string) (*format.Snapshot, error) {
	snap, _, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole hand-off of at most %d MiB, as bach handoff writes one: %w",
			path, limit>>20, err)
	}
	return snap, nil
}

func read(path string) (snap *format.Snapshot, briefing []byte, err error) {
	members, err := unpack(path)
	if err != nil {
		return nil, nil, err
	}
	if members[snapshotName] == nil {
		return nil, nil, errors.New("it has no " + snapshotName)
	}
	if snap, err = format.Decode(members[snapshotName]); err != nil {
		return nil, nil, err
	}
	return snap, members[briefingName], check(snap)
}

// unpack returns a hand-off's two files by their names. It may have been packed again, with a folder around them.
func unpack(path string) (map[string][]byte, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	file, _, err := durable.Disk{}.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacker, err := zstd.NewReader(io.LimitReader(file, 2*limit),
		zstd.WithDecoderMaxMemory(limit), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()
	members, archive := map[string][]byte{}, tar.NewReader(io.LimitReader(unpacker, limit))
	for {
		entry, err := archive.Next()
		switch {
		case err == io.EOF:
			return members, nil
		case errors.Is(err, zstd.ErrMagicMismatch):
			return nil, errors.New("it is not packed with zstd; tar --zstd -cf packs its two files so")
		case err != nil:
			return nil, err
		}
		if name := filepath.Base(entry.Name); members[name] == nil && (name == snapshotName || name == briefingName) {
			if members[name], err = io.ReadAll(io.LimitReader(archive, limit)); err != nil {
				return nil, err
			}
		}
	}
}

// check rejects a snapshot that is not exactly one piece of work, or is over the size limits.
func check(snap *format.Snapshot) error {
	const mostSessions, mostItems, mostLive = 200, 5000, 8 << 20
	live := *snap // what stays in the state, where the user's own work needs room too
	live.Summary.Changes, live.Summary.Sessions = nil, slices.Clone(snap.Summary.Sessions)
	for i := range live.Summary.Sessions {
		live.Summary.Sessions[i].Trail = nil
	}
	data, err := format.Marshal(live)
	switch s := snap.Summary; {
	case len(data) > mostLive:
		return fmt.Errorf("its tasks and notes are over the limit of %d MiB", mostLive>>20)
	case len(s.Work) != 1:
		return errors.New("it must hold one piece of work")
	case len(s.Work[0].Past) > mostItems, len(s.Work[0].Said) > mostItems:
		return fmt.Errorf("it is over the limit of %d past sessions, or messages of theirs", mostItems)
	case len(s.Sessions) > mostSessions:
		return fmt.Errorf("it is over the limit of %d sessions", mostSessions)
	case len(snap.OpenTasks)+len(s.DoneTasks) > mostItems, len(snap.Memory) > mostItems, len(snap.Files) > mostItems:
		return fmt.Errorf("it is over the limit of %d tasks, notes or active files", mostItems)
	case s.Changes != nil && len(s.Changes.Files)+len(s.Changes.LeftOut) > 4*mostItems:
		return fmt.Errorf("it is over the limit of %d edited files", 4*mostItems)
	}
	return err
}

// Holds reports whether the rules match anything in the hand-off at path, if that is still there.
func Holds(path string, rules redact.Rules) bool {
	snap, briefing, err := read(path)
	if err != nil {
		return !durable.Absent(err)
	}
	data, err := format.Marshal(snap)
	return err != nil || rules.Anywhere(data) || rules.InFile(briefing)
}
