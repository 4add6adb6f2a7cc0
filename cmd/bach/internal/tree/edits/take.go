package edits

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Terms say what may be carried.
type Terms struct {
	Trim bool // leave out the largest files rather than fail
	// Stays means that the edits are for this work tree alone, which has the commits.
	Stays bool
	Rules redact.Rules
	Limit time.Duration // for each call of git
	Now   format.Time
	// Last is what this work tree took before. What is still the same is not made again.
	Last *format.Changes
}

// A taking is one call of Take.
type taking struct {
	*Workspace
	Terms
	changes format.Changes
	paths   []string
	held    *Held
}

// Take returns the edits and the unpushed commits, and records them in held.
func (d *Outgoing) Take(terms Terms, held *Held) (*format.Changes, error) {
	if terms.Stays && d.ahead != nil {
		return d.ahead()
	}
	return d.take(terms, held)
}

// TakeAhead begins a Take of edits that stay, whose result a later one returns. wait must be called.
func (d *Outgoing) TakeAhead(terms Terms, held *Held) (wait func() error) {
	var changes *format.Changes
	wait = parallel.Go(func() (err error) {
		changes, err = d.take(terms, held)
		return err
	})
	d.ahead = func() (*format.Changes, error) {
		err := wait()
		return changes, err
	}
	return wait
}

func (d *Outgoing) take(terms Terms, held *Held) (*format.Changes, error) {
	w, err := Open(d.tree, terms.Limit)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := w.CheckSettings(); err != nil {
		return nil, err
	}
	t := &taking{w, terms, format.Changes{Base: d.status.Git.Head, LeftOut: slices.Clone(d.leftOut)},
		slices.Clone(d.paths), held}
	if t.Last == nil || t.Last.Base != t.changes.Base {
		t.Last = new(format.Changes)
	}
	unpushed := func() []format.Commit { return nil }
	if !terms.Stays {
		unpushed = d.tree.Unpushed(terms.Limit)
	}
	defer unpushed() // git is waited for on every path
	// A large file that git has already may have a small patch.
	untracked := map[string]bool{}
	for name, is := range d.status.Untracked {
		untracked[FromTop(d.tree, name)] = is
	}
	_, err = t.fit(func(name string) int64 {
		if untracked[name] || d.sizes[name] > format.MaxBlob {
			return d.sizes[name]
		}
		return 0
	})
	if err = cmp.Or(err, t.leaveOutUnfit()); err != nil {
		return nil, err
	}
	files, sights, err := t.read(t.withTwins(t.earlier(held, d)))
	if err != nil {
		return nil, err
	}
	room, err := t.fit(func(name string) int64 { return weigh(files[name]) })
	if err != nil {
		return nil, err
	}
	var ignored []string
	for _, name := range d.status.Ignored {
		ignored = append(ignored, FromTop(d.tree, name)+name[len(strings.TrimSuffix(name, "/")):])
	}
	if err := t.keepRenamed(sights, ignored); err != nil {
		return nil, err
	}
	for _, left := range t.changes.LeftOut {
		delete(sights, left.Path)
	}
	held.note(w, terms.Now, sights)
	t.listFiles(files, sights, held)
	t.listClean(sights, held)
	for i, left := range t.changes.LeftOut {
		t.changes.LeftOut[i] = format.LeftOut{Path: secret.Mask(left.Path), Reason: secret.Mask(left.Reason)}
	}
	t.changes.LineEnds, t.changes.Operation = w.lineEnds(), w.Operation()
	return &t.changes, t.takeCommits(unpushed(), room)
}

func (t *taking) leaveOut(reason func(name string) string) {
	t.paths = slices.DeleteFunc(t.paths, func(name string) bool {
		why := reason(name)
		if why != "" {
			t.changes.LeftOut = append(t.changes.LeftOut, format.LeftOut{Path: name, Reason: why})
		}
		return why != ""
	})
}

