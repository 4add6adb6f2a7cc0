package remote

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A parcel is some files of a snapshot folder, as a tar archive that age has encrypted. Its
// first entry is named for the project's space, so that it is rejected in any other.
const (
	parcelSize  = 8 << 20 // a new parcel is begun at this size
	parcelLimit = 64 << 20
)

// isCarried reports whether name, with slashes, is that of an object, a blob, a marker or a redaction.
func isCarried(name string) bool {
	hash, _, _ := strings.Cut(path.Base(name), ".")
	_, isHash := format.ParseHash(hash)
	return isHash && filepath.IsLocal(name) && !strings.Contains(name, "..") && disk.Travels(name)
}

func (r *Remote) mirror() disk.Dir { return r.clone.Disk.Dir(disk.Snapshots, r.Mirror()) }

// files returns the names of all that the mirror holds.
func (r *Remote) files() (names []string, err error) {
	err = r.mirror().Walk(func(file disk.File, info fs.FileInfo) error {
		if name := filepath.ToSlash(file.Path[len(r.Mirror())+1:]); info.Mode().IsRegular() && isCarried(name) {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// pack returns a parcel of the first few of the mirror's files, and the names of the rest.
func (r *Remote) pack(names []string) (parcel []byte, rest []string, err error) {
	var out bytes.Buffer
	sealed, err := age.Encrypt(&out, r.key.identity.Recipient())
	if err != nil {
		return nil, nil, err
	}
	archive := tar.NewWriter(sealed)
	err = archive.WriteHeader(&tar.Header{Name: r.space})
	for size := 0; len(names) > 0 && size < cmp.Or(r.seen.ParcelSize, parcelSize) && err == nil; names = names[1:] {
		var data []byte
		if data, err = r.mirror().Disk.At(filepath.Join(r.Mirror(), names[0])).Read(); err == nil {
			err = archive.WriteHeader(&tar.Header{Name: names[0], Size: int64(len(data)), Mode: 0o600})
		}
		if err == nil {
			_, err = archive.Write(data)
			size += len(data) + 1<<10 // with its header and padding
		}
	}
	err = cmp.Or(err, archive.Close(), sealed.Close())
	return out.Bytes(), names, err
}

var errUnreadable = errors.New("it does not decrypt")

// unpack calls take for each file of a parcel. age has verified a file's bytes by then.
func (r *Remote) unpack(parcel io.Reader, take func(name string, data []byte) error) error {
	plain, err := age.Decrypt(io.LimitReader(parcel, parcelLimit), r.key.identity)
	if err != nil {
		return errUnreadable
	}
	archive := tar.NewReader(plain)
	if first, err := archive.Next(); err != nil || first.Name != r.space {
		return errUnreadable
	}
	for room := int64(parcelLimit); ; {
		entry, err := archive.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return errUnreadable
		}
		if room -= entry.Size; room < 0 { // a sparse entry may claim any size
			return errUnreadable
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return errUnreadable
		}
		if isCarried(entry.Name) { // a later release may send more
			if err := take(entry.Name, data); err != nil {
				return err
			}
		}
	}
}
