package edits

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"bach/format"
)

// keepRenamed leaves out the deletion of a file that may have been renamed to one which is left out, or the other
// side would have it under neither name. That goes for a file that was only ever carried, too.
func (t *taking) keepRenamed(sights map[string]sight, ignored []string) (err error) {
	var gone map[string]*File
	if len(t.changes.LeftOut) > 0 {
		gone, err = t.formerContents(sights)
	}
	reasons := map[string]string{}
	for name, s := range sights {
		if s.file == nil && s.over == "" {
			if to := t.ignoredAs(name, ignored); to != "" {
				reasons[name] = "it seems to have been renamed to " + to + ", which git ignores"
			}
		}
	}
	for _, left := range slices.Clone(t.changes.LeftOut) {
		if len(gone) == 0 {
			break
		}
		f, _ := t.Read(left.Path, format.MaxObject) // one that cannot be read is no rename that git could see
		for name, was := range gone {
			if f != nil && resembles(was, f) {
				reasons[name] = "it seems to have been renamed to " + left.Path + ", which is left out"
			}
		}
	}
	t.leaveOut(func(name string) string { return reasons[name] })
	for name := range reasons {
		if sights[name].over == "" { // or the next apply would note the deletion, and send it on
			delete(t.held.Files, name)
		}
		delete(sights, name)
	}
	return err
}

// ignoredAs returns the ignored file that an uncommitted one, which is gone, has become, perhaps with a little
// added, or "". In an ignored folder it looks only under the same name.
func (t *taking) ignoredAs(name string, ignored []string) string {
	const most = 1000
	was := t.held.lastPresent(name)
	if was == nil || len(was.Data) == 0 {
		return ""
	}
	for _, to := range ignored[:min(len(ignored), most)] {
		if strings.HasSuffix(to, "/") {
			to += path.Base(name)
		}
		if f, _ := t.Read(to, int64(2*len(was.Data))); f != nil && bytes.HasPrefix(f.Data, was.Data) {
			return to
		}
	}
	return ""
}

// formerContents returns what the other side may have of the files that are gone here.
func (t *taking) formerContents(sights map[string]sight) (map[string]*File, error) {
	gone, committed := map[string]*File{}, map[string]entry{}
	for name, s := range sights {
		if s.file != nil {
			continue
		}
		if f := t.held.lastPresent(name); f != nil {
			gone[name] = f
		} else if s.over != "" {
			committed[name] = entry{plainMode, s.over}
		}
	}
	data, err := t.load(committed)
	for name, e := range committed {
		gone[name] = data.file(e)
	}
	return gone, err
}

// resembles reports whether a file has at least half of another's lines, as git asks of a rename.
func resembles(was, now *File) bool {
	has, shared, all := map[string]bool{}, 0, 0
	for line := range strings.Lines(string(now.Data)) {
		has[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(was.Data)) {
		if all++; has[strings.TrimSpace(line)] {
			shared++
		}
	}
	return all > 0 && 2*shared >= all
}
