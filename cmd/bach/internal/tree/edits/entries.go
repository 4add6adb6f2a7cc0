package edits

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bach/format"
)

// An entry is a file as git lists it. The zero entry is an absent one.
type entry struct{ mode, id string }

// The modes that git gives to files.
const (
	plainMode      = "100644"
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

func (e entry) fileMode() fs.FileMode {
	switch e.mode {
	case linkMode:
		return fs.ModeSymlink
	case executableMode:
		return 0o755
	}
	return 0o644
}

// parseEntries reads what ls-tree or ls-files --stage prints, given the field of the ID.
func parseEntries(out string, idField int, paths []string) map[string]entry {
	wanted, entries := setOf(paths), map[string]entry{}
	for _, line := range nulSplit(out) {
		facts, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 && wanted[name] {
			entries[name] = entry{fields[0], fields[idField]}
		}
	}
	return entries
}

// entriesIn returns those of the paths that a commit has. The commit "" has none.
func (w *Workspace) entriesIn(commit string, paths []string) (map[string]entry, error) {
	if commit == "" || len(paths) == 0 {
		return map[string]entry{}, nil
	}
	out, err := w.asUser(nil, "", naming(paths, "ls-tree", "-r", "-z", commit)...)
	return parseEntries(out, 2, paths), err
}

// indexInfo spells entries for update-index --index-info, removals first.
func indexInfo(entries map[string]entry, hashLength int) string {
	var removals, others []string
	for name, e := range entries {
		if e.mode == "" {
			removals = append(removals, "0 "+strings.Repeat("0", hashLength)+"\t"+name)
		} else {
			others = append(others, e.mode+" "+e.id+"\t"+name)
		}
	}
	return nulJoined(append(removals, others...))
}

// stage makes the scratch index hold just these entries.
func (w *Workspace) stage(entries map[string]entry) error {
	dir, err := w.scratch()
	if err != nil {
		return err
	}
	os.Remove(filepath.Join(dir, "index")) // there is none at first
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(_ string, e entry) bool { return e.mode == "" })
	if len(entries) > 0 {
		_, err = w.plain(indexInfo(entries, 0), "update-index", "-z", "--index-info")
	}
	return err
}

func (w *Workspace) staged(paths []string) (map[string]entry, error) {
	out, err := w.plain("", "ls-files", "--stage", "-z")
	return parseEntries(out, 1, paths), err
}

