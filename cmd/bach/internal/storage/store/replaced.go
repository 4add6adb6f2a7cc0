package store

import (
	"strconv"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/objects"
)

// The edits that an apply replaces belong to a safety snapshot. Nobody has asked for them to
// leave this machine, so they are kept outside the snapshot folder, named by the snapshot's time.

func (f Folder) replacedFile(h format.Header) disk.File {
	return f.home.File(disk.Replaced, strconv.FormatInt(int64(h.CreatedAt), 10))
}

// KeepReplaced takes the edits out of a safety snapshot, and makes them durable here.
func (f Folder) KeepReplaced(snap *format.Snapshot) error {
	changes, err := f.Patches(*snap.Summary.Changes)
	if err != nil {
		return err
	}
	changes.Pack = nil // the commits are in the repository
	kept := format.Snapshot{
		Header:  format.Header{Type: format.Auto, SessionID: snap.SessionID},
		Summary: format.Summary{Changes: changes},
	}
	data, err := kept.Encode()
	if err != nil {
		return err
	}
	object, err := objects.Pack(data)
	if err != nil {
		return err
	}
	snap.Summary.Changes = nil
	return f.replacedFile(snap.Header).Write(object.Packed())
}

// Replaced returns the edits of a safety snapshot, or nil if this machine does not have them.
func (f Folder) Replaced(h format.Header) *format.Changes {
	if h.Trigger != format.OnLoad || h.EditsID == "" {
		return nil
	}
	data, _ := objects.Salvage(f.replacedFile(h).Content()) // a damaged one does not decode
	kept, err := format.Decode(data)
	if err != nil {
		return nil
	}
	return kept.Summary.Changes
}
