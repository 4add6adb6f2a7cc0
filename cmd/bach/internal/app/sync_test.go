package app

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bach/cmd/bach/internal/app/travel"
	"bach/format/durable"
	"bach/objects"
)

func TestARedactionReachesAFolderWhoseFirstSyncWasKilled(t *testing.T) {
	const text = "heron-marmalade"
	for n, reached := int64(1), true; reached; n++ {
		dir, box := t.TempDir(), t.TempDir()
		p := at(dir, durable.Disk{}.Unflushed())
		save(p, text)
		travel.Sync(at(dir, dieAt(n, &reached)), travel.SyncRequest{Path: box})
		must(travel.Redact(at(dir, durable.Disk{}.Unflushed()), text, ""))
		filepath.WalkDir(box, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			if unpacked, _ := objects.Salvage(data); bytes.Contains(unpacked, []byte(text)) {
				t.Fatalf("step %d: %s holds it", n, path)
			}
			return nil
		})
	}
}

func TestASyncUnderWayLeavesAutomaticSyncStopped(t *testing.T) {
	dir, box := t.TempDir(), t.TempDir()
	p := at(dir, durable.Disk{})
	must(travel.Sync(p, travel.SyncRequest{Path: box, Auto: true}))
	save(p, "to be sent")
	var stop sync.Once
	meanwhile := durable.Disk{Fault: func(_ durable.Step, path string) error {
		if strings.Contains(path, filepath.Base(box)+string(filepath.Separator)+"objects") {
			stop.Do(func() { must(travel.StopAutoSync(at(dir, durable.Disk{}))) })
		}
		return nil
	}}
	if must(travel.Sync(at(dir, meanwhile), travel.SyncRequest{})); p.AutoSync() {
		t.Error("automatic sync is on again")
	}
}
