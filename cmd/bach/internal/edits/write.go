package edits

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"

	"bach/format/durable"
)

// Carry carries the plan out, or else undoes what it has done. If it is killed, each
// file is whole, and a new plan does the rest.
func (p *Plan) Carry() (err error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return err
	}
	defer root.Close()
	removalsFirst := slices.SortedStableFunc(slices.Values(p.steps), func(a, b step) int { return cmp.Compare(a.Mode, b.Mode) })
	var undo []step
	for _, s := range removalsFirst {
		var before step
		if before, err = remember(root, s.Path); err == nil {
			err = s.carry(root)
		}
		if err != nil {
			break
		}
		undo = append(undo, before)
	}
	if err == nil {
		return nil
	}
	var stuck error
	for _, s := range slices.Backward(undo) {
		stuck = errors.Join(stuck, s.carry(root))
	}
	if stuck != nil {
		return fmt.Errorf("%w; and not all could be put back: %w", err, stuck)
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// remember returns the step that gives a path what it has now.
func remember(root *os.Root, name string) (s step, err error) {
	s.Change, _, err = look(root, name, "")
	switch {
	case err != nil, s.Deleted():
	case s.Mode == linkMode:
		var target string
		target, err = root.Readlink(name)
		s.content = []byte(target)
	default:
		s.content, err = root.ReadFile(name)
	}
	return s, err
}

func (s step) carry(root *os.Root) error {
	if in := obstacle(root, s.Path); in != "" { // an earlier step may have put it there
		return fmt.Errorf("%s is a link or a file, and %s would lie behind it", in, s.Path)
	}
	if s.Deleted() {
		err := root.Remove(s.Path)
		here, _ := os.Getwd()
		for dir := path.Dir(s.Path); err == nil && dir != "." && filepath.Join(root.Name(), dir) != here && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	if err := root.MkdirAll(path.Dir(s.Path), 0o777); err != nil {
		return err
	}
	temp := path.Join(path.Dir(s.Path), fmt.Sprint(durable.TempPrefix, rand.Uint64()))
	defer root.Remove(temp)
	if err := s.create(root, temp); err != nil {
		return err
	}
	if info, err := root.Lstat(s.Path); err == nil && info.IsDir() { // the plan has found no file in it
		root.RemoveAll(s.Path)
	}
	return root.Rename(temp, s.Path)
}

func (s step) create(root *os.Root, temp string) error {
	if s.Mode == linkMode {
		return root.Symlink(string(s.content), temp)
	}
	perm := fs.FileMode(0o666)
	if old, err := root.Lstat(s.Path); err == nil && old.Mode().IsRegular() {
		perm = old.Mode().Perm() &^ 0o111
	}
	if s.Mode == executableMode {
		perm |= perm & 0o444 >> 2
	}
	err := root.WriteFile(temp, s.content, perm)
	durable.Inherit(filepath.Join(root.Name(), temp))
	return err
}
