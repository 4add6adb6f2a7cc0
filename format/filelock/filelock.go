// Package filelock gives one process at a time a turn, with a bounded wait.
// The system releases a lock when its holder dies, so none is ever stale. Lock
// files are never removed: a waiter would be left holding one that is gone.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"bach/format/durable"
)

var (
	// ErrBusy reports that another process kept the lock for the whole wait.
	ErrBusy = errors.New("locked by another process")
	// ErrReadOnly reports that the lock file cannot be made.
	ErrReadOnly = errors.New("the folder is read-only")
)

// Acquire takes the lock at path and returns the function that releases it.
func Acquire(path string, wait time.Duration) (release func(), err error) {
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		err = await(lock, wait)
	}
	switch {
	case err == nil:
		durable.Inherit(path)
		return func() { lock.Close() }, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%s is %w; gave up after %v, try again when it has finished", path, ErrBusy, max(wait, 0).Round(100*time.Millisecond))
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return nil, fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// await waits in the system's queue, where polling would let a busy project starve
// a waiter. A turn that comes too late is passed on at once.
func await(lock *flock.Flock, wait time.Duration) error {
	if wait <= 0 {
		return context.DeadlineExceeded
	}
	turn, late := make(chan error), make(chan struct{})
	go func() {
		select {
		case turn <- lock.Lock():
		case <-late:
			lock.Close()
		}
	}()
	select {
	case err := <-turn:
		return err
	case <-time.After(wait):
		close(late)
		return context.DeadlineExceeded
	}
}
