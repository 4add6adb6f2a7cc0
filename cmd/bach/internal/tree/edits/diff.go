package edits

import (
	"cmp"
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
	files := map[string]Loader{}
	for _, step := range steps {
		if load := side(step); load != nil {
			files[step.Path] = func() (*File, error) {
				f, err := load()
				if !utf8.Valid(f.Bytes()) {
					attributes += strconv.Quote("/"+globEscaper.Replace(step.Path)) + " -diff\n"
				}
				return f, err
			}
		}
	}
	entries, err := w.store(files)
	if err == nil {
		err = w.stage(entries)
	}
	if err == nil {
		tree, err = w.plain("", "write-tree")
	}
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
