package journal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// repositoryOf returns the repository that has a file, and the file's name in it. The repository is nil for a
// submodule that is not checked out.
func (j *Journal) repositoryOf(name string) (*edits.Workspace, string) {
	dir := innermost(j.Workspace.Entered, name)
	if dir == "" {
		return j.Workspace, name
	}
	return j.submodule(dir), strings.TrimPrefix(name, dir+"/")
}

func (j *Journal) submodule(dir string) *edits.Workspace {
	w, opened := j.submodules[dir]
	if root := j.Workspace.Path(dir); !opened && worktree.Enclosing(root) == root {
		tree := worktree.Tree{Root: root, GitRoot: root, Deadline: j.Workspace.Deadline}
		w, _ = edits.Open(tree, j.Workspace.Limit) // it then counts as not checked out
		if j.submodules == nil {
			j.submodules = map[string]*edits.Workspace{}
		}
		j.submodules[dir] = w
	}
	return w
}

// eachRepository calls do for each repository that has some of the files, with its path and their names in it.
func (j *Journal) eachRepository(paths []string, do func(w *edits.Workspace, prefix string, names []string) error) error {
	groups, prefixes := map[*edits.Workspace][]string{}, map[*edits.Workspace]string{}
	for _, name := range paths {
		if w, inner := j.repositoryOf(name); w != nil {
			groups[w], prefixes[w] = append(groups[w], inner), strings.TrimSuffix(name, inner)
		}
	}
	for w, names := range groups {
		if err := do(w, prefixes[w], names); err != nil {
			return err
		}
	}
	return nil
}

// ignoredNow returns those of the files that git ignores and does not track.
func (j *Journal) ignoredNow(paths []string) (map[string]bool, error) {
	all := map[string]bool{}
	return all, j.eachRepository(paths, func(w *edits.Workspace, prefix string, names []string) error {
		ignored, err := w.Ignored(names)
		for name := range ignored {
			all[prefix+name] = true
		}
		return err
	})
}

// differing returns the files in which two checkouts differ.
func (j *Journal) differing(a, b Commits) ([]string, error) {
	paths, err := j.Workspace.Differing(a.Head, b.Head)
	for dir, commit := range a.Submodules {
		if other, w := b.Submodules[dir], j.submodule(dir); err == nil && other != "" && w != nil {
			var inner []string
			inner, err = w.Differing(commit, other)
			for _, name := range inner {
				paths = append(paths, dir+"/"+name)
			}
		}
	}
	return paths, err
}

func lacks(w *edits.Workspace, commit string) bool {
	return len(w.Lacks([]format.Commit{{Hash: commit}}, w.Limit)) > 0
}

// A reader gives the files that Refs name. To keep the calls of git few, it is told beforehand which are wanted.
type reader struct {
	*Journal
	// raw means that committed files come as git stores them, which is quick but serves only for comparing.
	raw bool
	err error // git's first failure, other than lacking a commit

	gavePrivate map[string]bool // the files of which it has given a private version

	wanted    map[source][]string
	checkouts map[source]edits.Checkout
}

// A source is a commit of one repository. A raw reader gets all of a repository's at once.
type source struct {
	repository *edits.Workspace
	commit     string
}

func (j *Journal) reader(raw bool) *reader {
	return &reader{
		Journal: j, raw: raw,
		gavePrivate: map[string]bool{}, wanted: map[source][]string{}, checkouts: map[source]edits.Checkout{},
	}
}

func (r *reader) want(name string, refs ...Ref) {
	w, inner := r.repositoryOf(name)
	for _, ref := range refs {
		if from := (source{w, ref.Commit}); w != nil && ref.Commit != "" && ref.Sum.IsZero() {
			r.wanted[from] = append(r.wanted[from], inner)
			delete(r.checkouts, from)
		}
	}
}

// file returns nil for a file that is absent. It reports false if the content is not held.
func (r *reader) file(name string, ref Ref) (*edits.File, bool) {
	if ref.Private {
		r.gavePrivate[name] = true
	}
	if !ref.Sum.IsZero() {
		data, held := r.Content(ref.Sum)
		return &edits.File{Mode: ref.Mode, Data: data}, held
	}
	w, inner := r.repositoryOf(name)
	if ref.Unread || ref.Commit == "" || w == nil {
		return nil, !ref.Unread && ref.Commit == ""
	}
	from := source{w, ref.Commit}
	if _, fetched := r.checkouts[from]; !fetched {
		r.fetch(from)
	}
	if r.checkouts[from] == nil {
		return nil, false
	}
	f, err := r.checkouts[from](inner)
	r.err = cmp.Or(r.err, err)
	return f, err == nil
}

func (r *reader) fetch(from source) {
	if r.raw {
		r.fetchRaw(from.repository)
		return
	}
	checkout, err := from.repository.Committed(from.commit, r.wanted[from])
	if r.checkouts[from] = checkout; err != nil {
		if r.checkouts[from] = nil; !lacks(from.repository, from.commit) {
			r.err = cmp.Or(r.err, fmt.Errorf("read the checkpoint's commit: %w", err))
		}
	}
}

func (r *reader) fetchRaw(w *edits.Workspace) {
	sources := slices.DeleteFunc(slices.Collect(maps.Keys(r.wanted)), func(from source) bool {
		_, fetched := r.checkouts[from]
		return fetched || from.repository != w
	})
	var blobs []edits.Blob
	for _, from := range sources {
		for _, name := range union(r.wanted[from]) {
			blobs = append(blobs, edits.Blob{Commit: from.commit, Path: name})
		}
	}
	get, err := w.Blobs(blobs)
	r.err = cmp.Or(r.err, err)
	for _, from := range sources {
		r.checkouts[from] = func(name string) (*edits.File, error) {
			return get(edits.Blob{Commit: from.commit, Path: name}), nil
		}
	}
}
