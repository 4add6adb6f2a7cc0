package edits

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A planner works a plan out. It writes nothing outside its scratch repository.
type planner struct {
	*scratch
	Plan
	files     *os.Root
	committed map[string]format.Change // what is checked out
	conflicts []string
}

// list returns the files of a commit.
func (p *planner) list(commit string) (map[string]format.Change, error) {
	out, err := p.git("", "ls-tree", "-r", "-z", "--full-tree", cmp.Or(commit, emptyTree))
	files := map[string]format.Change{}
	for entry := range strings.SplitSeq(out, "\x00") {
		facts, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			files[name] = format.Change{Path: name, Mode: fields[0], Blob: fields[2]}
		}
	}
	return files, err
}

// patch applies the patches to what is checked out, in the scratch index, and returns
// the files as they are to be. It leaves out those that are so already.
func (p *planner) patch(changes *format.Changes) (wanted []format.Change, err error) {
	base := p.committed
	if cmp.Or(changes.Base, emptyTree) != p.head {
		if base, err = p.list(changes.Base); err != nil {
			return nil, err
		}
	}
	var deleted, all strings.Builder
	patches := map[string]string{}
	for _, c := range changes.Files {
		now, _, _ := look(p.files, c.Path, p.head)
		if c.Deleted() {
			deleted.WriteString(c.Path + "\x00")
		}
		switch committed, tracked := p.committed[c.Path]; {
		case same(now, c):
		case c.Deleted() && tracked && committed != base[c.Path]:
			p.conflicts = append(p.conflicts, c.Path)
		case c.Deleted(), same(committed, c):
			wanted = append(wanted, c)
		default:
			patches[c.Path] = c.Patch
			all.WriteString(c.Patch)
		}
	}
	if len(patches) == 0 {
		return wanted, nil
	}
	_, err = p.git("", "read-tree", p.head)
	if err == nil && deleted.Len() > 0 {
		_, err = p.git(deleted.String(), "update-index", "--force-remove", "-z", "--stdin")
	}
	if err != nil {
		return nil, err
	}
	apply := []string{"apply", "--cached", "--whitespace=nowarn"}
	if _, err := p.git(all.String(), apply...); err != nil {
		for _, name := range slices.Sorted(maps.Keys(patches)) {
			if _, err := p.git(patches[name], apply...); err != nil {
				p.conflicts = append(p.conflicts, name)
				delete(patches, name)
			}
		}
	}
	results, err := p.changes(false)
	if err == nil && (len(results) != len(patches) || slices.ContainsFunc(results, func(c format.Change) bool { return patches[c.Path] == "" })) {
		err = errors.New("nothing was changed, as the snapshot's patches are not for the files that it lists")
	}
	return append(wanted, results...), err
}

// choose makes a step of each wanted file that differs, unless it has a local edit.
func (p *planner) choose(wanted []format.Change, h History) error {
	var unsure []format.Change
	var names strings.Builder
	for _, c := range wanted {
		now, _, err := look(p.files, c.Path, p.head)
		committed := p.committed[c.Path]
		switch {
		case err == nil && same(now, c):
			continue
		case !slices.Contains([]string{"", plainMode, executableMode, linkMode}, c.Mode):
			return fmt.Errorf("nothing was changed, as %q is to have the mode %s", c.Path, c.Mode)
		case err == nil && now.Blob == committed.Blob && (now.Mode == committed.Mode || !h.Carried(now)):
			if c.Mode == committed.Mode && c.Mode != linkMode && now.Mode != linkMode {
				c.Mode = now.Mode // if that differs, it was changed only here
			}
		case err == nil && h.Carried(now):
			p.Replaces = true
		case h.Had(format.Change{Path: c.Path, Mode: c.Mode, Blob: c.Blob}):
			continue
		case err == nil && !now.Deleted() && !committed.Deleted() && now.Mode != linkMode:
			unsure = append(unsure, committed)
			names.WriteString(quoted(c.Path) + "\n")
		default:
			p.conflicts = append(p.conflicts, c.Path)
		}
		p.steps = append(p.steps, step{Change: c})
	}
	if len(unsure) == 0 {
		return nil
	}
	// The user's line ends and filters may be all that sets these apart.
	out, err := p.tree.Git(worktree.Run{Limit: p.run.Limit, Stdin: names.String()}, "hash-object", "--stdin-paths")
	for i, blob := range strings.Fields(out) {
		if blob != unsure[i].Blob {
			p.conflicts = append(p.conflicts, unsure[i].Path)
		}
	}
	return err
}

// checkRoom finds what stands in the way of the files to be written, and is not removed first.
func (p *planner) checkRoom() {
	removed := map[string]bool{}
	for _, s := range p.steps {
		removed[s.Path] = s.Deleted()
	}
	for _, s := range p.steps {
		if s.Deleted() {
			continue
		}
		if in := obstacle(p.files, s.Path); in != "" {
			if !removed[in] {
				p.conflicts = append(p.conflicts, in)
			}
		} else if info, err := p.files.Lstat(s.Path); err == nil && info.IsDir() {
			fs.WalkDir(p.files.FS(), s.Path, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.IsDir() && !removed[name] {
					p.conflicts = append(p.conflicts, s.Path)
					return fs.SkipAll
				}
				return nil
			})
		}
	}
}

// fetch gives the steps their contents. A file that goes back to what is committed
// gets it as a checkout would.
func (p *planner) fetch() error {
	var asked strings.Builder
	var patched []*step
	for i := range p.steps {
		switch s := &p.steps[i]; {
		case s.Deleted():
		case s.Mode != linkMode && s.Change == p.committed[s.Path]:
			out, err := p.tree.Git(worktree.Run{Limit: p.run.Limit}, "cat-file", "--filters", "--path="+s.Path, s.Blob)
			s.content = []byte(out)
			if err != nil {
				return err
			}
		case !worktree.IsHash(s.Blob):
			return fmt.Errorf("nothing was changed, as the snapshot has no content for %q", s.Path)
		default:
			patched = append(patched, s)
			asked.WriteString(s.Blob + "\n")
		}
	}
	if len(patched) == 0 {
		return nil
	}
	out, err := p.git(asked.String(), "cat-file", "--batch=%(objectsize)")
	for i := 0; i < len(patched) && err == nil; i++ {
		header, rest, _ := strings.Cut(out, "\n")
		size, badSize := strconv.Atoi(header)
		if badSize != nil || size >= len(rest) {
			return fmt.Errorf("git has no content for %q", patched[i].Path)
		}
		patched[i].content, out = []byte(rest[:size]), rest[size+1:]
	}
	return err
}
