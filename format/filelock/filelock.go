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

// poll is about the time that a small write holds a lock.
const poll = 3 * time.Millisecond

// Acquire takes the lock at path and returns the function that releases it.
func Acquire(path string, wait time.Duration) (release func(), err error) {
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		_, err = lock.TryLockContext(ctx, poll)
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
