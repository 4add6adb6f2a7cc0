package edits

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Diff returns the steps as a patch that git apply takes. A file that is not UTF-8 gets a binary patch.
func (w *Workspace) Diff(steps []Step) (string, error) {
	if len(steps) == 0 {
		return "", nil
	}
	was, binaryWas, err := w.treeOf(steps, func(s Step) Loader { return s.Was })
	if err != nil {
		return "", err
	}
	now, binaryNow, err := w.treeOf(steps, func(s Step) Loader { return s.Now })
	if err = cmp.Or(err, w.setDiff("!diff\n"+binaryWas+binaryNow)); err != nil {
		return "", err
	}
	patch, err := w.plain("", "-c", "core.quotePath=true", "diff-tree", "-r", "-p", "--binary", "--no-renames", was, now)
	return patch, cmp.Or(err, w.setDiff("!diff"))
}

// treeOf writes one side of the steps to the scratch repository. It also returns the attributes that make
// git take the files which are not UTF-8 for binary.
func (w *Workspace) treeOf(steps []Step, side func(Step) Loader) (tree, attributes string, err error) {
	dir, err := w.scratch()
	if err != nil {
		return "", "", err
	}
	var names, copies []string
	entries := map[string]entry{}
	for _, step := range steps {
		f, err := side(step).Load()
		if err != nil {
			return "", "", err
		}
		if f == nil {
			continue
		}
		names, copies = append(names, step.Path), append(copies, filepath.Join(dir, "side"+strconv.Itoa(len(names))))
		if err := os.WriteFile(copies[len(copies)-1], f.Data, 0o600); err != nil {
			return "", "", err
		}
		entries[step.Path] = entry{mode: f.gitMode()}
		if !utf8.Valid(f.Data) {
			attributes += strconv.Quote("/"+globEscaper.Replace(step.Path)) + " -diff\n"
		}
	}
	if len(names) > 0 {
		ids, err := w.plain(strings.Join(copies, "\n")+"\n", "hash-object", "-w", "--no-filters", "--stdin-paths")
		if err != nil {
			return "", "", err
		}
		for i, id := range strings.Fields(ids) {
			entries[names[i]] = entry{entries[names[i]].mode, id}
		}
	}
	if err := w.stage(entries); err != nil {
		return "", "", err
	}
	tree, err = w.plain("", "write-tree")
	return strings.TrimSpace(tree), attributes, err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (f *File) gitMode() string {
	switch {
	case f.isLink():
		return linkMode
	case f.executable():
		return executableMode
	}
	return plainMode
}
