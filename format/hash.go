package format

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// A Hash is a SHA-256 sum. That of an object's uncompressed bytes is the
// snapshot's identity on every machine. The zero Hash means none and is null
// in JSON.
type Hash [sha256.Size]byte

// Sum returns the hash of data.
func Sum(data []byte) Hash { return sha256.Sum256(data) }

// ParseHash reads exactly 64 lower-case hexadecimal digits, so that a hash has
// one spelling as a file name.
func ParseHash(s string) (h Hash, ok bool) {
	var again [2 * sha256.Size]byte
	if len(s) != len(again) {
		return Hash{}, false
	}
	if _, err := hex.Decode(h[:], []byte(s)); err != nil {
		return Hash{}, false
	}
	hex.Encode(again[:], h[:])
	return h, string(again[:]) == s
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Short returns the first 8 digits, the shortest prefix that is a valid REF.
func (h Hash) Short() string { return hex.EncodeToString(h[:4]) }

// IsZero reports whether h is no hash at all.
func (h Hash) IsZero() bool { return h == Hash{} }

// Compare orders hashes as their digits sort.
func (h Hash) Compare(other Hash) int { return bytes.Compare(h[:], other[:]) }

// MarshalJSON writes the digits, or null for the zero Hash.
func (h Hash) MarshalJSON() ([]byte, error) {
	if h.IsZero() {
		return []byte("null"), nil
	}
	return append(hex.AppendEncode([]byte{'"'}, h[:]), '"'), nil
}

// UnmarshalText reads what [ParseHash] reads; empty text is the zero Hash.
func (h *Hash) UnmarshalText(text []byte) error {
	parsed, ok := ParseHash(string(text))
	if !ok && len(text) > 0 {
		return fmt.Errorf("%.70q is not a hash of 64 digits", text)
	}
	*h = parsed
	return nil
}

// Hashes is a list of hashes that can be compared with ==. It is an array in JSON.
type Hashes struct{ packed string }

// Join returns the list of hashes.
func Join(hashes ...Hash) Hashes {
	var packed []byte
	for _, h := range hashes {
		packed = append(packed, h[:]...)
	}
	return Hashes{string(packed)}
}

// List returns the hashes in order.
func (list Hashes) List() (hashes []Hash) {
	for h := range slices.Chunk([]byte(list.packed), sha256.Size) {
		hashes = append(hashes, Hash(h))
	}
	return hashes
}

// MarshalJSON writes an array.
func (list Hashes) MarshalJSON() ([]byte, error) { return json.Marshal(list.List()) }

// UnmarshalJSON reads an array.
func (list *Hashes) UnmarshalJSON(data []byte) error {
	var hashes []Hash
	err := json.Unmarshal(data, &hashes)
	*list = Join(hashes...)
	return err
}
