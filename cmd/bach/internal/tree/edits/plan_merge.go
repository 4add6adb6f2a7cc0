package edits

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/format"
)

// merge works out each file, and the steps that put it on disk.
func (p *planning) merge(now format.Time) error {
	sights := map[string]sight{}
	for _, name := range p.paths {
		sights[name] = sight{p.data.file(p.ours[name]), p.committed[name].id, p.ours[name] == p.committed[name]}
	}
	p.held.note(p.Workspace, now, sights)
	if p.Switch != "" {
		if err := p.findDisturbed(); err != nil {
			return err
		}
	}
	sides := make([][3]*File, len(p.paths))
	for i, name := range p.paths {
		var err error
		if sides[i], err = p.sidesOf(name); err != nil {
			return err
		}
	}
	p.followRespelling(sides)
	p.mergeInAdvance(sides)
	results := map[string]*File{}
	for i, name := range p.paths {
		result, err := p.mergeFile(name, sides[i])
		if err != nil {
			return err
		}
		results[name] = result
	}
	p.leaveTwins(results)
	for _, name := range p.paths {
		result, here := results[name], sights[name]
		m := merged{path: name, sight: sight{result, p.next[name].id, Same(result, p.data.file(p.next[name]))}}
		p.differs = p.differs || !Same(result, p.data.file(p.theirs[name]))
		if v := p.versionOf(name); v != nil && !p.from.Here && !slices.Contains(p.Unchosen, name) {
			m.theirs = p.held.keep(p.data.file(p.theirs[name]), v, p.base[name].id)
			if p.from.Line == format.HandOffLine {
				m.theirs.Handed = p.theirs[name].id
			}
		}
		if p.merged = append(p.merged, m); Same(result, here.file) {
			delete(results, name)
			continue
		}
		p.Replaces = p.Replaces || !here.clean
		if _, advances := p.advanced[name]; m.clean && !here.clean && !advances {
			p.Reverted = append(p.Reverted, name)
		}
	}
	return p.addSteps(results)
}

// sidesOf returns a file's merge base, ours and theirs.
func (p *planning) sidesOf(name string) ([3]*File, error) {
	ours, theirs := p.data.file(p.ours[name]), p.data.file(p.theirs[name])
	if p.Forward != "" && !p.goesToBase() && p.ours[name] == p.committed[name] { // the branch is ahead of the edits
		ours = p.data.file(p.next[name])
	}
	if p.committedSinceThen(name) {
		return [3]*File{theirs, ours, theirs}, nil
	}
	base, err := p.mergeBase(name)
	return [3]*File{base, ours, theirs}, err
}

func (p *planning) mergeFile(name string, sides [3]*File) (*File, error) {
	base, ours, theirs := sides[0], sides[1], sides[2]
	result, clean, err := p.Merge(base, ours, theirs)
	if err != nil || clean {
		return result, err
	}
	if p.defers(name) {
		return ours, nil
	}
	unmarkable := ours != nil && theirs != nil && Same(result, ours)
	if unmarkable && p.ours[name] == p.committed[name] && p.committed[name] == p.base[name] { // this side has given way
		return theirs, nil
	}
	if p.Conflicts = append(p.Conflicts, name); unmarkable {
		p.Unchosen = append(p.Unchosen, name)
	}
	return result, nil
}

// followRespelling merges a file that one side has renamed in case with the other side's edits of the old name, as
// this disk cannot keep the two apart.
func (p *planning) followRespelling(sides [][3]*File) {
	const base, ours, theirs = 0, 1, 2
	for o, name := range p.paths {
		for _, twin := range p.twinsOf(name) {
			t := slices.Index(p.paths, twin)
			if t < 0 || sides[o][ours] == nil || sides[o][theirs] != nil || sides[t][theirs] == nil ||
				sides[t][ours] != nil {
				continue
			}
			switch here, there := sides[o], sides[t]; {
			case here[base] != nil && there[base] == nil: // they have renamed it
				sides[o], sides[t] = [3]*File{}, [3]*File{here[base], here[ours], there[theirs]}
			case here[base] == nil && there[base] != nil:
				sides[o], sides[t] = [3]*File{there[base], here[ours], there[theirs]}, [3]*File{}
			}
		}
	}
}

