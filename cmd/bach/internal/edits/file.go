package edits

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"bach/format"
)

// look returns a path's record without its patch, as the work tree has it now, and
// the size of its content. A directory, and what lies behind a link, count as absent.
// head says which hash the repository uses.
func look(root *os.Root, name, head string) (c format.Change, size int64, err error) {
	c.Path = name
	info, err := root.Lstat(name)
	if err != nil || info.IsDir() || obstacle(root, name) != "" {
		if errors.Is(err, fs.ErrPermission) {
			return c, 0, err
		}
		return c, 0, nil
	}
	var content io.Reader
	c.Mode, size = plainMode, info.Size()
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		if err != nil {
			return c, 0, err
		}
		c.Mode, size, content = linkMode, int64(len(target)), strings.NewReader(filepath.ToSlash(target))
	case !info.Mode().IsRegular():
		return c, 0, errors.New("it is not a regular file")
	case size > format.MaxObject: // never carried, so its time will do
		c.Blob = fmt.Sprint(size, info.ModTime().UnixNano())
		return c, size, nil
	default:
		if info.Mode()&0o100 != 0 {
			c.Mode = executableMode
		}
		file, err := root.Open(name)
		if err != nil {
			return c, 0, err
		}
		defer file.Close()
		content = file
	}
	sum := sha1.New()
	if len(head) == 64 {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	_, err = io.Copy(sum, content)
	c.Blob = hex.EncodeToString(sum.Sum(nil))
	return c, size, err
}

// same reports whether two records are of one content. Windows has no executable bit.
func same(a, b format.Change) bool {
	return a.Blob == b.Blob && (a.Mode == b.Mode || runtime.GOOS == "windows" && a.Mode != linkMode && b.Mode != linkMode)
}

// obstacle returns the file, link or nested repository that stands where name needs
// a directory, or "".
func obstacle(root *os.Root, name string) string {
	for i, c := range name {
		if c != '/' {
			continue
		}
		info, err := root.Lstat(name[:i])
		if err != nil {
			return ""
		}
		if _, err := root.Lstat(name[:i] + "/.git"); !info.IsDir() || err == nil {
			return name[:i]
		}
	}
	return ""
}

// allowed reports whether a snapshot may name this path: one inside the tree that no
// file system takes for a part of .git or .bach.
func allowed(name string) bool {
	if !fs.ValidPath(name) || name == "." || !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return false
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	for part := range strings.FieldsFuncSeq(visible, func(r rune) bool { return r == '/' || r == '\\' || r == ':' }) {
		part = strings.TrimRight(part, ". ")
		if part == ".git" || part == ".bach" || part == "git~1" || part == "bach~1" {
			return false
		}
	}
	return true
}
