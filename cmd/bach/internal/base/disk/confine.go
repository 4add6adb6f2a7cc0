package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bach/format/durable"
)

// An Unfit file is one that bach cannot have written, such as a link, a pipe or a file over its
// limit. As an error, it matches [fs.ErrNotExist].
type Unfit struct{ Path, Why string }

func (u *Unfit) Error() string        { return u.Why }
func (u *Unfit) Is(target error) bool { return target == fs.ErrNotExist }

// IsUnfit tells an unfit file from one that is not there.
func IsUnfit(err error) bool {
	_, is := errors.AsType[*Unfit](err)
	return is
}

// A root is a directory that bach keeps files in. It may be a link, though nothing below it may.
type root struct {
	area Area
	path string
}

func (s *shared) addRoot(r root) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.roots, r) {
		s.roots = append(s.roots, r)
	}
}

const separator = string(filepath.Separator)

// rootOf returns the innermost root whose area covers path, and the path relative to it.
func (s *shared) rootOf(path string) (nearest root, rel string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, r := range s.roots {
		if len(r.path) <= len(nearest.path) || !strings.HasPrefix(path, r.path) {
			continue
		}
		below, inside := strings.CutPrefix(path[len(r.path):], separator)
		if first, _, _ := strings.Cut(below, separator); inside && r.area.has(first) {
			nearest, rel = r, below
		}
	}
	return nearest, rel
}

// confine keeps a step from passing through, or opening, what is unfit. A write sets that aside first.
func (d *Disk) confine(step durable.Step, path string) error {
	createsOrReplaces := step == durable.Mkdir || step == durable.Create ||
		step == durable.Open || step == durable.Rename
	if !createsOrReplaces && !step.Looks() && step != durable.Remove {
		return nil // the step acts on a file that is open already
	}
	err := d.checkPath(step, path)
	if unfit, is := errors.AsType[*Unfit](err); is && createsOrReplaces {
		_, err = d.setAside(unfit.Path)
	}
	return err
}

func (d *Disk) checkPath(step durable.Step, path string) error {
	if err := d.behindDistrusted(path); err != nil {
		return err
	}
	r, rel := d.rootOf(path)
	if rel == "" {
		return nil
	}
	if step == durable.List || step == durable.Mkdir {
		return d.checkDirs(r.path, path)
	}
	switch err := d.checkDirs(r.path, filepath.Dir(path)); {
	case err != nil:
		return err
	case step == durable.Read:
		return d.rejected(path)
	case step == durable.Open || step == durable.Rename:
		return d.checkFile(path)
	}
	return nil
}

// Distrust makes a directory that is a link count as unfit. A user may link one, but a clone may not.
func (r Dir) Distrust() {
	r.Disk.reject(r.Path, "it is a link that somebody else may have made")
	r.Disk.mu.Lock()
	defer r.Disk.mu.Unlock()
	r.Disk.distrusted = append(r.Disk.distrusted, r.Path)
}

func (s *shared) behindDistrusted(path string) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, link := range s.distrusted {
		if unfit := s.unfit[link]; unfit != nil && strings.HasPrefix(path+separator, link+separator) {
			return unfit
		}
	}
	return nil
}

// checkDirs returns an error if anything but a directory lies on the way from top down to dir.
func (d *Disk) checkDirs(top, dir string) error {
	d.mu.RLock()
	sound := d.checkedDirs[dir]
	d.mu.RUnlock()
	if sound || len(dir) <= len(top) {
		return nil
	}
	if err := d.checkDirs(top, filepath.Dir(dir)); err != nil {
		return err
	}
	switch info, err := os.Lstat(dir); {
	case durable.Absent(err):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return d.reject(dir, "it is "+describe(info)+", where a folder belongs")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.checkedDirs[dir] = true
	return nil
}

// checkFile returns an error if what is at path must not be written to or replaced.
func (d *Disk) checkFile(path string) error {
	switch info, err := os.Lstat(path); {
	case durable.Absent(err):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return d.reject(path, "it is "+describe(info)+", where a file belongs")
	case info.Size() > mib:
		if kind := d.At(path).Kind; info.Size() > kind.Limit {
			return d.reject(path, overLimit(kind))
		}
	}
	return d.rejected(path)
}

func describe(info fs.FileInfo) string {
	switch mode := info.Mode(); {
	case mode.IsRegular():
		return "a file"
	case mode.IsDir():
		return "a folder"
	case mode&fs.ModeSymlink != 0:
		return "a link"
	}
	return "a pipe or a device"
}

func overLimit(k *Kind) string {
	if k.Limit < mib {
		return fmt.Sprintf("it is over the limit of %d KiB", k.Limit/kib)
	}
	return fmt.Sprintf("it is over the limit of %d MiB", k.Limit/mib)
}

// reject makes the file at path count as absent from now on.
func (s *shared) reject(path, why string) error {
	s.mu.Lock()
	unfit, told := s.unfit[path]
	if !told {
		unfit = &Unfit{path, why}
		s.unfit[path] = unfit
	}
	s.mu.Unlock()
	if !told && s.opts.Warn != nil {
		s.opts.Warn(fmt.Sprintf("passing over %s: %s; bach check --repair sets it aside", path, why))
	}
	return unfit
}

func (s *shared) rejected(path string) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if unfit := s.unfit[path]; unfit != nil {
		return unfit
	}
	return nil
}

const asidePrefix = ".unfit-"

// setAside renames an unfit file within its directory. Nothing is deleted, and no link is followed.
func (s *shared) setAside(path string) (aside string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unfit[path] == nil { // another step has just done it
		return "", nil
	}
	name := asidePrefix + strconv.FormatInt(time.Now().UnixNano(), 36) + "-" + filepath.Base(path)
	aside = filepath.Join(filepath.Dir(path), name)
	if err := os.Rename(path, aside); err != nil && !durable.Absent(err) {
		return "", err
	}
	delete(s.unfit, path)
	return aside, nil
}
