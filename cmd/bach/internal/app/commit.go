package app

import (
	"bytes"
	"fmt"

	"bach/cmd/bach/internal/session"
	"bach/format"
	"bach/format/durable"
)

// A draft is a state.json that is flushed but not yet in place.
type draft struct {
	file *durable.Staged // nil if there is nothing to change
	data []byte
	err  error
}

func (t *tx) draft(s *session.State) draft {
	var d draft
	if d.data, d.err = format.Marshal(s); d.err == nil && !bytes.Equal(d.data, t.stored) {
		d.file, d.err = t.opts.Disk.Batch().Stage(t.statePath(), d.data)
	}
	return d
}

// prepare starts to write final, which the next commit puts in place of t.state.
func (t *tx) prepare(final *session.State) {
	t.prepared = make(chan draft, 1)
	go func() { t.prepared <- t.draft(final) }()
}

// commit makes the state durable, unless the file already says the same.
func (t *tx) commit() error {
	var d draft
	if t.prepared != nil {
		d, t.prepared = <-t.prepared, nil
	} else {
		d = t.draft(t.state)
	}
	if d.err == nil && d.file != nil {
		d.err = d.file.Commit()
	}
	if d.err != nil {
		return fmt.Errorf("write state: %w", d.err)
	}
	t.stored = d.data
	return nil
}
