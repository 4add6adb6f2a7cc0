package edits

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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
func (w *Workspace) entriesOnDisk(paths []string, committed map[string]entry) (map[string]entry, error) {
	var present []string
	seeds := map[string]entry{}
	for _, name := range paths {
		info, err := w.Stat(name)
		if err != nil {
			return nil, err
		}
		if info != nil {
			present, seeds[name] = append(present, name), committed[name]
		}
	}
	if len(present) == 0 {
		return map[string]entry{}, nil
	}
	if err := w.stage(seeds); err != nil {
		return nil, err
	}
	noLFS := []string{"filter.lfs.clean=", "filter.lfs.process=", "filter.lfs.required=false"}
	if _, err := w.asUser(noLFS, nulJoined(present), "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return w.staged(present)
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
			return targets.file(links[name]), nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		return &File{e.fileMode(), data}, err
	}, err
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
