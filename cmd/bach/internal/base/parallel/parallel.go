// Package parallel starts all of bach's goroutines. A panic on one becomes an error
// for whoever waits for it: left alone it would end the process with exit code 2,
// which hosts take as an order to block the agent.
package parallel

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Guard returns the error of do, or one that describes its panic.
func Guard(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return do()
}

// Start runs do on a goroutine of its own. Its error is sent on the channel, once.
func Start(do func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- Guard(do) }()
	return done
}

// Go is Start with a function that waits for the error, and may be called more than once.
func Go(do func() error) (wait func() error) {
	done := Start(do)
	return sync.OnceValue(func() error { return <-done })
}

// After runs do once the delay is over, unless the process has ended by then.
func After(delay time.Duration, do func()) {
	Start(func() error {
		time.Sleep(delay)
		do()
		return nil
	})
}

// Workers runs do on n goroutines, waits for all, and returns the first one's error.
func Workers(n int, do func() error) (first error) {
	var running []<-chan error
	for range n {
		running = append(running, Start(do))
	}
	for _, done := range running {
		if err := <-done; first == nil {
			first = err
		}
	}
	return first
}

// Each calls do(0) to do(n-1) on at most workers goroutines. It stops at an error.
func Each(n, workers int, do func(i int) error) error {
	var next atomic.Int64
	return Workers(min(workers, n), func() error {
		defer next.Store(int64(n))
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := do(i); err != nil {
				return err
			}
		}
		return nil
	})
}
