package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
	"bach/format"
	"bach/objects"
)

const stateName = "state.json"

// bom starts a file as some editors save it.
var bom = []byte("\uFEFF")

// StatePath returns the file of the live state.
func (h *Home) StatePath() string { return h.file(stateName) }

// ReadState returns the state and the file's bytes. An error that wraps
// objects.ErrDamaged means that the bytes are not a state.
func (h *Home) ReadState() (*session.State, []byte, error) {
	data, err := os.ReadFile(h.StatePath())
	if errors.Is(err, fs.ErrNotExist) || !h.Exists {
		return session.New(), nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read state: %w", err)
	}
	text := bytes.TrimPrefix(data, bom)
	s := new(session.State)
	if err = json.Unmarshal(text, s); err == nil {
		err = s.Complete()
	}
	if err == nil {
		return s, data, nil
	}
	if err = format.Blame(text, err); errors.Is(err, format.ErrNewer) {
		return nil, data, fmt.Errorf("%s %w", h.StatePath(), err)
	}
	return nil, data, fmt.Errorf("%w: %w", objects.ErrDamaged, err)
}

// PeekParent reads one key, so that a listing does not pay for the whole state.
func (h *Home) PeekParent() format.Hash {
	data, _ := os.ReadFile(h.StatePath())
	parent, _ := format.ParseHash(gjson.GetBytes(bytes.TrimPrefix(data, bom), "parent").Str)
	return parent
}
