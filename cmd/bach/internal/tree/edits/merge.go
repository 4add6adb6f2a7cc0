package edits

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/tree/git"
)

// Merge joins what ours and theirs have changed since base. With a conflict it reports
// false, and returns the text with git's markers, or else whichever side has the file.
func (w *Workspace) Merge(base, ours, theirs *File) (merged *File, clean bool, err error) {
	switch {
	case Same(ours, theirs), Same(base, theirs):
		return ours, true, nil
	case Same(base, ours):
		return theirs, true, nil
	case ours == nil || theirs == nil, ours.isLink() || theirs.isLink():
		return cmp.Or(ours, theirs), false, nil
	}
	merged = &File{Mode: ours.Mode}
	if ours.executable() == base.executable() {
		merged.Mode = theirs.Mode
	}
	common := cmp.Or(base, new(File)).Data
	switch {
	case bytes.Equal(common, theirs.Data), bytes.Equal(ours.Data, theirs.Data):
		merged.Data = ours.Data
	case bytes.Equal(common, ours.Data):
		merged.Data = theirs.Data
	case slices.ContainsFunc([][]byte{common, ours.Data, theirs.Data}, isBinary):
		return ours, false, nil
	default:
		merged.Data, clean, err = w.mergeText(common, ours.Data, theirs.Data)
		return merged, clean, err
	}
	return merged, true, nil
}

// isBinary asks what git does.
func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

func (w *Workspace) mergeText(base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	if merged, made := w.merges[keyOf(base, ours, theirs)]; made {
		return merged, true, nil
	}
	dir, err := w.scratch()
	if err = cmp.Or(err, w.put("ours", string(ours)), w.put("base", string(base)),
		w.put("theirs", string(theirs))); err != nil {
		return nil, false, err
	}
	out, err := w.plain("", "merge-file", "-p", "-L", "here", "-L", "base", "-L", w.Theirs,
		filepath.Join(dir, "ours"), filepath.Join(dir, "base"), filepath.Join(dir, "theirs"))
	if conflicts := git.ExitCode(err); conflicts > 0 && conflicts < 128 {
		return []byte(out), false, nil
	}
	return []byte(out), true, err
}

// Over returns f with the permissions of the file that it replaces, but for whether it is executable.
func (f *File) Over(was *File) *File {
	if f == nil || f.isLink() || was == nil || was.isLink() {
		return f
	}
	mode := was.Mode &^ 0o111
	if f.executable() {
		mode |= mode & 0o444 >> 2
	}
	return &File{mode, f.Data}
}

// A Conflict names the files that could not be merged.
type Conflict []string

func (c Conflict) Error() string {
	return "nothing was changed, as both sides have changed these files: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(c))), ", ")
}
