package journal

import (
	"cmp"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
)

// How many ignored files are looked at. Every hook takes the status of each.
const (
	smallFolder = 100  // files
	namedFolder = 2000 // files, if a removal names it
	mostIgnored = 1000 // files and folders, besides those that are named
	largeOutput = 200  // files, from which a folder of build output that git does not ignore counts as one
)

// A listing says which files are to be in a state, and how each is to be held.
type listing map[string]listed

type listed struct {
	ignored   bool
	untracked bool
	staging   repo.Staging
	limit     int64 // it is held up to this size
}

// listChanged adds the files that differ from the commit.
func (l listing) listChanged(status repo.Status, prefix string) {
	foreign := filter(status.Nested, func(dir string) bool { return !slices.Contains(status.Submodules, dir) })
	output := map[string]int{}
	for _, f := range status.Dirty {
		if status.Untracked[f.Path] {
			output[outputFolder(f.Path, false)]++
		}
	}
	for _, f := range status.Dirty {
		untracked := status.Untracked[f.Path]
		switch folder := outputFolder(f.Path, false); {
		case slices.Contains(status.Submodules, f.Path), within(foreign, f.Path):
		case !untracked && status.Ignores(f.Path): // as after git rm --cached
		case untracked && folder != "" && output[folder] >= largeOutput:
			l[prefix+folder] = listed{untracked: true}
		default:
			l[prefix+f.Path] = listed{untracked: untracked, staging: status.Staged[f.Path], limit: maxFile}
		}
	}
	for _, dir := range foreign {
		l[prefix+dir+"/"] = listed{untracked: true}
	}
	for _, name := range slices.Concat(status.Spared, status.NonUTF8) {
		l[prefix+name] = listed{limit: maxFile}
	}
}

// listIgnored adds the ignored files and small folders. The others are listed without being held, so that their
// loss can be named, and so that a rewind knows that they were there.
func (l listing) listIgnored(w *edits.Workspace, ignored []string) {
	ignored = filter(ignored, func(name string) bool { return !hasOutputEnding(name) })
	urgency := func(name string) int { // credentials first, and build output last
		switch {
		case isOutput(name, true):
			return 1 << 20
		case len(ignored) > smallFolder && secret.InName(name):
			return -1
		}
		return strings.Count(name, "/")
	}
	urgencies := map[string]int{}
	for _, name := range ignored {
		urgencies[name] = urgency(name)
	}
	slices.SortStableFunc(ignored, func(a, b string) int { return cmp.Compare(urgencies[a], urgencies[b]) })
	room := mostIgnored
	for _, name := range ignored[:min(len(ignored), 2*mostIgnored)] {
		files, whole := []string{name}, true
		if isFolder(name) && !isOutput(name, true) {
			files, whole = filesIn(w, name, min(room, smallFolder))
		}
		if room -= len(files); !whole || room < 0 || isOutput(name, true) {
			l[name], room = listed{ignored: true}, room+len(files)
			continue
		}
		for _, file := range files {
			l[file] = listed{ignored: true, limit: smallFile}
		}
	}
}

// listNamed has the ignored files that an edit or a removal names held up to the usual size.
func (l listing) listNamed(w *edits.Workspace, named []string, ignores func(name string) bool) {
	if len(named) == 0 {
		return
	}
	hold := func(name string) {
		if !isOutput(name, true) && edits.Writable(name) {
			l[name] = listed{ignored: true, limit: maxFile}
		}
	}
	var folders []string
	for _, name := range names(l) {
		switch {
		case !l[name].ignored || !within(named, strings.TrimSuffix(name, "/")):
		case isFolder(name):
			folders = append(folders, name)
		default:
			hold(name)
		}
	}
	for _, name := range named {
		if _, has := l[name]; !has && ignores(name) {
			hold(name)
			folders = append(folders, name+"/")
		}
	}
	for _, folder := range filter(folders, func(name string) bool { return !isOutput(name, true) }) {
		files, whole := filesIn(w, folder, namedFolder)
		if whole {
			delete(l, folder)
		}
		for _, name := range files {
			hold(name)
		}
	}
}

// filesIn returns some files below a folder, less build output, and whether those are all.
func filesIn(w *edits.Workspace, folder string, most int) (files []string, whole bool) {
	whole = true
	for queue, budget := []string{folder}, 2*most; len(queue) > 0; queue = queue[1:] {
		entries, all := readDir(w.Path(queue[0]), budget)
		if budget -= len(entries); !all || w.Late() {
			whole, queue = false, queue[:1]
		}
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == ".git" }) {
			whole = false // it is another repository, or a work tree with a journal of its own
			continue
		}
		for _, e := range entries {
			switch name := path.Join(queue[0], e.Name()); {
			case !edits.Writable(name):
			case e.IsDir() && all && !isOutput(name+"/", true):
				queue = append(queue, name+"/")
			case (e.Type().IsRegular() || e.Type() == os.ModeSymlink) && !hasOutputEnding(name):
				files = append(files, name)
			}
		}
	}
	return files[:min(len(files), most)], whole && len(files) <= most
}

// readDir returns the first entries of a directory, and whether those are all. It follows no link.
func readDir(path string, most int) (entries []os.DirEntry, all bool) {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return nil, false
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer dir.Close()
	entries, err = dir.ReadDir(max(most, 0) + 1)
	return entries, len(entries) <= most && (err == nil || err == io.EOF)
}
