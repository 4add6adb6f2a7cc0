package edits

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// A Blob names a file in a commit.
type Blob struct{ Commit, Path string }

// Blobs reads files as git stores them, with one call of git. Unlike a [Checkout] they have passed no filter and
// have no mode, so they serve for comparing only. The function returns nil for one that is absent or huge.
func (w *Workspace) Blobs(blobs []Blob) (func(Blob) *File, error) {
	blobs = slices.DeleteFunc(slices.Clone(blobs), func(b Blob) bool {
		return b.Commit == "" || strings.Contains(b.Path, "\n")
	})
	type span struct{ at, size int64 }
	spans, path := map[Blob]span{}, ""
	get := func(b Blob) *File {
		s, found := spans[b]
		file, err := os.Open(path)
		if err != nil {
			return nil
		}
		defer file.Close()
		data := make([]byte, s.size)
		if _, err := file.ReadAt(data, s.at); !found || err != nil {
			return nil
		}
		return &File{Mode: 0o644, Data: data}
	}
	if len(blobs) == 0 {
		return get, nil
	}
	spool, err := w.spool(blobs)
	if err != nil {
		return get, err
	}
	defer spool.Close()
	path = spool.Name()
	answers, at := bufio.NewReader(io.NewSectionReader(spool, 0, 1<<62)), int64(0)
	for _, b := range blobs {
		header, _ := answers.ReadString('\n') // "SIZE TYPE", or "NAME missing"
		at += int64(len(header))
		digits, kind, _ := strings.Cut(strings.TrimSpace(header), " ")
		size, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			continue
		}
		if kind == "blob" && size <= format.MaxObject {
			spans[b] = span{at, size}
		}
		answers.Discard(int(size) + 1) // a short answer fails the reads
		at += size + 1
	}
	return get, nil
}

// spool has git write the blobs to a scratch file.
func (w *Workspace) spool(blobs []Blob) (*os.File, error) {
	dir, err := w.scratch()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "blobs")
	if err != nil {
		return nil, err
	}
	var asked strings.Builder
	for _, b := range blobs {
		asked.WriteString(b.Commit + ":" + b.Path + "\n")
	}
	run := git.Run{Limit: w.Limit, Stdin: asked.String(), Stdout: file, Config: w.quiet()}
	if _, err = w.Git(run, "cat-file", "--batch=%(objectsize) %(objecttype)"); err != nil {
		file.Close()
	}
	return file, err
}

// BlobID returns the ID that git gives to a content.
func (w *Workspace) BlobID(data []byte) string { return w.objectID("blob", data) }

func (w *Workspace) objectID(kind string, data []byte) string {
	hash := sha1.New()
	if w.isSHA256() {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "%s %d\x00", kind, len(data))
	hash.Write(data)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// A Presence says whether a file's content has been committed.
type Presence int

// The presences.
const (
	UnderAnother Presence = iota + 1 // HEAD has it under another name
	UnderItsName                     // in a commit of some ref
)

// InHistory looks for the contents of some files, given their blob IDs. A long history is searched only as far as
// git gets in a moment.
func (w *Workspace) InHistory(ids map[string]string) map[string]Presence {
	if len(ids) == 0 {
		return nil
	}
	var asked strings.Builder
	for _, id := range ids {
		asked.WriteString(id + "\n")
	}
	// Whatever git fails to answer counts as not found.
	out, _ := w.git(asked.String(), "cat-file", "--batch-check=%(objectname)")
	exists := setOf(strings.Split(out, "\n"))
	var paths []string
	for name, id := range ids {
		if exists[id] {
			paths = append(paths, name)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	const moment = 300 * time.Millisecond
	run := git.Run{Limit: min(w.Limit, moment), Config: w.quiet(), Env: []string{"GIT_LITERAL_PATHSPECS=1"}}
	if w.Deadline.IsZero() {
		run.Limit = 10 * moment
	}
	log, _ := w.Git(run, naming(paths, "log", "--exclude=refs/stash", "--all", "--full-history", "-n", "1000",
		"--no-show-signature", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=")...)
	tree, _ := w.Git(run, "ls-tree", "-r", "-z", "HEAD")
	found := map[string]Presence{}
	inHead := setOf(strings.FieldsFunc(tree, func(r rune) bool { return r <= ' ' }))
	for _, name := range paths {
		if inHead[ids[name]] {
			found[name] = UnderAnother
		}
	}
	for change := range slices.Chunk(nulSplit(log), 2) { // the modes and IDs, and the path
		if name := change[len(change)-1]; ids[name] != "" && strings.Contains(change[0], ids[name]) {
			found[name] = UnderItsName
		}
	}
	return found
}
