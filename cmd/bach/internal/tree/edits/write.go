package edits

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/base/parallel"
	"bach/format"
	"bach/format/durable"
)

// A Step replaces one file, provided that it is still as it was.
type Step struct {
	Path     string
	Was, Now Loader
	Large    bool // it is to be in memory alone
}

// A Loader gives a file when that is needed, so that a large change is never in memory as a whole.
// It is nil for a file that is absent.
type Loader func() (*File, error)

// Loader returns one that gives f.
func (f *File) Loader() Loader {
	if f == nil {
		return nil
	}
	return func() (*File, error) { return f, nil }
}

// Load calls a Loader that may be nil.
func (load Loader) Load() (*File, error) {
	if load == nil {
		return nil, nil
	}
	return load()
}

// Blocked returns the files that cannot be written, as something stands in their way that is not removed first.
func (w *Workspace) Blocked(steps []Step) (paths []string) {
	removed, written := map[string]bool{}, map[string]bool{}
	for _, s := range steps {
		removed[s.Path], written[s.Path] = s.Now == nil, s.Now != nil
	}
	for _, s := range steps {
		if s.Now == nil {
			continue
		}
		for dir := path.Dir(s.Path); dir != "."; dir = path.Dir(dir) {
			if written[dir] {
				paths = append(paths, s.Path)
			}
		}
		stays := func(twin string) bool {
			info, _ := w.Stat(twin) // one that cannot be looked at cannot be replaced either
			return twin != s.Path && (written[twin] || info != nil && !removed[twin])
		}
		if in := w.obstacle(path.Dir(s.Path)); in != "" && !removed[in] || slices.ContainsFunc(w.twinsOf(s.Path), stays) {
			paths = append(paths, s.Path)
		} else if info, err := w.files.Lstat(s.Path); in == "" && err == nil && info.IsDir() {
			fs.WalkDir(w.files.FS(), s.Path, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.IsDir() && !removed[name] {
					paths = append(paths, s.Path)
					return fs.SkipAll
				}
				return nil
			})
		}
	}
	return paths
}

// Write takes all steps, or undoes those that it has taken. If it is killed, each file is
// whole. New files are made in git's directory first, so a full disk changes nothing.
func (w *Workspace) Write(gitDir disk.Dir, steps []Step) error {
	staging := gitDir.File(disk.Staged)
	err := staging.RemoveAll() // of a write that was killed
	if err == nil {
		defer staging.RemoveAll()
		err = os.Mkdir(staging.Path, 0o700)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	steps = slices.Clone(steps)
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(rank(a), rank(b)) })
	temp := func(i int) string { return filepath.Join(staging.Path, strconv.Itoa(i)) }
	const writers = 16
	var alone sync.Mutex
	err = parallel.Each(len(steps), writers, func(i int) error {
		if steps[i].Large {
			alone.Lock()
			defer alone.Unlock()
		}
		return create(temp(i), steps[i].Now)
	})
	done := 0
	for err == nil && done < len(steps) {
		err = w.takeStep(steps[done], temp(done))
		if err == nil {
			done++
		}
	}
	w.obstacles.Clear()
	if err == nil {
		return nil
	}
	var stuck error
	for i, s := range slices.Backward(steps[:done]) {
		stuck = errors.Join(stuck, create(temp(i), s.Was),
			w.takeStep(Step{Path: s.Path, Was: s.Now, Now: s.Was}, temp(i)))
	}
	if stuck != nil {
		return fmt.Errorf("%w; not all could be put back, which bach rewind can do: %w", err, stuck)
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// rank puts removals first, as they may make room.
func rank(s Step) int {
	if s.Now == nil {
		return 0
	}
	return 1
}

// takeStep removes a file, or moves temp into its place.
func (w *Workspace) takeStep(s Step, temp string) error {
	w.obstacles.Clear()
	if in := w.obstacle(path.Dir(s.Path)); in != "" || !Writable(s.Path) {
		return fmt.Errorf("%s lies behind a link or a file", s.Path)
	}
	was, err := s.Was.Load()
	if err != nil {
		return err
	}
	now, err := w.Read(s.Path, format.MaxObject)
	info, statErr := w.files.Lstat(s.Path)
	otherCase := now == nil && statErr == nil && !info.IsDir() // a file whose name differs only in case
	if err != nil || otherCase || !sameBytes(now, was) {
		return cmp.Or(err, fmt.Errorf("%s has just changed; try again", s.Path))
	}
	if s.Now == nil {
		return w.remove(s.Path)
	}
	if err := w.files.MkdirAll(path.Dir(s.Path), 0o777); err != nil {
		return err
	}
	if statErr == nil && info.IsDir() {
		removeEmpty(w.Path(s.Path))
	}
	err = durable.Disk{}.Rename(temp, w.Path(s.Path))
	if errors.Is(err, syscall.EXDEV) { // a linked work tree on another disk
		temp = filepath.Join(filepath.Dir(w.Path(s.Path)), durable.TempPrefix+"bach")
		os.Remove(temp)
		defer os.Remove(temp)
		if err = create(temp, s.Now); err == nil {
			err = durable.Disk{}.Rename(temp, w.Path(s.Path))
		}
	}
	return err
}

func sameBytes(a, b *File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(a.Data, b.Data)
}

// remove also takes away the directories that it leaves empty, as git does.
func (w *Workspace) remove(name string) error {
	if err := w.files.Remove(name); err != nil {
		return err
	}
	here, _ := os.Getwd() // the user's shell may stand in it
	for dir := path.Dir(name); dir != "." && w.Path(dir) != here; dir = path.Dir(dir) {
		if err := w.files.Remove(dir); err != nil { // it is not empty
			break
		}
	}
	return nil
}

// removeEmpty removes a directory that holds nothing but directories. The rename that follows reports a failure.
func removeEmpty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmpty(filepath.Join(dir, entry.Name()))
		}
	}
	os.Remove(dir)
}

func create(path string, load Loader) error {
	f, err := load.Load()
	switch {
	case f == nil || err != nil:
		return err
	case f.isLink():
		return os.Symlink(string(f.Data), path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(f.Data)
	file.Chmod(f.Mode.Perm()) // some file systems have no modes
	durable.Inherit(path)
	return errors.Join(err, file.Close(), durable.Disk{}.Flush(path))
}