// leaveOutUnfit keeps back what cannot be read, and the files that git would pass through
// a filter, which may be what encrypts them. LFS only stores them elsewhere.
func (t *taking) leaveOutUnfit() error {
	filters, err := t.filters(t.paths)
	t.leaveOut(func(name string) string {
		info, err := t.Stat(name)
		switch filter := filters[name]; {
		case t.hostRuns(name, false):
			return runReason
		case t.inOtherRepository(name):
			return "it lies in a repository of its own"
		case secret.InFile([]byte(name)):
			return "its name seems to hold a secret"
		case err != nil, info != nil && !readable(t.Path(name), info):
			return "it cannot be read"
		case info != nil && filter != "" && filter != "lfs":
			return "git passes it through the filter " + filter + ", which may encrypt it"
		}
		return ""
	})
	return err
}

// readable reports whether a file is a link, or a regular one that can be opened.
func readable(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return info.Mode().Type() == fs.ModeSymlink
	}
	f, err := os.Open(path)
	return err == nil && f.Close() == nil
}

func (w *Workspace) filters(paths []string) (map[string]string, error) {
	filters := map[string]string{}
	if len(paths) == 0 {
		return filters, nil
	}
	out, err := w.git(nulJoined(paths), "check-attr", "-z", "--stdin", "filter")
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) { // a path, the attribute, its value
		if len(answer) == 3 && answer[2] != "unspecified" && answer[2] != "unset" {
			filters[answer[0]] = answer[2]
		}
	}
	return filters, err
}

// earlier returns the files that had edits before, and that git now calls unchanged.
// One that git does not look at any more is not among them.
func (t *taking) earlier(held *Held, d *Outgoing) (paths []string) {
	named := setOf(d.paths)
	for _, left := range d.leftOut {
		named[left.Path] = true
	}
	for name := range held.Files {
		if rel, below := worktree.Below(d.tree.Root, t.Path(name)); below && !named[name] && !d.status.Ignores(rel) {
			paths = append(paths, name)
		}
	}
	hidden := t.hidden(paths)
	return slices.DeleteFunc(paths, func(name string) bool { return hidden[name] || t.inOtherRepository(name) })
}

// withTwins has all twins read from the disk, as git's status does not tell which of them is there. It returns the
// other earlier files.
func (t *taking) withTwins(earlier []string) []string {
	isLeftOut := map[string]bool{}
	for _, left := range t.changes.LeftOut {
		isLeftOut[fold(left.Path)] = t.foldsCase
	}
	for _, name := range t.WithTwins(slices.Concat(t.paths, earlier)) {
		if t.twinsOf(name) != nil && !isLeftOut[fold(name)] && !slices.Contains(t.paths, name) {
			t.paths = append(t.paths, name)
		}
	}
	slices.Sort(t.paths)
	return slices.DeleteFunc(earlier, func(name string) bool { return t.twinsOf(name) != nil || isLeftOut[fold(name)] })
}

// fit leaves out the largest files until the rest fit, if the terms allow, and returns the room that is left.
func (t *taking) fit(weight func(name string) int64) (room int64, err error) {
	room = format.MaxChanges
	for _, name := range t.paths {
		room -= weight(name)
	}
	largest := slices.SortedStableFunc(slices.Values(t.paths), func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })
	if room < 0 && !t.Trim {
		var names []string
		for _, name := range largest[:min(len(largest), 5)] {
			names = append(names, fmt.Sprintf("%s (%.1f MiB)", name, float64(weight(name))/(1<<20)))
		}
		return 0, fmt.Errorf("the uncommitted edits are over the limit of %d MiB; commit or ignore the largest: %s",
			format.MaxChanges>>20, strings.Join(names, ", "))
	}
	out := map[string]string{}
	for ; room < 0; largest = largest[1:] {
		room, out[largest[0]] = room+weight(largest[0]), "it is too large"
	}
	t.leaveOut(func(name string) string { return out[name] })
	return room, nil
}

