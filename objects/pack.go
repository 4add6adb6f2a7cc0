package objects

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"bach/format"
)

var errTooLarge = errors.New("it is over the limit of 64 MiB uncompressed")

// An Object is compressed content together with its hash.
type Object struct {
	hash   format.Hash
	packed []byte
}

// Hash returns the hash of the uncompressed content.
func (o Object) Hash() format.Hash { return o.hash }

// Coders are pooled so that a command that touches one object sets up one, and
// bulk work one for each busy core. The options are constant and valid.
var (
	encoders = sync.Pool{New: func() any {
		// The default level and window take a millisecond longer to set up.
		enc, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(1<<17), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		return enc
	}}
	decoders = sync.Pool{New: func() any {
		dec, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(format.MaxObject))
		return dec
	}}
)

// Pack compresses data into one plain zstd frame.
func Pack(data []byte) (Object, error) {
	if len(data) > format.MaxObject {
		return Object{}, errTooLarge
	}
	enc := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(enc)
	return Object{format.Sum(data), enc.EncodeAll(data, make([]byte, 0, len(data)/4))}, nil
}

func (o Object) unpack() ([]byte, error) {
	if len(o.packed) == 0 {
		return nil, errors.New("the file is empty")
	}
	dec := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(dec)
	data, err := dec.DecodeAll(o.packed, nil)
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded):
		return nil, errTooLarge
	case err != nil:
		return nil, fmt.Errorf("it does not decompress (%w)", err)
	case format.Sum(data) != o.hash:
		return nil, errors.New("its content does not match its hash")
	}
	return data, nil
}