// entriesOnDisk returns the files as git would commit them over those of a commit. What LFS
// keeps elsewhere is taken as it is.
func (w *Workspace) entriesOnDisk(paths []string, committed map[string]entry, held *Held) (map[string]entry, error) {
	var present []string
	seeds, noLinks, noModes := map[string]entry{}, w.Settings().IsFalse("core.symlinks"), w.Settings().IsFalse("core.filemode")
	for _, name := range paths {
		info, err := w.Stat(name)
		if err != nil {
			return nil, err
		}
		if info != nil {
			present, seeds[name] = append(present, name), committed[name]
		}
		// Where the disk cannot show a mode, git takes it from the index, and a carried file has none there.
		if f := held.Files[name]; info != nil && f != nil && !f.Clean && f.last().Mode != 0 && (noLinks || noModes) {
			seeds[name] = entry{(&File{Mode: f.last().Mode}).gitMode(), cmp.Or(committed[name].id, w.BlobID(nil))}
		}
	}
	if len(present) == 0 {
		return map[string]entry{}, nil
	}
	if modes := w.plainModes(present); modes != nil && !noLinks && !noModes {
		ids, err := w.asUser(noLFS, strings.Join(present, "\n")+"\n", "hash-object", "-w", "--stdin-paths")
		for i, id := range strings.Fields(ids) {
			seeds[present[i]] = entry{modes[i], id}
		}
		return seeds, err
	}
	if err := w.stage(seeds); err != nil {
		return nil, err
	}
	if _, err := w.asUser(noLFS, nulJoined(present), "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return w.staged(present)
}

var noLFS = []string{"filter.lfs.clean=", "filter.lfs.process=", "filter.lfs.required=false"}

// plainModes returns the modes of files that git can take in without an index, or nil if one is not such: a link, or
// one with carriage returns, whose fate may depend on what is committed. It keeps their contents for load.
func (w *Workspace) plainModes(paths []string) (modes []string) {
	if w.known == nil {
		w.known = contents{}
	}
	for _, name := range paths {
		f, err := w.Read(name, format.MaxBlob)
		isText := f != nil && !f.IsBinary()
		if err != nil || f == nil || f.isLink() || isText && bytes.Contains(f.Data, []byte("\r")) ||
			strings.ContainsAny(name, "\r\n\"") {
			return nil
		}
		modes, w.known[w.BlobID(f.Data)] = append(modes, f.gitMode()), f.Data
	}
	return modes
}

// contents holds what git has under its IDs.
type contents map[string][]byte

func (c contents) file(e entry) *File {
	if e.mode == "" {
		return nil
	}
	return &File{e.fileMode(), c[e.id]}
}

// load returns the contents of the entries.
func (w *Workspace) load(lists ...map[string]entry) (contents, error) {
	c := contents{}
	var ids []string
	for _, entries := range lists {
		for _, e := range entries {
			if data, isKnown := w.known[e.id]; isKnown {
				c[e.id] = data
			}
			if _, asked := c[e.id]; !asked && e.mode != "" && e.mode != submoduleMode {
				ids, c[e.id] = append(ids, e.id), nil
			}
		}
	}
	if len(ids) == 0 {
		return c, nil
	}
	out, err := w.plain(strings.Join(ids, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	for i := 0; i < len(ids) && err == nil; i++ {
		header, rest, _ := strings.Cut(out, "\n")
		size, badSize := strconv.Atoi(header)
		if badSize != nil || size >= len(rest) {
			return nil, fmt.Errorf("this repository lacks git's object %s; in a partial clone, git cat-file -t %[1]s fetches it", ids[i])
		}
		c[ids[i]], out = []byte(rest[:size]), rest[size+1:]
	}
	return c, err
}

// A Checkout reads files that git has written out for it. It returns nil for any other.
type Checkout func(name string) (*File, error)

// checkOut has git write the entries as it would here, to the scratch directory.
func (w *Workspace) checkOut(entries map[string]entry) (Checkout, error) {
	regular, links := map[string]entry{}, map[string]entry{}
	for name, e := range entries {
		switch e.mode {
		case linkMode:
			links[name] = e
		case plainMode, executableMode:
			regular[name] = e
		}
	}
	var dir string
	targets, err := w.load(links)
	if err == nil && len(regular) > 0 {
		dir, err = w.writeOut(regular)
	}
	return func(name string) (*File, error) {
		e, isRegular := regular[name]
		if !isRegular {
			return w.asLinksAre(targets.file(links[name])), nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		return &File{e.fileMode(), data}, err
	}, err
}

// asLinksAre returns a link as git writes it where the disk has none: as a file that holds its target.
func (w *Workspace) asLinksAre(f *File) *File {
	if f.isLink() && w.Settings().IsFalse("core.symlinks") {
		return &File{0o644, f.Data}
	}
	return f
}

func (w *Workspace) writeOut(entries map[string]entry) (dir string, err error) {
	if err = w.stage(entries); err == nil {
		dir, err = os.MkdirTemp(w.scratchDir, "out")
	}
	if err == nil {
		_, err = w.asUser(nil, "", "checkout-index", "-a", "-f", "--prefix="+filepath.ToSlash(dir)+"/")
	}
	return dir, err
}

// Committed returns those of the paths that a commit has, as git would check them out.
func (w *Workspace) Committed(commit string, paths []string) (Checkout, error) {
	entries, err := w.entriesIn(commit, paths)
	if err != nil {
		return nil, err
	}
	return w.checkOut(entries)
}

// Differing returns the files in which two commits differ. The commit "" has none.
func (w *Workspace) Differing(a, b string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", a, b}
	switch {
	case a == b:
		return nil, nil
	case a == "" || b == "":
		args = []string{"ls-tree", "-r", "-z", "--name-only", a + b}
	}
	run := w.git
	if w.scratchDir != "" { // a snapshot's commits may lie there
		run = func(stdin string, args ...string) (string, error) { return w.asUser(nil, stdin, args...) }
	}
	out, err := run("", args...)
	return nulSplit(out), err
}

// store puts files into the scratch repository as they are, with one call of git.
func (w *Workspace) store(files map[string]Loader) (map[string]entry, error) {
	if len(files) == 0 {
		return map[string]entry{}, nil
	}
	dir, err := w.scratch()
	if err != nil {
		return nil, err
	}
	names, entries := slices.Sorted(maps.Keys(files)), map[string]entry{}
	var copies strings.Builder
	for i, name := range names {
		f, err := files[name]()
		path := filepath.Join(dir, "stored"+strconv.Itoa(i))
		if err = cmp.Or(err, os.WriteFile(path, f.Bytes(), 0o600)); err != nil {
			return nil, err
		}
		entries[name] = entry{mode: f.gitMode()}
		copies.WriteString(path + "\n")
	}
	ids, err := w.plain(copies.String(), "hash-object", "-w", "--no-filters", "--stdin-paths")
	for i, id := range strings.Fields(ids) {
		entries[names[i]] = entry{entries[names[i]].mode, id}
	}
	return entries, err
}
