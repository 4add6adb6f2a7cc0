package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/phrase"
)

// Fetch puts all that is new on the remote into the mirror.
func (r *Remote) Fetch() error {
	if err := r.prepareFullRead(); err != nil {
		return err
	}
	refspec := "+refs/bach/" + r.space + "/*:refs/seen/*"
	if _, err := r.git("fetch", "-q", "--prune", "--no-tags", "--no-write-fetch-head", "it", refspec); err != nil {
		return err
	}
	out, err := r.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/seen")
	if err != nil {
		return err
	}
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		tip, clone, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[clone] = tip
	}
	maps.DeleteFunc(r.seen.Stale, func(clone string, _ staleRef) bool { return tips[clone] == "" })
	if maps.Equal(tips, r.seen.Tips) {
		return nil
	}
	if r.replaced(tips) { // what it held may be gone, and is then to be sent again
		return r.Refetch()
	}
	var wanted, commits strings.Builder
	for clone, tip := range tips {
		fmt.Fprintln(&wanted, tip)
		if old := cmp.Or(r.seen.Tips[clone], r.seen.Stale[clone].Tip); old != "" {
			fmt.Fprintln(&wanted, "^"+old)
		}
	}
	if err := r.pipe(strings.NewReader(wanted.String()), &commits, "rev-list", "--ignore-missing",
		"--stdin"); err != nil && len(tips) > 0 {
		return err
	}
	if err := r.unpackCommits(strings.Fields(commits.String())); err != nil {
		return err
	}
	r.seen.Tips = tips
	return r.saveSeen()
}

// Refetch reads all of the remote again, and replaces what differs in the mirror. Fetch may call it, but
// not again: with no tips known, no ref counts as replaced.
func (r *Remote) Refetch() error {
	r.resetSeen()
	return cmp.Or(r.Fetch(), r.saveSeen())
}

// replaced reports whether a ref that was read has been deleted, or moved other than by a fast-forward.
func (r *Remote) replaced(tips map[string]string) bool {
	for clone, old := range r.seen.Tips {
		if tips[clone] == "" {
			return true
		}
		if tips[clone] != old {
			if _, err := r.git("merge-base", "--is-ancestor", old, tips[clone]); err != nil {
				return true
			}
		}
	}
	return false
}

// unpackCommits unpacks the parcels of some commits, and makes their files durable.
func (r *Remote) unpackCommits(commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	stream, sink := io.Pipe()
	defer stream.Close()
	wait := parallel.Go(func() error {
		err := r.pipe(strings.NewReader(strings.Join(commits, ":parcel\n")+":parcel\n"), sink, "cat-file", "--batch")
		sink.CloseWithError(err)
		return err
	})
	in, batch := bufio.NewReader(stream), r.clone.Disk.Batch()
	take := func(name string, data []byte) error {
		r.seen.Files[name] = true
		path := filepath.Join(r.Mirror(), name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			return nil
		}
		r.toShare = append(r.toShare, name)
		return batch.WriteFile(path, data)
	}
	for i := range commits {
		header, err := in.ReadString('\n')
		if err != nil {
			return err
		}
		fields := strings.Fields(header)
		if len(fields) != 3 { // the commit has no parcel
			r.seen.Unreadable++
			continue
		}
		size, _ := strconv.ParseInt(fields[2], 10, 64) // git wrote it
		parcel := io.LimitReader(in, size)
		r.seen.ParcelBytes += size
		if err := r.unpack(parcel, take); errors.Is(err, errUnreadable) {
			r.seen.Unreadable++
		} else if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, io.MultiReader(parcel, io.LimitReader(in, int64(len("\n"))))); err != nil {
			return err
		}
		if r.Progress != nil {
			r.Progress("Decrypting", i+1, len(commits))
		}
	}
	return cmp.Or(wait(), batch.Commit())
}

// Problem returns an error if the remote holds something under this key's name that it cannot read.
func (r *Remote) Problem() error {
	if r.seen.Unreadable == 0 {
		return nil
	}
	return fmt.Errorf("it holds %s that this key does not decrypt; all else is synced, "+
		"and bach sync --force replaces what is there", phrase.Count(r.seen.Unreadable, "parcel"))
}
