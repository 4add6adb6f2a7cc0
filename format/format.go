// Package format defines what bach stores: snapshots, their index rows and
// deletion markers, with their encoding, validation and limits.
//
// Whatever one release encodes, every later release decodes. Readers ignore
// keys they do not know and refuse a higher [Version] with [ErrNewer].
package format

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the format that this release writes.
const Version = 2

// Limits on what is stored.
const (
	MaxName   = 256      // characters in a snapshot's name
	MaxText   = 1 << 20  // bytes in one note or task
	MaxObject = 64 << 20 // bytes in an object, uncompressed
	MaxBlob   = 32 << 20 // bytes in a blob, uncompressed
)

// ErrNewer reports data in a format that this release must leave alone.
var ErrNewer = errors.New("needs a newer bach")

// CheckVersion accepts the format numbers that this release reads.
func CheckVersion(version int) error {
	switch {
	case version > Version:
		return fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewer, version, Version)
	case version < 1:
		return errors.New(`it has no "format" number`)
	}
	return nil
}

// Blame returns err, the reason why data could not be decoded, unless data has a
// newer format, which is free to spell things otherwise.
func Blame(data []byte, err error) error {
	var version struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(data, &version) == nil && version.Format > Version {
		return CheckVersion(version.Format)
	}
	return err
}

// CheckText refuses text that is too long, or that JSON would alter.
func CheckText(what, text string) error {
	if len(text) > MaxText {
		return fmt.Errorf("%s is over the limit of 1 MiB", what)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not valid UTF-8", what)
	}
	return nil
}

// Marshal encodes v the way bach's files are written: indented, with
// printable text unescaped, no list as null, and a final newline.
func Marshal[T any](v T) ([]byte, error) {
	data, err := json.Marshal(v, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(data, '\n'), err
}
