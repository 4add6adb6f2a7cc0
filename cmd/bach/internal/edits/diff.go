package edits

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/secret"
	"bach/format"
)

// diff replaces the records of the files that exist by git's.
func (d *Draft) diff(terms Terms) error {
	var present strings.Builder
	var files []format.Change
	last := map[string]format.Change{}
	for i := 0; terms.Last != nil && terms.Last.Base == d.changes.Base && i < len(terms.Last.Files); i++ {
		last[terms.Last.Files[i].Path] = terms.Last.Files[i]
	}
	for _, c := range d.changes.Files {
		if old := last[c.Path]; c.Deleted() {
			files = append(files, c)
		} else if old.Blob == c.Blob && old.Mode == c.Mode && old.Patch != "" {
			files, d.weight[c.Path] = append(files, old), weigh(old)
		} else {
			present.WriteString(c.Path + "\x00")
		}
	}
	if present.Len() == 0 {
		d.changes.Files = inOrder(files)
		return nil
	}
	s, err := newScratch(d.tree, d.changes.Base, terms.Limit)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.git(present.String(), "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return err
	}
	patched, err := s.changes(true)
	found := make([]bool, len(patched))
	err = cmp.Or(err, parallel.Each(len(patched), runtime.GOMAXPROCS(0), func(i int) error {
		found[i] = addsSecret(patched[i].Patch)
		return nil
	}))
	for i, c := range patched {
		d.secret[c.Path] = found[i]
	}
	if err == nil && slices.ContainsFunc(patched, notText) { // JSON cannot hold those bytes as they are
		var binary []format.Change
		if err = s.setDiff("-diff"); err == nil {
			binary, err = s.changes(true)
		}
		for i := range min(len(binary), len(patched)) {
			if notText(patched[i]) {
				patched[i] = binary[i]
			}
		}
	}
	for _, c := range patched {
		d.weight[c.Path] = weigh(c)
	}
	d.changes.Files = inOrder(append(files, patched...))
	return err
}

// inOrder puts deletions first, and the rest by path.
func inOrder(files []format.Change) []format.Change {
	slices.SortStableFunc(files, func(a, b format.Change) int {
		return cmp.Or(cmp.Compare(min(len(a.Mode), 1), min(len(b.Mode), 1)), strings.Compare(a.Path, b.Path))
	})
	return files
}

func weigh(c format.Change) int64 {
	if strings.Contains(c.Patch, binaryMark) {
		return int64(len(c.Patch)) * 52 / 67 // the bytes in a line, and its length
	}
	return int64(len(c.Patch))
}

func notText(c format.Change) bool { return !utf8.ValidString(c.Patch) }

func addsSecret(patch string) bool {
	var added strings.Builder
	_, hunks, _ := strings.Cut(patch, "\n@@ ")
	for line := range strings.Lines(hunks) {
		if line[0] == '+' {
			added.WriteString(line[1:])
		}
	}
	return secret.Mask(added.String()) != added.String()
}
