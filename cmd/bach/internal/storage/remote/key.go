package remote

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"bach/cmd/bach/internal/base/disk"
	"bach/format/durable"

	"filippo.io/age"
)

// A Key is a user's age key. Its public half is kept secret too, so that nobody else can make a parcel.
type Key struct{ identity *age.X25519Identity }

// errNoKey reports that this user has none on this machine.
var errNoKey = errors.New("there is no key on this machine; " +
	"bring yours with bach key import, or make your first with bach key new")

// KeyPath returns the path of the key's file.
func KeyPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "bach", disk.Key.Place), err
}

// NewKey generates a key, and does not store it.
func NewKey() (Key, error) {
	identity, err := age.GenerateX25519Identity()
	return Key{identity}, err
}

// ParseKey reads a key as bach key show or age-keygen prints it. Its errors quote nothing of the input.
func ParseKey(r io.Reader) (Key, error) {
	identities, err := age.ParseIdentities(r)
	if err == nil && len(identities) == 1 {
		if identity, ok := identities[0].(*age.X25519Identity); ok {
			return Key{identity}, nil
		}
	}
	return Key{}, errors.New("that is not one whole key; bach key show prints it as one line")
}

// ReadKey returns this user's key.
func ReadKey() (Key, error) {
	path, err := KeyPath()
	if err != nil {
		return Key{}, err
	}
	// Users keep their settings behind links. On failure, Open reports the cause.
	real, _ := filepath.EvalSymlinks(path)
	file, _, err := durable.Disk{}.Open(cmp.Or(real, path))
	if errors.Is(err, fs.ErrNotExist) {
		return Key{}, errNoKey
	} else if err != nil {
		return Key{}, err
	}
	defer file.Close()
	key, err := ParseKey(io.LimitReader(file, disk.Key.Limit))
	if err != nil {
		return key, fmt.Errorf("%s is damaged; move it away, and run bach key import", path)
	}
	return key, nil
}

// Store makes k this user's key. It never replaces another.
func (k Key) Store(d *disk.Disk) error {
	path, err := KeyPath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		if old, err := ReadKey(); err == nil && old.Secret() == k.Secret() {
			return nil
		}
		return fmt.Errorf("%s holds a key already, and what was sent with it opens with no other; "+
			"move it away if you mean to replace it", path)
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, k.Secret())
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path) // half a key would stand in the way of the next try
		return err
	}
	return d.Flush(path, filepath.Dir(path))
}

// Secret returns the key as text.
func (k Key) Secret() string { return k.identity.String() }

// keyedHash returns a name for text that only the key's holder can compute.
func (k Key) keyedHash(text string) string {
	hash := hmac.New(sha256.New, []byte(k.Secret()))
	hash.Write([]byte("bach names\x00" + text))
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