// leaveTwins keeps out a file whose name this disk cannot tell from another's. The one that is here stays.
func (p *planning) leaveTwins(results map[string]*File) {
	for _, name := range p.paths {
		twins := slices.DeleteFunc(slices.Clone(p.twinsOf(name)), func(twin string) bool { return results[twin] == nil })
		if len(twins) < 2 || results[name] == nil {
			continue
		}
		isHere := func(twin string) bool { return p.ours[twin].mode != "" }
		if stays := twins[max(0, slices.IndexFunc(twins, isHere))]; stays != name {
			reason := "this disk cannot tell its name from " + stays
			p.LeftAlone, results[name] = append(p.LeftAlone, format.LeftOut{Path: name, Reason: reason}), nil
			delete(p.changes, name)
		}
	}
}

// versionOf returns the sender's version of a file, or nil. In format 1 each
// snapshot of a work tree went on from its earlier ones.
func (p *planning) versionOf(name string) version {
	c, named := p.changes[name]
	switch {
	case !named:
		return nil
	case c.Version == "":
		return version{sender(p.from.Row): max(p.from.Order, 1)} // a hand-off has no order until it is taken in
	}
	return parseVersion(c.Version)
}

// committedSinceThen reports whether a carried file, or its deletion, is in this branch's history already,
// so that what has become of it since stands.
func (p *planning) committedSinceThen(name string) bool {
	theirs := p.theirs[name]
	if deleted := theirs.mode == "" && p.base[name].mode != ""; deleted && p.committed[name].mode == "" {
		// It has been made again here, which the sender does not know.
		return !p.goesToBase() && !p.from.Here && !p.held.isKnownTo(name, p.versionOf(name))
	}
	if theirs == p.base[name] || theirs.mode == "" || theirs.id == p.base[name].id || len(p.data[theirs.id]) == 0 {
		return false
	}
	// Another work tree's new file may share only its name with one that came and went here.
	return p.past.had[[2]string{name, theirs.id}] ||
		p.from.Here && p.past.added[name] && p.committed[name].mode == "" && p.base[name].mode == ""
}

// mergeBase returns the last content of a file that both sides are known to have had. The
// sender has had every line of it, so a merge removes none that the sender never had.
func (p *planning) mergeBase(name string) (*File, error) {
	commit := p.base[name]
	if p.goesToBase() {
		commit = p.committed[name]
	}
	if returned := p.handedOff(name); len(returned) > 0 {
		return p.joined(name, returned, commit)
	}
	if p.ahead.had[[2]string{name, p.ours[name].id}] && p.ours[name] != p.committed[name] {
		// the sender has committed what is here
		return p.data.file(p.ours[name]), nil
	}
	if p.from.Here {
		last, applied := p.held.LastApplied[name]
		if f, known := p.held.file(last); applied && known &&
			(p.ours[name] != p.committed[name] || p.from.Trigger == format.OnLoad) {
			return f, nil
		}
	}
	if v := p.versionOf(name); v != nil && !p.from.Here {
		if p.held.supersedes(name, v) { // perhaps by way of a third work tree, so that it is not held here
			return p.moved(p.held.keep(p.data.file(p.theirs[name]), v, p.base[name].id), commit)
		}
		return p.joined(name, p.held.common(name, v), commit)
	}
	return p.data.file(commit), nil
}

// handedOff returns the latest version of a file that this work tree has handed off, and that the sender has had.
func (p *planning) handedOff(name string) []held {
	f, from := p.held.Files[name], strings.Fields(p.changes[name].Handed)
	if f == nil || f.Stashed || len(from) == 0 || p.from.Line != format.HandOffLine {
		return nil
	}
	for _, v := range slices.Backward(f.Versions) {
		if file, known := p.held.file(v); known && file != nil && slices.Contains(from, p.BlobID(file.Data)) {
			return []held{v}
		}
	}
	return nil
}

