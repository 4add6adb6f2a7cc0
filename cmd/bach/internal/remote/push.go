package remote

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bach/cmd/bach/internal/parallel"
)

// Push sends the mirror's files that the remote lacks, as of the last Fetch. With anew, or
// after a redaction, it replaces all of the project's refs, so that no old history stays.
func (r *Remote) Push(anew bool) error {
	names, err := r.files()
	if err != nil {
		return err
	}
	news := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.seen.Files[name] })
	isRule := func(name string) bool { return strings.HasPrefix(name, "redactions/") }
	// A file that the remote has and the mirror no longer does may be one that a redaction has replaced.
	outdated := len(names)-len(news) < len(r.seen.Files)
	anew = anew || slices.ContainsFunc(news, isRule) || outdated && slices.ContainsFunc(names, isRule)
	own, parent := r.seen.Clone, r.seen.Tips[r.seen.Clone]
	if anew {
		news, parent = names, ""
	}
	if len(news) == 0 {
		return nil
	}
	if err := r.commit(parent, news); err != nil {
		return err
	}
	ref := func(clone string) string { return "refs/bach/" + r.space + "/" + clone }
	push := func(clone, from string) error {
		_, err := r.git("push", "-q", "--no-verify", "--force-with-lease="+ref(clone)+":"+r.seen.Tips[clone], "it", from+":"+ref(clone))
		return err
	}
	// The clone's ID is kept first, so that a push which is killed leaves no ref without an owner.
	if err := r.remember(); err != nil {
		return err
	}
	err = push(own, "refs/out")
	if err != nil && strings.Contains(err.Error(), "cannot lock ref") && strings.Contains(err.Error(), "Unable to create") {
		// A git that was killed on the other side has left this clone's ref locked.
		own = newClone()
		r.seen.Clone = own
		err = cmp.Or(r.remember(), push(own, "refs/out"))
	}
	if err != nil {
		return err
	}
	tip, err := r.git("rev-parse", "refs/out")
	if err != nil {
		return err
	}
	if _, err := r.git("update-ref", "refs/seen/"+own, "refs/out"); err != nil {
		return err
	}
	if !anew {
		r.note(strings.TrimSpace(tip), news)
		return r.remember()
	}
	// All that the others held is now in this clone's ref. If one has gone on meanwhile, its
	// lease fails, and the next exchange takes that in and tries again.
	for clone := range r.seen.Tips {
		if clone != own {
			err = cmp.Or(err, push(clone, ""))
		}
	}
	if err != nil {
		err = fmt.Errorf("all is sent, but an old ref could not be removed, and still has what was redacted or deleted: %w", err)
	}
	r.forget()
	if err := cmp.Or(err, r.remember(), r.Fetch()); err != nil {
		return err
	}
	_, err = r.git("gc", "-q", "--prune=now")
	return err
}

func (r *Remote) note(tip string, sent []string) {
	r.seen.Tips[r.seen.Clone] = tip
	for _, name := range sent {
		r.seen.Files[name] = true
	}
}

// commit makes refs/out a line of commits, one for each parcel. They have no author, date or message.
func (r *Remote) commit(parent string, names []string) error {
	stream, sink := io.Pipe()
	wait := parallel.Go(func() (err error) {
		defer func() { sink.CloseWithError(err) }()
		fmt.Fprint(sink, "feature done\nreset refs/out\n")
		if parent != "" {
			fmt.Fprintf(sink, "from %s\n", parent)
		}
		for total := len(names); len(names) > 0 && err == nil; {
			var parcel []byte
			if parcel, names, err = r.pack(names); err == nil {
				_, err = fmt.Fprintf(sink, "commit refs/out\ncommitter bach <bach@invalid> 1000000000 +0000\ndata 0\nM 100644 inline parcel\ndata %d\n%s\n", len(parcel), parcel)
			}
			if r.Progress != nil {
				r.Progress("Encrypting", total-len(names), total)
			}
		}
		if err == nil {
			_, err = fmt.Fprint(sink, "done\n")
		}
		return err
	})
	err := r.pipe(stream, nil, "-c", "core.compression=0", "fast-import", "--quiet", "--force")
	stream.Close()
	return cmp.Or(err, wait())
}
