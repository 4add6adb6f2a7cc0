package edits

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// A mergeKey names the three sides of a merge: the base, ours and theirs.
type mergeKey [3]format.Hash

func keyOf(base, ours, theirs []byte) mergeKey {
	return mergeKey{format.Sum(base), format.Sum(ours), format.Sum(theirs)}
}

// mergeInAdvance has git merge many texts in one go, as three commits, so that [Workspace.Merge] need not start it
// for each. Those that conflict, or all if git fails, are left to that.
func (w *Workspace) mergeInAdvance(merges [][3]*File) {
	const many = 8
	merges = slices.DeleteFunc(slices.Clone(merges), func(sides [3]*File) bool {
		isText := !slices.ContainsFunc(sides[:], func(f *File) bool { return f == nil || f.isLink() || f.IsBinary() })
		return !isText || Same(sides[0], sides[1]) || Same(sides[0], sides[2]) || Same(sides[1], sides[2])
	})
	if len(merges) < many {
		return
	}
	var stream bytes.Buffer
	for side, name := range []string{"base", "ours", "theirs"} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter bach <bach@invalid> 1000000000 +0000\ndata 0\n", name)
		for i, sides := range merges {
			fmt.Fprintf(&stream, "M 100644 inline %d\ndata %d\n%s\n", i, len(sides[side].Data), sides[side].Data)
		}
	}
	_, err := w.plain(stream.String(), "fast-import", "--quiet", "--force", "--depth=0")
	dir := filepath.Join(w.scratchDir, "merged")
	if err != nil || os.Mkdir(dir, 0o700) != nil {
		return
	}
	inDir := func(args ...string) (string, error) {
		return w.plain("", append([]string{"-C", dir, "--work-tree=" + dir}, args...)...)
	}
	if _, err := inDir("read-tree", "ours"); err != nil {
		return
	}
	var unmerged string
	if _, err = inDir("merge-recursive", "--no-renames", "base", "--", "ours", "theirs"); git.ExitCode(err) == 1 {
		unmerged, err = inDir("ls-files", "--unmerged")
	}
	w.merges = map[mergeKey][]byte{}
	for i, sides := range merges {
		merged, unwritten := os.ReadFile(filepath.Join(dir, strconv.Itoa(i)))
		if err == nil && unwritten == nil && !strings.Contains(unmerged, fmt.Sprintf("\t%d\n", i)) {
			w.merges[keyOf(sides[0].Data, sides[1].Data, sides[2].Data)] = merged
		}
	}
}
