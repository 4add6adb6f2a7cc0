package cli

import (
	"bach/cmd/bach/internal/base/parallel"
	"bach/format"
)

// Together these two take half a millisecond off a command, which is a tenth of its time.

// warmJSONCache makes the JSON library reflect on the stored types on another core, before their first use.
func warmJSONCache() {
	parallel.Start(func() error {
		_, err := format.Marshal(struct {
			Row      format.Row
			Snapshot format.Snapshot
			Task     format.Task
			Note     format.Note
			Session  format.Session
			Entry    format.Entry
			Piece    format.Piece
			File     format.File
			Git      format.Git
		}{})
		return err
	})
}

// growStack gives the goroutine its stack at once. Left to double as the calls get
// deeper, it is copied several times, frame by frame.
//
//go:noinline
func growStack(i int) byte {
	var room [48 << 10]byte
	return room[i]
}
