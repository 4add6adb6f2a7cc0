// Package handoff puts one piece of work into one file, and takes such a file in.
package handoff

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"bach/format"
)

// A hand-off is a tar archive, packed with zstd, of these two files.
const (
	briefingName = "BRIEFING.md"
	snapshotName = "snapshot.json"
)

// limit is the most that a hand-off may unpack to.
const limit = 64 << 20

// Pack returns the bytes of a hand-off.
func Pack(briefing string, snap *format.Snapshot) ([]byte, error) {
	object, err := snap.Encode()
	if err != nil {
		return nil, err
	}
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	add := func(name string, data []byte) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o600, ModTime: snap.CreatedAt.Local()}); err != nil {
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
	snap, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole hand-off of at most %d MiB, as bach handoff writes one: %w", path, limit>>20, err)
	}
	return snap, nil
}

func read(path string) (*format.Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacker, err := zstd.NewReader(file, zstd.WithDecoderMaxMemory(limit), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()
	archive := tar.NewReader(io.LimitReader(unpacker, limit))
	for {
		entry, err := archive.Next()
		if err == io.EOF {
			return nil, errors.New("it has no " + snapshotName)
		} else if err != nil {
			return nil, err
		}
		if entry.Name == snapshotName {
			data, err := io.ReadAll(io.LimitReader(archive, limit))
			if err != nil {
				return nil, err
			}
			return format.Decode(data)
		}
	}
}
