// Package rows turns rows of a session_snapshots table, as the Python BACH wrote
// them or as bach snapshot show --json prints them, into snapshots.
//
// A snapshot's bytes depend on its row alone (and on the time zone, where the
// row's time has none), so importing a row again gives the same object.
package rows

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

// maxInput is the size of the largest import.
const maxInput = 1 << 30

var (
	errTooLarge = errors.New("the input is over the limit of 1 GiB; import it in parts")
	errEmpty    = errors.New("the input is empty")
)

// Options say how rows are read.
type Options struct {
	Zone *time.Location // of times that name none
	// Keep receives each snapshot, in no order and from several goroutines. The caller
	// must discard them all if Read fails.
	Keep func(store.Packed) error
	// Holds, if set, reports whether snap is just the stored snapshot h again.
	Holds func(h format.Hash, snap format.Snapshot) bool
	// HoldsShifted, if set, reports whether snap has been imported in another time zone.
	HoldsShifted func(snap *format.Snapshot) bool
	Progress     func(doing string, done, total int)
}

// A Batch counts the rows of an input that were not kept.
type Batch struct {
	Held    int      // rows that the project has already
	Skipped int      // rows of other types
	Others  []string // the first few of those types
}

func (b *Batch) count(r result) {
	if r.held {
		b.Held++
	}
	if r.other != "" {
		b.Skipped++
		if len(b.Others) < 5 && !slices.Contains(b.Others, r.other) {
			b.Others = append(b.Others, r.other)
		}
	}
}

// Read reads an array of rows, one row, or JSON Lines. If any row is bad, the
// error names the first such row.
func Read(input io.Reader, opts Options) (b Batch, err error) {
	type numbered struct {
		n   int
		raw jsontext.Value
	}
	var (
		mu           sync.Mutex
		count, first int // rows so far, and the first bad one
		bad          error
	)
	queue := make(chan numbered, runtime.GOMAXPROCS(0))
	converted := parallel.Go(func() error {
		return parallel.Workers(runtime.GOMAXPROCS(0), func() error {
			for row := range queue {
				var r result
				if err := parallel.Guard(func() error { r = convert(row.raw, opts); return nil }); err != nil {
					r.err = err
				}
				mu.Lock()
				if r.err != nil && (bad == nil || row.n < first) {
					first, bad = row.n, fmt.Errorf("row %d%s: %w", row.n, r.label, r.err)
				}
				b.count(r)
				mu.Unlock()
			}
			return nil
		})
	})
	limited := &io.LimitedReader{R: input, N: maxInput + 1}
	err = split(limited, func(raw jsontext.Value) bool {
		count++
		queue <- numbered{count, raw}
		if opts.Progress != nil {
			opts.Progress("Reading rows", count, 0)
		}
		mu.Lock()
		defer mu.Unlock()
		return bad == nil
	})
	close(queue)
	err = cmp.Or(converted(), err)
	slices.Sort(b.Others)
	switch {
	case limited.N == 0:
		return Batch{}, errTooLarge
	case bad != nil:
		return Batch{}, bad
	case err != nil && err != errEmpty:
		return Batch{}, fmt.Errorf("row %d: %w", count+1, err)
	}
	return b, err
}

// split yields each row of the input, which is any sequence of arrays and single
// rows, until yield returns false.
func split(input io.Reader, yield func(jsontext.Value) bool) error {
	dec := jsontext.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), lenient)
	for {
		var err error
		switch kind := dec.PeekKind(); {
		case kind == '[' && dec.StackDepth() == 0, kind == ']':
			_, err = dec.ReadToken()
		default:
			var raw jsontext.Value
			raw, err = dec.ReadValue()
			if err == nil && !yield(raw.Clone()) {
				return nil
			}
		}
		switch {
		case err == io.EOF && dec.InputOffset() == 0:
			return errEmpty
		case err == io.EOF:
			return nil
		case err != nil:
			return explain(err)
		}
	}
}
