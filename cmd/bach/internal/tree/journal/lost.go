package journal

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// Lost is one file's part in a loss: the work, and what it can be merged from.
type Lost struct {
	Work  Ref  `json:"work"`
	Base  Ref  `json:"base,omitzero"`  // what the work was made from
	After Ref  `json:"after,omitzero"` // what overwrote it, unless that is git's version or nothing
	Rank  Rank `json:"rank,omitempty"`
}

// A Rank says how much a lost file matters. The zero Rank is work that the next agent is told of.
type Rank string

// The lesser ranks. None of them is told, and undo goes to them only when there is no other loss.
const (
	Tidied     Rank = "tidied"     // its session made it and removed it by name within one turn
	Minor      Rank = "minor"      // it comes back with any other file of its step
	Incidental Rank = "incidental" // likewise, but by itself it is no loss
)

// lostOf returns what an author has lost by changing some files.
func (q *inquiry) lostOf(paths []string, by Author) map[string]Lost {
	var works []work
	lost := map[string]Lost{}
	for _, name := range paths {
		old := q.latest.Files[name]
		if old.Ignored && q.losesIgnored(name, by) {
			works = append(works, work{name: name, version: Ref{Version: old}})
		} else if edited, atRisk := q.atRisk(name, by); !old.Ignored && atRisk {
			works = append(works, work{name, q.baseOf(name), Ref{Version: old}, edited})
		}
	}
	if len(works) == 0 {
		return nil
	}
	fates := q.fates(works, by)
	for _, w := range works {
		f, now := fates[w.name], q.o.Files[w.name]
		l := Lost{Work: Ref{Version: w.version.lasting()}, Base: w.base, Rank: q.rankOf(w.name, by)}
		if now.Mode != 0 && (!q.reset[w.name] || now.Ignored) {
			l.After = Ref{Version: now.lasting()}
		}
		if f.place == inCopy || f.place == elsewhere {
			q.passOn(w, by)
		}
		switch {
		case w.version.Ignored && f.place == inPlace && now.exists(): // losesIgnored has judged that
			lost[w.name] = l
		case f.place == nowhere:
			lost[w.name] = l
		case f.place == inCopy:
			l.Rank = Incidental
			lost[w.name] = l
		case f.place == inStash || f.place == inCommit:
			q.parked = append(q.parked, Parked{w.name, f.commit, f.place == inStash, q.Now(), l.Work, l.Base})
		}
	}
	// A file that has been moved over lost work would be lost in turn when that comes back.
	for _, w := range works {
		usurps := func(l Lost) bool { return !l.After.Sum.IsZero() && l.After.Sum == w.version.Sum }
		if fates[w.name].place == elsewhere && slices.ContainsFunc(slices.Collect(maps.Values(lost)), usurps) {
			lost[w.name] = Lost{Work: Ref{Version: w.version.lasting()}, Base: w.base, Rank: Incidental}
		}
	}
	return q.hold(lost)
}

// passOn makes the files that an older work has gone into its heirs, so that removing them is no tidying up.
func (q *inquiry) passOn(w work, by Author) {
	if w.version.Authored.IsZero() || w.version.MadeIn != 0 && w.version.MadeIn == by.turn() {
		return
	}
	added := sync.OnceValue(func() lines {
		data, _ := q.Content(w.version.Sum) // without it, only a whole copy is known
		return wordLines(&edits.File{Data: data})
	})
	for name, v := range q.o.Files {
		if v.MadeIn == 0 || name == w.name {
			continue
		}
		if v.Sum == w.version.Sum || !q.latest.lists(name) && len(q.arrivals().byFile[name].and(added())) > 0 {
			v.MadeIn, v.Origin, v.Authored = 0, "", cmp.Or(v.Authored, w.version.Authored)
			q.o.Files[name], q.heirs = v, append(q.heirs, name)
		}
	}
}

// atRisk reports whether a change may have taken away a file's uncommitted work, and whether it was an edit of it.
// It spares the usual changes any call of git.
func (q *inquiry) atRisk(name string, by Author) (edited, atRisk bool) {
	old, now := q.latest.Files[name], q.o.disk[name].Version
	switch {
	case !old.exists() || old.Origin == Merged || by.Kind == Edit:
		return false, false
	case isFolder(name):
		return false, !now.exists() && !isOutput(name, false)
	case !now.exists() || q.reset[name] && !slices.Contains(q.committed(), name):
		return false, true
	case !q.o.lists(name): // it is as committed
		return q.committedWhole(name), true
	case now.Unread || old.Unread: // only the plainest cases can be told without their contents
		isReplaced := slices.Contains(by.targets, name) && (old.Unread || !old.Authored.IsZero())
		return false, by.isAgent() && (isReplaced && old.Unread != now.Unread || now.Sum == format.Sum(nil))
	}
	was, is := &edits.File{}, &edits.File{}
	mayBeGits := slices.Contains(q.latest.Unwatched, name) || q.o.listing[name].staging == repo.AllStaged
	if by.isAgent() || mayBeGits {
		was.Data, _ = q.Content(old.Sum) // without it nothing is missing, or can be brought back
		is.Data, _ = q.Content(now.Sum)
	}
	if len(exactLines(was).minus(exactLines(is))) == 0 {
		return false, false
	}
	if w, inner := q.repositoryOf(name); mayBeGits && w != nil {
		if w.InHistory(map[string]string{inner: w.BlobID(is.Data)})[inner] == edits.UnderItsName {
			return false, true
		}
	}
	return true, by.isAgent() && (!old.Authored.IsZero() || isBlank(is))
}