// read returns the record of each file that differs from the commit, and a sight of those and the earlier ones.
func (t *taking) read(earlier []string) (map[string]format.Change, map[string]sight, error) {
	all := slices.Concat(t.paths, earlier)
	committed, err := t.entriesIn(t.changes.Base, all)
	if err != nil {
		return nil, nil, err
	}
	now, err := t.entriesOnDisk(t.paths, committed, t.held)
	if err != nil {
		return nil, nil, err
	}
	t.paths = slices.DeleteFunc(t.paths, func(name string) bool { return now[name] == committed[name] })
	for _, name := range earlier {
		now[name] = committed[name]
	}
	data, err := t.load(now)
	if err != nil {
		return nil, nil, err
	}
	files, err := t.patches(now)
	if err != nil {
		return nil, nil, err
	}
	sights := map[string]sight{}
	for _, name := range all {
		sights[name] = sight{data.file(now[name]), committed[name].id, now[name] == committed[name]}
	}
	reasons := make([]string, len(t.paths))
	err = parallel.Each(len(t.paths), runtime.GOMAXPROCS(0), func(i int) error {
		reasons[i] = t.objection(files[t.paths[i]], sights[t.paths[i]].file)
		return nil
	})
	objections := map[string]string{}
	for i, name := range t.paths {
		objections[name] = reasons[i]
	}
	t.leaveOut(func(name string) string { return objections[name] })
	return files, sights, err
}

// objection returns why a file must not travel, or "". It searches all that would be stored of it.
func (t *taking) objection(c format.Change, f *File) string {
	binary := f != nil && strings.Contains(c.Patch, binaryMark) // its patch cannot be searched
	switch {
	case t.Rules.InChange(c), binary && t.Rules.InFile(f.Data):
		return redact.Reason
	case f == nil, t.tookBefore(c):
		return ""
	case binary && secret.InFile(f.Data), patchHasSecret(c.Patch):
		return "it seems to hold a secret"
	}
	return ""
}

// tookBefore reports whether the same patch was taken last time, and so has been searched for secrets.
func (t *taking) tookBefore(c format.Change) bool {
	return slices.ContainsFunc(t.Last.Files, func(old format.Change) bool { return old.Path == c.Path && old.Patch == c.Patch && old.Version != "" })
}

func patchHasSecret(patch string) bool {
	return slices.ContainsFunc(redact.Sides(patch), func(side string) bool { return secret.InFile([]byte(side)) })
}

// listFiles fills in the files, deletions first.
func (t *taking) listFiles(files map[string]format.Change, sights map[string]sight, held *Held) {
	for _, name := range t.paths {
		c, forGit := files[name], sights[name].file
		c.Version, c.Handed = held.Files[name].last().Version, held.Files[name].handed()
		if f, _ := t.Read(name, format.MaxObject); f != nil && forGit != nil && !f.isLink() { // it has just been read
			c.Private = f.Mode&0o044 != 0o044 && runtime.GOOS != "windows"
			if !bytes.Equal(f.Data, forGit.Data) {
				c.OnDisk = "other"
			}
			if c.OnDisk != "" && bytes.Equal(f.Data, withCRLF(forGit.Data)) {
				c.OnDisk = "crlf"
			}
		}
		t.changes.Files = append(t.changes.Files, c)
	}
	slices.SortStableFunc(t.changes.Files, func(a, b format.Change) int { return cmp.Compare(min(len(a.Mode), 1), min(len(b.Mode), 1)) })
}

// listClean fills in the files whose edits were last taken back or committed, and forgets the older ones.
func (t *taking) listClean(sights map[string]sight, held *Held) {
	for name, s := range sights {
		if f := held.Files[name]; s.clean && f != nil && !f.Stashed && !t.Rules.InChange(format.Change{Path: name}) {
			t.changes.Clean = append(t.changes.Clean,
				format.Change{Path: name, Version: f.last().Version, Handed: f.handed()})
		}
	}
	clean := t.changes.Clean
	slices.SortFunc(clean, func(a, b format.Change) int {
		return cmp.Or(cmp.Compare(held.Files[b.Path].At, held.Files[a.Path].At), strings.Compare(a.Path, b.Path))
	})
	t.changes.Clean = clean[:min(len(clean), mostClean)]
	for _, c := range clean[len(t.changes.Clean):] {
		delete(held.Files, c.Path)
	}
}

func withCRLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// lineEnds is the same in clones that check files out alike.
func (w *Workspace) lineEnds() string {
	var words []string
	for _, s := range w.Settings() {
		if s.Key == "core.eol" || s.Key == "core.autocrlf" && s.Value != "false" {
			words = append(words, s.Key, s.Value)
		}
	}
	if runtime.GOOS == "windows" {
		words = append(words, "windows")
	}
	return strings.Join(words, " ")
}
