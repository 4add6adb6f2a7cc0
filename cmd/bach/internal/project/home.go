package project

import (
	"fmt"
	"os"
	"path/filepath"

	"bach/cmd/bach/internal/redact"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/format/durable"
)

// Name is what the directory is called.
const Name = ".bach"

// A Home is a .bach directory, as one line of work sees it.
type Home struct {
	Path   string
	Line   format.Line
	Exists bool // whether Path is there yet
	Disk   durable.Disk
	Rules  redact.Rules // applied to all that is read and written
}

func (h *Home) file(name ...string) string { return filepath.Join(h.Path, filepath.Join(name...)) }

// Is tells our .bach from the unrelated one of the Python BACH.
func Is(dir string) bool {
	return Present(filepath.Join(dir, "snapshots")) || Present(filepath.Join(dir, stateName))
}

// Present reports whether anything has that path.
func Present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Create makes the directory if it is not there.
func (h *Home) Create() error {
	if h.Exists {
		return nil
	}
	return h.Complete()
}

// Complete adds what the directory lacks. It keeps a .gitignore that is there:
// a clone may have brought it.
func (h *Home) Complete() error {
	batch := h.Disk.Batch()
	var err error
	if ignore := h.file(".gitignore"); !Present(ignore) {
		err = batch.WriteFile(ignore, []byte("*\n"))
	}
	if err == nil {
		err = batch.MkdirAll(store.At(h.Path).Path())
	}
	if err == nil {
		err = batch.Commit()
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", h.Path, err)
	}
	h.Exists = true
	return nil
}

// trackSnapshots lets git see only files that never change, so that two
// branches that both saved cannot conflict.
const trackSnapshots = `# Written by bach init --git: only snapshots, blobs, deletions and redactions are tracked.
/*
!/.gitignore
!/.gitattributes
!/snapshots/
/snapshots/*
!/snapshots/objects/
!/snapshots/blobs/
!/snapshots/deleted/
!/snapshots/redactions/
` + durable.TempPrefix + "*\n"

// Track lets the repository carry the snapshots.
func (h *Home) Track() error {
	if err := h.Disk.WriteFile(h.file(".gitattributes"), []byte("* -text\n")); err != nil {
		return err
	}
	return h.Disk.WriteFile(h.file(".gitignore"), []byte(trackSnapshots))
}

// write replaces a file with what the redactions leave of data.
func (h *Home) write(disk durable.Disk, path string, data []byte) error {
	data, _ = h.Rules.Local(data)
	return disk.WriteFile(path, data)
}
