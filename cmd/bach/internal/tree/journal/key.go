package journal

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"filippo.io/age"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/format/durable"
)

// A Key seals the contents of private files, so that a copy of git's directory does not give them away.
// It is an age identity in the user's state folder, and is made when the first such file is held.
type Key struct {
	// File is its file, on a Disk whose failures stop nothing else. Without a Path there can be no key.
	File disk.File
	// Pretend means that a key which has to be made is not stored, as in a dry run.
	Pretend bool

	mu         sync.Mutex
	identity   *age.X25519Identity
	err        error
	read, made bool // each is tried once
}

var errNoKey = errors.New("there is no key for private files")

// get returns the identity, or nil.
func (k *Key) get(create bool) *age.X25519Identity {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.File.Path == "" {
		return nil
	}
	absent := false
	if !k.read || k.identity == nil && create && !k.made {
		k.read, absent = true, k.load()
	}
	if absent && create {
		k.made = true
		k.make()
	}
	return k.identity
}

// load reads the file, and reports whether there is none. A damaged one leaves the Key without an identity.
func (k *Key) load() (absent bool) {
	text, err := k.File.Read()
	k.identity, _ = age.ParseX25519Identity(strings.TrimSpace(string(text)))
	if !durable.Absent(err) {
		k.err = err
	}
	return durable.Absent(err)
}

// Err returns the failure to read a key that may be there.
func (k *Key) Err() error { return k.err }

// make links a new key into place, so that of two hooks at once only one succeeds, and both use that key.
// If it fails there is no key, and private files are not held.
func (k *Key) make() {
	identity, err := age.GenerateX25519Identity()
	if err != nil || k.Pretend {
		k.identity = identity
		return
	}
	d, dir := k.File.Disk, filepath.Dir(k.File.Path)
	temp := filepath.Join(dir, durable.TempPrefix+rand.Text())
	defer d.Remove(temp)
	if d.WriteFile(temp, []byte(identity.String()+"\n")) == nil && d.Link(temp, k.File.Path) == nil {
		d.Flush(dir)
	}
	k.load()
}

// sum returns the name of a sealed content, given its SHA-256. Without the key, nobody can test a guess against it.
func (k *Key) sum(plain format.Hash, create bool) (format.Hash, bool) {
	identity := k.get(create)
	if identity == nil {
		return format.Hash{}, false
	}
	mac := hmac.New(sha256.New, []byte(identity.String()))
	mac.Write(plain[:])
	return format.Hash(mac.Sum(nil)), true
}

// id tells one key from another. It is "" if there is none yet.
func (k *Key) id() string {
	if sum, ok := k.sum(format.Hash{}, false); ok {
		return sum.Short()
	}
	return ""
}

func (k *Key) seal(data []byte) ([]byte, error) {
	identity := k.get(true)
	if identity == nil {
		return nil, errNoKey
	}
	var sealed bytes.Buffer
	sealed.Grow(len(data) + len(data)>>10 + 1<<10)
	w, err := age.Encrypt(&sealed, identity.Recipient())
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return sealed.Bytes(), err
}

func (k *Key) open(sealed []byte) ([]byte, error) {
	if len(sealed) == 0 || k.get(false) == nil {
		return nil, errNoKey
	}
	r, err := age.Decrypt(bytes.NewReader(sealed), k.get(false))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