// joined returns one file of the versions that both sides have had, over a commit that both have.
func (p *planning) joined(name string, versions []held, commit entry) (*File, error) {
	if len(versions) == 0 {
		return p.data.file(commit), nil
	}
	file, err := p.moved(versions[0], commit)
	for i := 1; i < len(versions) && err == nil; i++ { // each side has applied the other's at once
		before, errBefore := p.joined(name, p.held.common(name, parseVersion(versions[0].Version),
			parseVersion(versions[i].Version)), commit)
		other, errOther := p.moved(versions[i], commit)
		both, clean, errBoth := p.Merge(before, file, other)
		if err = cmp.Or(errBefore, errOther, errBoth); !clean {
			return before, err
		}
		file = both
	}
	return file, err
}

// moved returns a version as it would be over another commit, or that commit's file if it does not fit there.
func (p *planning) moved(v held, commit entry) (*File, error) {
	file, known := p.held.file(v)
	if !known {
		return p.data.file(commit), nil
	}
	if v.Over == commit.id {
		return file, nil
	}
	var over entry
	if v.Over != "" {
		over = entry{cmp.Or(commit.mode, plainMode), v.Over}
	}
	old, err := p.load(map[string]entry{"": over})
	if err != nil { // git has dropped it
		return p.data.file(commit), nil
	}
	both, clean, err := p.Merge(old.file(over), file, p.data.file(commit))
	if !clean {
		both = p.data.file(commit)
	}
	return both, err
}

// addSteps puts the results on disk as git would check them out. Between like clones, a
// file that is the sender's alone gets the sender's bytes.
func (p *planning) addSteps(results map[string]*File) error {
	like := p.from.LineEnds == p.lineEnds()
	asIs, entries, merged := map[string]*File{}, map[string]entry{}, map[string]Loader{}
	for name, f := range results {
		c := p.changes[name]
		switch carried := Same(f, p.data.file(p.theirs[name])); {
		case f == nil, f.isLink(), carried && like && c.Mode != "" && c.OnDisk == "":
			asIs[name] = f
		case carried && like && c.OnDisk == "crlf":
			asIs[name] = &File{f.Mode, withCRLF(f.Data)}
		case carried:
			entries[name] = p.theirs[name]
		case p.isAsInGit(name):
			asIs[name] = f
		default:
			merged[name] = f.Loader()
		}
	}
	stored, err := p.store(merged)
	if err != nil {
		return err
	}
	maps.Copy(entries, stored)
	checkedOut, err := p.checkOut(entries)
	if err != nil {
		return err
	}
	for name := range results {
		f, ready := asIs[name]
		if !ready {
			f, err = checkedOut(name)
		}
		was, unread := p.Read(name, format.MaxBlob)
		if err = cmp.Or(err, unread); err != nil {
			return err
		}
		if f != nil && !f.isLink() {
			f = p.withMode(name, &File{results[name].Mode, f.Data}, was)
		}
		f = p.asLinksAre(f)
		if f != nil || was != nil {
			p.Steps = append(p.Steps, Step{Path: name, Was: was.Loader(), Now: f.Loader()})
		}
	}
	return nil
}

// isAsInGit reports whether a file has whole lines here, and the very bytes that git would commit.
func (p *planning) isAsInGit(name string) bool {
	data, isKnown := p.known[p.ours[name].id]
	return isKnown && bytes.Contains(data, []byte("\n"))
}

// withMode changes the permissions of a file that is here only if its mode has changed for git.
func (p *planning) withMode(name string, f, was *File) *File {
	switch {
	case was != nil && !was.isLink() && f.executable() == p.data.file(p.ours[name]).executable():
		return &File{was.Mode, f.Data}
	case was != nil && !was.isLink():
		return f.Over(was)
	case p.changes[name].Private:
		return &File{f.Mode & 0o700, f.Data}
	}
	return &File{f.Mode &^ p.umask(), f.Data}
}

// umask returns the permissions that the user's new files go without.
func (w *Workspace) umask() fs.FileMode {
	dir, err := w.scratch()
	if err != nil {
		return 0o077
	}
	probe := filepath.Join(dir, "umask")
	os.Mkdir(probe, 0o777) // it may be there already
	info, err := os.Stat(probe)
	if err != nil {
		return 0o077
	}
	return ^info.Mode() & 0o777
}
