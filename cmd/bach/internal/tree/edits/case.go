package edits

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"bach/cmd/bach/internal/tree/git"
)

// On a disk that ignores case, a name stands for its file however that is spelled there, as it does for git. Only
// where several names of one file are in play, as after git mv readme.md README.md, do they have to be told apart.
// Those are twins, and exactly one of them has the file.

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// SetTwins notes which of some names are twins.
func (w *Workspace) SetTwins(paths []string) {
	if !w.foldsCase {
		return
	}
	w.twins = map[string][]string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		w.twins[fold(name)] = append(w.twins[fold(name)], name)
	}
}

// WithTwins is SetTwins for some names and for any other spelling of them that git tracks. It returns all of those.
func (w *Workspace) WithTwins(paths []string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, w.trackedAs(paths)))))
	w.SetTwins(all)
	return all
}

// trackedAs returns git's spellings of those of the names that it tracks.
func (w *Workspace) trackedAs(paths []string) []string {
	if !w.foldsCase || len(paths) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	for _, name := range paths {
		wanted[fold(name)] = true
	}
	out, _ := w.Git(git.Run{Limit: w.Limit, Config: w.quiet()}, "ls-files", "-z") // failing that, there are none
	return slices.DeleteFunc(nulSplit(out), func(name string) bool { return !wanted[fold(name)] })
}

func (w *Workspace) twinsOf(name string) []string {
	if twins := w.twins[fold(name)]; len(w.twins) > 0 && len(twins) > 1 {
		return twins
	}
	return nil
}

// isShadowed reports whether a twin of a name has its file.
func (w *Workspace) isShadowed(name string) bool {
	twins := w.twinsOf(name)
	return twins != nil && closest(twins, w.spelling(name)) != name
}

// HolderOf returns the twin of a name that has its file, or else the name.
func (w *Workspace) HolderOf(name string) string {
	for _, twin := range w.twinsOf(name) {
		if info, _ := w.Stat(twin); info != nil {
			return twin
		}
	}
	return name
}

// closest returns the twin that is spelled as a file is on disk, or else the one whose last part is.
func closest(twins []string, onDisk string) string {
	for _, part := range []func(string) string{path.Clean, path.Base} {
		matches := func(twin string) bool { return norm.NFC.String(part(twin)) == norm.NFC.String(part(onDisk)) }
		if i := slices.IndexFunc(twins, matches); i >= 0 {
			return twins[i]
		}
	}
	return twins[0]
}

// spelling returns a name as the disk has it, as far as it exists.
func (w *Workspace) spelling(name string) string {
	spelled := "."
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(w.files.FS(), spelled) // a folder that is not there spells nothing
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return fold(e.Name()) == fold(part) }); i >= 0 {
			part = entries[i].Name()
		}
		spelled = path.Join(spelled, part)
	}
	return spelled
}

// Respell returns names that a person or an agent has typed, each as git's status has it: as one of the known names,
// as it is tracked, or as it is on disk.
func (w *Workspace) Respell(typed, known []string) []string {
	if !w.foldsCase || len(typed) == 0 {
		return typed
	}
	spelled := slices.Clone(typed)
	tracked := sync.OnceValue(func() []string { return w.trackedAs(typed) })
	for i, name := range typed {
		spellings := func(names []string) []string {
			return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return fold(other) != fold(name) })
		}
		twins := spellings(known)
		if len(twins) == 0 {
			twins = spellings(tracked())
		}
		if spelled[i] = w.spelling(name); len(twins) > 0 {
			spelled[i] = closest(twins, spelled[i])
		}
	}
	return spelled
}
