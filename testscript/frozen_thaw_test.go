//go:build unix

package testscript

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// This file alone knows where the release kept what, and in which shape. It describes frozen data and calls no
// product code, so it stays as it is when the format moves on.

// Where and when each make.sh ran.
const clonesRoot = "/home/dev/demo"

var madeAt = map[string]time.Time{
	"format2-clones": time.Date(2026, time.December, 30, 5, 41, 0, 0, time.UTC),
	"format2-pieces": time.Date(2026, time.December, 31, 7, 43, 59, 0, time.UTC),
}

// thawedClones is a copy of one folder that a make.sh has frozen.
type thawedClones struct {
	*testing.T
	root string
}

// thawClones copies a fixture as if the release had just written it, at the new path and on this machine.
func thawClones(t *testing.T, name string) thawedClones { return thawFrom(t, "format2-clones", name) }

func thawFrom(t *testing.T, set, name string) thawedClones {
	needProgram(t, "git")
	c := thawedClones{t, t.TempDir()}
	fixture, age := os.DirFS(filepath.Join("testdata", set, name)), time.Since(madeAt[set])
	c.must(fs.WalkDir(fixture, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(c.root, strings.ReplaceAll("/"+name, "/dot-", "/."))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		info, err := entry.Info()
		c.must(err)
		data, err := fs.ReadFile(fixture, name)
		c.must(err)
		switch path.Base(name) {
		case "config", "dot-git", "gitdir", "bach-sync.json", "lately.json":
			// git's logs keep the old path, because latest.json has an offset into them.
			data = bytes.ReplaceAll(data, []byte(clonesRoot), []byte(c.root))
		case "checkpoints.jsonl", "journal.jsonl", "latest.json":
			data = c.shiftTimes(data, age)
		case "held.json":
			data = c.claimHeld(c.shiftTimes(data, age), strings.Split(name, "/")[0])
		}
		return os.WriteFile(target, data, 0o600|info.Mode()&0o100)
	}))
	c.must(os.MkdirAll(c.path("home"), 0o700))
	return c
}

func (c thawedClones) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c thawedClones) path(name string) string { return filepath.Join(c.root, name) }

func (c thawedClones) text(name string) string {
	c.Helper()
	data, err := os.ReadFile(c.path(name))
	c.must(err)
	return strings.TrimSpace(string(data))
}

// in returns one of the fixture's work trees.
func (c thawedClones) in(name string) dir { return dir{c.T, c.path(name), c.path("home")} }

// freshClone returns a clone of the named repository, on a machine that has never run bach.
func (c thawedClones) freshClone(name string) dir {
	d := newDir(c.T)
	d.runGit("clone", "-q", "--no-local", c.path(name), ".")
	return d
}

// shiftTimes keeps checkpoints, which last 14 days, and held versions, which last 30, from expiring.
// Each time keeps its length, because latest.json has the size of the log.
func (c thawedClones) shiftTimes(data []byte, by time.Duration) []byte {
	const layout = "2006-01-02T15:04:05.000Z"
	return regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]{12}Z`).ReplaceAllFunc(data, func(text []byte) []byte {
		at, err := time.Parse(layout, string(text))
		c.must(err)
		return at.Add(by).AppendFormat(nil, layout)
	})
}

// claimHeld sets the hash of host name and path in a held.json. With the frozen one, bach would take the work tree
// for a copy and give it a new identity, which an upgrade does not.
func (c thawedClones) claimHeld(data []byte, workTree string) []byte {
	host, err := os.Hostname()
	c.must(err)
	sum := sha256.Sum256([]byte(host + "\x00" + c.path(workTree)))
	return regexp.MustCompile(`"place":"\w+"`).ReplaceAll(data, []byte(`"place":"`+hex.EncodeToString(sum[:4])+`"`))
}

// thawRemote thaws the fixture that syncs through git, and returns its key too.
func thawRemote(t *testing.T) (c thawedClones, key string) {
	c = thawClones(t, "remote")
	key = c.text("home/.config/bach/key")
	if runtime.GOOS == "darwin" {
		c.must(os.Mkdir(c.path("home/Library"), 0o700))
		c.must(os.Rename(c.path("home/.config"), c.path("home/Library/Application Support")))
	}
	// The cache of a remote is named for its address, and bach would pass over it under the old name.
	first := c.text("laptop/.git/bach-remotes.first-commit")
	cache := func(root string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte("bach names\x00" + first + "/\x00" + root + "/origin"))
		return c.path("laptop/.git/bach-remotes/" + hex.EncodeToString(mac.Sum(nil)[:16]))
	}
	c.must(os.Rename(cache(clonesRoot), cache(c.root)))
	return c, key
}