// committedWhole reports whether the step has committed a file as it was on disk, and left it so.
func (q *inquiry) committedWhole(name string) bool {
	isLast := func(k keeper) bool { return k.place == inCommit && k.commit == q.o.Head && k.whole }
	return !q.latest.Files[name].PartlyStaged && slices.ContainsFunc(q.keepers(name), isLast) &&
		slices.Contains(q.committed(), name)
}

// losesIgnored reports whether an ignored file was removed, or replaced whole by an agent.
func (q *inquiry) losesIgnored(name string, by Author) bool {
	old, now := q.latest.Files[name], q.o.disk[name].Version
	switch {
	case isOutput(name, true):
		return false
	case !now.exists():
		return true
	case !by.isAgent() || old.Authored.IsZero() && !secret.InName(name) && !within(by.targets, name):
		return false
	}
	whole := within(by.targets, name)
	was, is := &edits.File{}, &edits.File{}
	var held bool
	if was.Data, held = q.Content(old.Sum); !held {
		return whole
	}
	if is.Data, held = q.Content(now.Sum); !held || was.IsBinary() {
		return whole && held || held && 2*len(is.Data) < len(was.Data)
	}
	written := wordLines(was)
	missing := written.missing(nil, is)
	if old.Authored.IsZero() && !secret.InName(name) { // as a report that a command writes again, unless it is emptied
		return isBlank(is) && !isBlank(was)
	}
	return len(missing) > 0 && (whole || by.Kind != Edit && !written.mostlyKept(missing))
}

func (q *inquiry) rankOf(name string, by Author) Rank {
	old := q.latest.Files[name]
	isOwn := old.MadeIn != 0 && old.MadeIn == by.turn() && !q.o.disk[name].exists()
	named := within(by.targets, name)
	switch {
	case q.isUninstall(name, by):
		return Incidental
	case isOutput(name, false) && old.Authored.IsZero() && old.MadeIn == 0 && slices.Contains(by.targets, name):
		return Minor
	case isDatabaseLog(name), isOutput(name, false) && old.Authored.IsZero():
		return Incidental
	case isOwn && slices.Contains(by.targets, name):
		return Tidied
	case isOwn && named && !slices.Contains(by.targets, "."), old.Origin == Usurps:
		return Minor
	case old.Ignored && old.Authored.IsZero() && !secret.InName(name) && q.o.disk[name].exists(): // a report may come out empty
		return Minor
	case isFolder(name), old.Ignored && (old.Unread || old.Authored.IsZero() && !named && !secret.InName(name)):
		return Minor
	}
	return ""
}

// isUninstall reports whether bach hooks uninstall may have removed a file.
func (q *inquiry) isUninstall(name string, by Author) bool {
	if !slices.Contains(q.Workspace.OwnFiles, name) || by.isAgent() && !strings.Contains(by.About, "uninstall") {
		return false
	}
	settings, _ := q.Content(q.latest.Files[name].Sum) // what is not held is a loss
	return bytes.Contains(settings, []byte("bach"))
}

// hold returns the files if they make a loss, having stored what only git has of them, since git may prune that.
func (q *inquiry) hold(lost map[string]Lost) map[string]Lost {
	if !slices.ContainsFunc(slices.Collect(maps.Values(lost)), func(l Lost) bool { return l.Rank != Incidental }) {
		return nil
	}
	read := q.reader(false)
	for name, l := range lost {
		read.want(name, l.Work, l.Base)
	}
	copyOf := func(name string, ref Ref, private bool) Ref {
		if ref.Commit == "" || q.ReadOnly || q.Workspace.Late() {
			return ref
		}
		f, held := read.file(name, ref)
		if held && f == nil {
			return Ref{}
		}
		if !held || len(f.Data) > maxFile || q.Rules.InFile(f.Data) {
			return ref
		}
		sum, sealed, ok := q.sumOf(f.Data, private || secret.InName(name))
		if !ok || q.put(sum, f.Data, sealed) != nil { // git still has it
			return ref
		}
		return Ref{Version: Version{Mode: f.Mode, Sum: sum, Private: sealed}}
	}
	for name, l := range lost {
		l.Work, l.Base = copyOf(name, l.Work, false), copyOf(name, l.Base, l.Work.Private)
		lost[name] = l
	}
	return lost
}

// baseOf returns the commit that a file's work went on from. In a submodule that the step has checked out, that is
// the submodule's present one.
func (q *inquiry) baseOf(name string) Ref {
	dirOf := func(s State) string { return innermost(slices.Collect(maps.Keys(s.Submodules)), name) }
	if len(dirOf(q.o.State)) > len(dirOf(q.latest.State)) {
		return q.o.committed(name)
	}
	return q.latest.committed(name)
}
