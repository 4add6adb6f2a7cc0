package disk

import (
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"bach/cmd/bach/internal/base/parallel"
	"bach/format/filelock"
)

// A scratch directory may hold users' files, so it is removed when its work is done or bach is
// interrupted. One that a kill has left is no longer locked, and the next redaction or repair removes it.

const scratchLock = "in-use"

var scratches struct {
	sync.Mutex
	release map[string]func()
	signals chan os.Signal
}

// NewScratch makes a private directory for temporary files. [DropScratch] must follow.
func NewScratch() (dir string, err error) {
	scratches.Lock()
	defer scratches.Unlock()
	if len(scratches.release) == 0 {
		scratches.release, scratches.signals = map[string]func(){}, make(chan os.Signal, 1)
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(scratches.signals, s)
			}
		}
		signals := scratches.signals
		parallel.After(0, func() { dropOnSignal(signals) })
	}
	if dir, err = os.MkdirTemp("", strings.TrimSuffix(Scratch.Place, "/**")); err != nil {
		return "", err
	}
	release, err := filelock.Acquire(filepath.Join(dir, scratchLock), 0)
	if err != nil {
		release = func() {} // where nothing can be locked, nothing is swept
	}
	scratches.release[dir] = release
	return dir, nil
}

// DropScratch removes a directory that NewScratch has made.
func DropScratch(dir string) {
	scratches.Lock()
	defer scratches.Unlock()
	release, ours := scratches.release[dir]
	if !ours {
		return
	}
	release()
	os.RemoveAll(dir) // the next redaction removes what is left
	if delete(scratches.release, dir); len(scratches.release) == 0 {
		signal.Stop(scratches.signals)
		close(scratches.signals)
	}
}

func dropOnSignal(signals chan os.Signal) {
	if s, ok := (<-signals).(syscall.Signal); ok {
		Exit(128 + int(s))
	}
}

// Exit removes the scratch directories, and ends the process.
func Exit(code int) {
	scratches.Lock()
	for dir := range scratches.release {
		// Renamed first, so that a git which is still running adds nothing to it.
		if gone := dir + "0"; os.Rename(dir, gone) == nil {
			dir = gone
		}
		os.RemoveAll(dir)
	}
	os.Exit(code)
}

// SweepScratch removes the scratch directories that a kill has left, as far as this user may.
func (d *Disk) SweepScratch() error {
	names, _ := d.Disk.Names(os.TempDir()) // what cannot be listed is not this user's to clean
	for _, name := range names {
		dir := File{d, Scratch, filepath.Join(os.TempDir(), name)}
		if !Temp.has(name) || strings.Trim(name[strings.LastIndexByte(name, '-')+1:], "0123456789") != "" {
			continue
		}
		if info, err := os.Lstat(dir.Path); err != nil || !info.IsDir() || !d.isFilled(dir.Path) {
			continue
		}
		release, err := filelock.Acquire(filepath.Join(dir.Path, scratchLock), 0)
		if err != nil { // it is in use, or another user's
			continue
		}
		release()
		if err := dir.RemoveAll(); err != nil && d.isFilled(dir.Path) { // another sweep may have made the lock again
			return err
		}
	}
	return nil
}

// isFilled reports whether a scratch directory holds more than its lock. One that does not has nothing
// to hide, and its maker may be about to lock it.
func (d *Disk) isFilled(dir string) bool {
	names, _ := d.Disk.Names(dir) // what cannot be listed is not this user's to clean
	return slices.ContainsFunc(names, func(name string) bool { return name != scratchLock })
}
