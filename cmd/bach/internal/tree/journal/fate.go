package journal

import (
	"maps"
	"slices"

	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A work is a file's changes that no ref has: a version, and the one that it was made from.
type work struct {
	name          string
	base, version Ref
	// edited means that the file was changed further, rather than taken away or put back by git.
	edited bool
}

// A fate is what has become of a work.
type fate struct {
	place  place
	commit string // or the stash
}

type place int

const (
	nowhere   place = iota
	inPlace         // its file has it, or has gone on from it
	elsewhere       // the step has moved it to another file
	inStash
	inCommit // one that the step has made
	deleted  // the work was to delete a file, which is here again
	inCopy   // a copy of it is in another file, or in an older commit
)

// fates says what has become of each work. Nothing else decides that, and it judges by content alone.
// Where git fails to answer, a work counts as nowhere, so that it can be brought back.
func (q *inquiry) fates(works []work, by Author) map[string]fate {
	read, fates, ids := q.reader(true), map[string]fate{}, map[*edits.Workspace]map[string]string{}
	for _, w := range works {
		read.want(w.name, w.base, w.version)
		for _, keeper := range q.keepers(w.name) {
			read.want(w.name, Ref{Commit: keeper.commit})
		}
	}
	for _, w := range works {
		base, _ := read.file(w.name, w.base)
		version, held := read.file(w.name, w.version)
		if !held {
			fates[w.name] = q.fateOfUnread(w)
			continue
		}
		fates[w.name] = q.fateOf(read, w, by, base, version)
		repository, inner := q.repositoryOf(w.name)
		if fates[w.name].place == nowhere && w.version.Commit == "" && repository != nil && len(version.Bytes()) > 0 {
			if ids[repository] == nil {
				ids[repository] = map[string]string{}
			}
			ids[repository][inner] = repository.BlobID(version.Data)
		}
	}
	found := map[*edits.Workspace]map[string]edits.Presence{}
	for repository, byName := range ids {
		found[repository] = repository.InHistory(byName)
	}
	for _, w := range works {
		repository, inner := q.repositoryOf(w.name)
		in := found[repository][inner]
		if !q.onlyMode[w.name] && (in == edits.UnderItsName || in == edits.UnderAnother && w.version.Authored.IsZero()) {
			fates[w.name] = fate{place: inCopy}
		}
	}
	return fates
}

// fateOf looks for one work in its file, in the stashes, in the step's commits, and in other files.
func (q *inquiry) fateOf(read *reader, w work, by Author, base, version *edits.File) fate {
	survivesIn := func(f *edits.File, edited bool) bool {
		if edited && f != nil {
			return !q.destroys(by, w, base, version, f)
		}
		return hasAll(base, version, f) || goesOnFrom(base, version, f)
	}
	now, unread := q.Workspace.Read(w.name, maxFile)
	switch isCommitted := sameContent(version, base); {
	case isCommitted && (now == nil || unread != nil || w.edited || now.Mode&0o100 == version.Mode&0o100):
		return fate{place: inPlace}
	case isCommitted && w.version.Commit == "": // only its mode was changed
		q.onlyMode[w.name] = true
	case version == nil && now != nil:
		return fate{place: deleted}
	case version == nil, now != nil && isBlank(version), unread != nil && w.edited, survivesIn(now, w.edited):
		return fate{place: inPlace}
	}
	for _, keeper := range q.keepers(w.name) {
		f, _ := read.file(w.name, Ref{Commit: keeper.commit})
		switch {
		case keeper.commit == w.version.Commit || f == nil:
		case keeper.old && hasAll(base, version, f) && len(contentLines(version).minus(contentLines(base))) > 0:
			return keeper.fate
		case !keeper.old && sameContent(version, f):
			return keeper.fate
		case !keeper.old && !sameContent(base, f) && survivesIn(f, keeper.whole && !w.version.PartlyStaged):
			return keeper.fate
		}
	}
	if q.hasMoved(w, base, version, now == nil) || q.wentThroughStash(w) && q.inOtherWorkTree(w.name, base, version) {
		return fate{place: elsewhere}
	}
	// Two files that merely happen to be equal are each a work of its own.
	if other, isThere := q.copies()[w.version.Sum]; isThere && (other == Copied || w.version.Origin == Copied) {
		return fate{place: inCopy}
	}
	return fate{place: nowhere}
}

// fateOfUnread has only names and sizes to go by.
func (q *inquiry) fateOfUnread(w work) fate {
	if w.edited {
		return fate{place: inPlace}
	}
	for _, keeper := range q.keepers(w.name) {
		if !keeper.old && slices.Contains(q.filesOf(keeper.commit), w.name) {
			return keeper.fate
		}
	}
	for _, name := range q.o.changed {
		v := q.o.disk[name]
		if name != w.name && v.exists() && (w.version.Unread && v.Size == w.version.Size ||
			v.Sum == w.version.Sum && !v.Unread) {
			return fate{place: elsewhere}
		}
	}
	return fate{place: nowhere}
}

// destroys reports whether an agent's command, by changing a file to f, has removed more than half of the
// uncommitted lines that a person or an edit tool wrote in it.
func (q *inquiry) destroys(by Author, w work, base, version, f *edits.File) bool {
	switch {
	case !by.isAgent() || sameContent(version, f):
		return false
	case isBlank(f): // as by sed s/a/b/ f > f
		return !isBlank(version)
	case w.version.Authored.IsZero():
		return false
	case version.IsBinary(): // a database changes in place
		return slices.Contains(by.targets, w.name) || 2*len(f.Data) < len(version.Data)
	}
	written := wordLines(version).minus(wordLines(base))
	if authored, held := q.Content(w.version.Authored); held {
		written = written.and(wordLines(&edits.File{Data: authored}))
	}
	return !written.mostlyKept(written.missing(base, f))
}

// hasMoved reports whether the step has put a work into other files.
func (q *inquiry) hasMoved(w work, base, version *edits.File, isGone bool) bool {
	arrived := q.arrivals()
	if to, found := arrived.sums[format.Sum(version.Data)]; found && to != w.name && len(version.Data) > 0 {
		return true
	}
	if len(version.Data) == 0 || version.IsBinary() {
		return isGone && len(version.Data) == 0 && arrived.sums[format.Sum(nil)] != ""
	}
	added := wordLines(version).minus(wordLines(base))
	if len(added) == 0 && isGone {
		added = wordLines(version)
	}
	missing := added.minus(added.gained(arrived, w.name))
	if isGone || w.edited {
		return 2*missing.count() < added.count()
	}
	return len(added) > 0 && len(missing) == 0
}

// wentThroughStash reports whether a work was in a stash, or the step has run git stash, which logs a reset.
func (q *inquiry) wentThroughStash(w work) bool {
	isStashing := func(move worktree.LogEntry) bool { return move.IsReset() && move.From == move.To }
	return w.version.Commit != "" || !w.version.Ignored && slices.ContainsFunc(q.moves, isStashing)
}

// inOtherWorkTree reports whether another work tree's file has a work, as after git stash pop there.
func (q *inquiry) inOtherWorkTree(name string, base, version *edits.File) bool {
	return !q.onlyMode[name] && slices.ContainsFunc(q.checkouts(), func(c worktree.Checkout) bool {
		tree, err := edits.Open(worktree.Tree{Root: c.Root, GitRoot: c.Root}, 0)
		if err != nil {
			return false
		}
		defer tree.Close()
		f, _ := tree.Read(name, maxFile) // one that cannot be read has none of it
		adds := len(contentLines(version).minus(contentLines(base))) > 0
		return adds && (hasAll(base, version, f) || goesOnFrom(base, version, f))
	})
}

// arrivals are what a step has added to files.
type arrivals struct {
	sums   map[format.Hash]string // of whole contents, with a file that has it
	lines  lines
	byFile map[string]lines
}

// findArrivals reads the files that the step has changed and not put back. A hook has time only for the first.
func (q *inquiry) findArrivals() arrivals {
	const most = 500
	a := arrivals{map[format.Hash]string{}, lines{}, map[string]lines{}}
	paths := filter(q.o.changed, func(name string) bool { return q.o.Files[name].Mode != 0 })
	paths, read := union(paths, q.committed()), q.reader(true)
	for _, name := range paths[:min(len(paths), most)] {
		read.want(name, q.latest.at(name))
	}
	for i, name := range paths {
		if v := q.o.Files[name]; i >= most && !v.Sum.IsZero() {
			a.sums[v.Sum] = name
		}
		if i >= most || q.Workspace.Late() && i > most/10 {
			continue
		}
		now, _ := q.Workspace.Read(name, maxFile) // one that cannot be read has gained nothing
		before, _ := read.file(name, q.latest.at(name))
		if now == nil || sameContent(now, before) {
			continue
		}
		if a.sums[format.Sum(now.Data)] = name; len(now.Data) <= smallFile && !now.IsBinary() && !q.byTool[name] {
			a.byFile[name] = wordLines(now).minus(wordLines(before))
			for line, n := range a.byFile[name] {
				a.lines[line] += n
			}
		}
	}
	return a
}

// findCopies returns the contents of the listed files, each with Copied if a command has made one of them so.
func (q *inquiry) findCopies() map[format.Hash]Origin {
	origins := map[format.Hash]Origin{}
	for v := range maps.Values(q.o.Files) {
		if !v.Sum.IsZero() && origins[v.Sum] != Copied {
			origins[v.Sum] = v.Origin
		}
	}
	return origins
}

// gained returns how often each of the lines has arrived in files other than one.
func (l lines) gained(a arrivals, except string) lines {
	counts := lines{}
	for line := range l {
		counts[line] = a.lines[line] - a.byFile[except][line]
	}
	return counts
}
