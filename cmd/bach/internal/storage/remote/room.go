package remote

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/format/durable"
)

// Left alone, a clone would hold each snapshot three times: in its folder, in the mirror, and in a parcel.

// ShareWith turns the mirror's new files into hard links to their equals in a snapshot folder. Damage to one then
// reaches both, and [Remote.Refetch] mends it. A failure only costs room.
func (r *Remote) ShareWith(folder string) {
	const many, small = 1000, 4 << 10 // linking 10,000 small files doubles the time of a first sync
	for _, name := range r.toShare {
		ours, mirrored := filepath.Join(folder, name), filepath.Join(r.Mirror(), name)
		info, err := os.Lstat(mirrored)
		if err != nil || !strings.HasSuffix(name, ".zst") || len(r.toShare) > many && info.Size() < small {
			continue
		}
		a, errA := r.Disk.At(ours).Read()
		b, errB := r.Disk.At(mirrored).Read()
		link := filepath.Join(filepath.Dir(mirrored), durable.TempPrefix+"link")
		if errA == nil && errB == nil && bytes.Equal(a, b) && os.Link(ours, link) == nil {
			os.Rename(link, mirrored)
		}
		os.Remove(link) // it is still there after a crash, or if the two were one file already
	}
	r.toShare = nil
}

func (r *Remote) shallowFile() string { return filepath.Join(r.repository(), "shallow") }

// dropOldParcels makes bach's repository shallow, once the parcels that have been read or sent take some room.
func (r *Remote) dropOldParcels() error {
	const room = 1 << 20
	if r.seen.ParcelBytes < room || len(r.seen.Tips) == 0 {
		return nil
	}
	tips := slices.Compact(slices.Sorted(maps.Values(r.seen.Tips)))
	if err := r.clone.Disk.WriteFile(r.shallowFile(), []byte(strings.Join(tips, "\n")+"\n")); err != nil {
		return err
	}
	r.git("update-ref", "-d", "refs/out") // if these fail, the parcels stay until the next time
	r.git("gc", "-q", "--prune=now")
	r.seen.ParcelBytes = 0
	return r.saveSeen()
}

// prepareFullRead starts with an empty repository if all parcels are to be read, and old ones have been dropped.
func (r *Remote) prepareFullRead() error {
	if _, err := os.Lstat(r.shallowFile()); err != nil || len(r.seen.Tips) > 0 {
		return nil
	}
	if err := r.saveSeen(); err != nil {
		return err
	}
	return r.create()
}
