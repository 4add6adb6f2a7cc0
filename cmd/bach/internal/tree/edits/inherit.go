package edits

import (
	"slices"

	"bach/format"
)

// Inherit records the edits of a format 1 snapshot as held. That format kept no versions, so the work tree that
// made or applied them has no other record of what both sides have had. A file that is as committed
// is passed over, as its edits may never have been here.
func (w *Workspace) Inherit(from Source, h *Held, now format.Time) error {
	var paths []string
	for _, c := range from.Files {
		if Allowed(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	base, err := w.entriesIn(from.Base, paths)
	if err != nil {
		return err
	}
	files, err := w.patched(from.Files, base)
	if err != nil {
		return err
	}
	committed, err := w.entriesIn(w.HeadCommit(), paths)
	if err != nil {
		return err
	}
	here, err := w.entriesOnDisk(paths, committed, h)
	if err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return here[name] == committed[name] })
	data, err := w.load(files)
	for i := 0; i < len(paths) && err == nil; i++ {
		name := paths[i]
		v := h.keep(data.file(files[name]), version{sender(from.Row): from.Order}, base[name].id)
		h.Files[name] = &history{Key: newKey(), Versions: []held{v}, At: now, Branch: from.Branch}
	}
	return err
}
