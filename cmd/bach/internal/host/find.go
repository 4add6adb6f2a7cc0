package host

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
	"bach/objects"
)

// Found is a session's transcript. A host's package gives its Path, and the rest
// only if the rows do not have it.
type Found struct {
	Path, ID, Dir string
	LastDir       string // the working directory in its last rows, if they have one
	Moved         bool   // it ran in this project when that had another path
	UpdatedAt     format.Time
	Host          *Host
}

// Files returns the transcripts in a directory whose names have that prefix and one of the suffixes.
func Files(dir, prefix string, suffixes ...string) (found []Found) {
	entries, _ := os.ReadDir(dir) // missing if the host was never used; an unreadable one counts as empty
	for _, entry := range entries {
		name := entry.Name()
		hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		if strings.HasPrefix(name, prefix) && slices.ContainsFunc(suffixes, hasSuffix) {
			found = append(found, Found{Path: filepath.Join(dir, name)})
		}
	}
	return found
}

// Paths returns the files of transcripts.
func Paths(found []Found) (paths []string) {
	for _, f := range found {
		paths = append(paths, f.Path)
	}
	return paths
}

// Exists reports whether there is such a file or directory. Unlike project.Exists, it follows a link.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Dirs returns the paths of what is in a directory.
func Dirs(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // as in Files
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// Find returns the host's sessions whose working directory satisfies ours, except those of subagents, and
// where it has looked. It calls skip for each file that it cannot read.
func (h *Host) Find(
	root string, ours func(dir string) bool, skip func(path string, err error),
) (found []Found, where string) {
	all, where := h.Transcripts(root)
	errs := make([]error, len(all))
	parallel.Each(len(all), runtime.GOMAXPROCS(0), func(i int) error { // the errors are in errs
		all[i].Host = h
		errs[i] = parallel.Guard(all[i].identify)
		return nil
	})
	for i, f := range all {
		if errors.Is(errs[i], fs.ErrNotExist) && f.ID != "" || errors.Is(errs[i], syscall.ENOTDIR) {
			continue // a session's folder without a transcript
		} else if errs[i] != nil {
			skip(f.Path, errs[i])
		} else if f.ID != "" && f.Dir != "" && (ours(f.Dir) || f.LastDir != "" && ours(f.LastDir)) {
			if f.UpdatedAt == 0 {
				f.UpdatedAt = f.lastTime()
			}
			found = append(found, f)
		}
	}
	return found, where
}

// endBytes is how much of a transcript's end is searched for its last time and working directory.
const endBytes = 64 << 10

// identify fills in the ID and the directories that the host's package has left empty, from the rows.
func (found *Found) identify() (err error) {
	if found.ID == "" || found.Dir == "" {
		err = found.readHead()
	}
	if err == nil && found.Host.DirOf != nil {
		found.LastDir = found.lastDir()
	}
	return err
}

// readHead reads rows until it has the session's ID and directory. It leaves a subagent's ID empty.
func (found *Found) readHead() error {
	const most = 4 << 20
	file, size, err := openTranscript(found.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	f, reader, known := &Feed{file: filepath.Base(found.Path), dir: found.Dir}, found.Host.NewReader(), false
	err = scanRows(file, func(row gjson.Result, at int64) bool {
		reader.Row(f, row)
		known = known || found.Host.Owns(row)
		// A fork may begin with its parent's ID, where the file is named for its own.
		mayBeParents := found.Host.NamedForID && !f.Subagent && !strings.Contains(f.file, f.ID)
		return at < most && (f.ID == "" || f.dir == "" || mayBeParents)
	})
	found.Dir = f.dir
	if !f.Subagent {
		found.ID = cmp.Or(found.ID, f.ID)
	}
	if err == nil && !known && size > 0 {
		err = ErrShape
	}
	return err
}

// lastBytes returns up to that many of a transcript's last bytes, and whether they are all of it.
func lastBytes(path string, most int64) (end []byte, all bool) {
	file, size, err := openTranscript(path)
	if err != nil {
		return nil, true
	}
	defer file.Close()
	end = make([]byte, min(size, most))
	file.ReadAt(end, size-int64(len(end))) // unread bytes stay zero, and match nothing
	return end, size <= most
}

// lastTime prefers the time in the last rows to the file's, which a copy changes.
func (found Found) lastTime() (at format.Time) {
	end, _ := lastBytes(found.Path, endBytes)
	for _, rest := range bytes.Split(end, []byte(`"timestamp":`))[1:] {
		var t format.Time
		t.UnmarshalText([]byte(gjson.ParseBytes(rest[:min(len(rest), 48)]).Str)) // a bad time stays zero
		at = max(at, t)
	}
	if info, err := os.Stat(found.Path); at == 0 && err == nil {
		at = format.At(info.ModTime())
	}
	return at
}

// lastDir asks the host about each row, since a tool's input or a system prompt may have a "cwd" too.
func (found Found) lastDir() string {
	for _, most := range []int64{endBytes / 16, endBytes} {
		end, all := lastBytes(found.Path, most)
		for i, line := range slices.Backward(bytes.Split(end, []byte{'\n'})) {
			if cut := i == 0 && !all; cut || !bytes.Contains(line, []byte(`"cwd":`)) {
				continue
			}
			if dir := found.Host.DirOf(gjson.ParseBytes(line)); dir != "" {
				return strings.Clone(dir)
			}
		}
		if all {
			break
		}
	}
	return ""
}

// Skim returns the end of a transcript, as far back as its last request.
func (found Found) Skim(s Setting) (*Feed, error) {
	if file, size, err := openTranscript(found.Path); err == nil {
		defer file.Close()
		for part := int64(256 << 10); part < size/2 && strings.HasSuffix(file.Name(), ".jsonl"); part *= 8 {
			f := (&Feed{setting: s, dir: found.Dir}).readTail(found.Host, file, size, part)
			if f.Branch != "" && slices.ContainsFunc(f.Items, func(it trail.Item) bool {
				return it.Kind == format.PromptEntry && !it.MidTurn && !trail.IsThin(it.Text)
			}) {
				return f, nil
			}
		}
	}
	return found.Host.Follow(found.Path, trail.Cursor{}, s)
}

// CwdOf is the DirOf of a host that has the working directory in each row.
func CwdOf(row gjson.Result) string { return row.Get("cwd").Str }

// Start returns the first rows of a transcript, or nothing if it cannot be read.
func Start(path string) []byte {
	file, _, err := openTranscript(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256<<10)) // the bytes before an error will do
	if strings.HasSuffix(file.Name(), ".zst") {
		start, _ = objects.Salvage(start) // the stream is cut short on purpose
	}
	return start
}
