package store

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/parallel"
)

// writers is how many files are written at once. The file system flushes them
// together: 10,000 objects took 5.4 s with one, 2.0 s with 8 and 1.4 s with 32.
const writers = 32

// ErrNoTime reports that the deadline passed before the work was done.
var ErrNoTime = errors.New("there was no time to mend the index; any bach snapshot command will do it")

// read calls do(0) to do(n-1) on all cores.
func (o Options) read(doing string, n int, do func(i int) error) error {
	return o.each(doing, n, runtime.GOMAXPROCS(0), do)
}

// Each calls do(0) to do(n-1) on all cores, until the deadline. With doing empty it shows no progress.
func (o Options) Each(doing string, n int, do func(i int) error) error {
	if doing == "" {
		o.Progress = nil
	}
	return o.read(doing, n, do)
}

// write calls do(0) to do(n-1), many at a time.
func (o Options) write(doing string, n int, do func(i int) error) error {
	return o.each(doing, n, writers, do)
}

// each stops at the first error or at the deadline, and reports progress.
func (o Options) each(doing string, n, workers int, do func(i int) error) error {
	var mu sync.Mutex
	done := 0
	return parallel.Each(n, workers, func(i int) error {
		if !o.Deadline.IsZero() && time.Now().After(o.Deadline) {
			return ErrNoTime
		}
		if err := do(i); err != nil || o.Progress == nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		done++
		o.Progress(doing, done, n)
		return nil
	})
}
