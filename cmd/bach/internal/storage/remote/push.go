package remote

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/parallel"
)

// Push sends the mirror's files that the remote lacks, as of the last Fetch. With anew, or
// after a redaction, it replaces all of the project's refs, so that no old history stays.
func (r *Remote) Push(anew bool) error {
	names, err := r.files()
	if err != nil {
		return err
	}
	news := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.seen.Files[name] })
	anew = anew || r.holdsRedactedText(names, news)
	parent := r.seen.Tips[r.seen.Clone]
	if anew {
		news, parent = names, ""
	}
	if len(news) == 0 {
		return nil
	}
	tip, err := r.send(parent, news)
	if err != nil {
		return err
	}
	if anew {
		return r.dropOtherRefs()
	}
	r.seen.Tips[r.seen.Clone] = tip
	for _, name := range news {
		r.seen.Files[name] = true
	}
	return r.saveSeen()
}

// holdsRedactedText reports whether the remote may hold text that a rule has redacted.
// names are all of the mirror's files, and news those that the remote lacks.
func (r *Remote) holdsRedactedText(names, news []string) bool {
	isRule := func(name string) bool { return strings.HasPrefix(name, "redactions/") }
	// A file that the remote has and the mirror no longer does may be one that a redaction has replaced.
	outdated := len(names)-len(news) < len(r.seen.Files)
	return slices.ContainsFunc(news, isRule) || outdated && slices.ContainsFunc(names, isRule)
}

// send sets this clone's ref to commits of the named files on top of parent, and returns the last.
func (r *Remote) send(parent string, names []string) (tip string, err error) {
	if err := r.commit(parent, names); err != nil {
		return "", err
	}
	// The clone's ID is saved first, so that a push which is killed leaves no ref without an owner.
	if err := r.saveSeen(); err != nil {
		return "", err
	}
	err = r.pushRef(r.seen.Clone, "refs/out")
	if err != nil && strings.Contains(err.Error(), "cannot lock ref") &&
		strings.Contains(err.Error(), "Unable to create") {
		// A git that was killed on the other side has left this clone's ref locked.
		r.seen.Clone = newClone()
		if err = r.saveSeen(); err == nil {
			err = r.pushRef(r.seen.Clone, "refs/out")
		}
	}
	if err != nil {
		return "", err
	}
	tip, err = r.git("rev-parse", "refs/out")
	if err != nil {
		return "", err
	}
	_, err = r.git("update-ref", "refs/seen/"+r.seen.Clone, "refs/out")
	return strings.TrimSpace(tip), err
}

// dropOtherRefs removes the other clones' refs, once all that they held is in this clone's. If one
// has moved meanwhile, its lease fails, and the next sync fetches it and tries again.
func (r *Remote) dropOtherRefs() (err error) {
	for clone := range r.seen.Tips {
		if clone != r.seen.Clone {
			err = cmp.Or(err, r.pushRef(clone, ""))
		}
	}
	if err != nil {
		err = fmt.Errorf("all is sent, but an old ref could not be removed, "+
			"and still has what was redacted or deleted: %w", err)
	}
	r.resetSeen()
	if err := cmp.Or(err, r.saveSeen(), r.Fetch()); err != nil {
		return err
	}
	_, err = r.git("gc", "-q", "--prune=now")
	return err
}

// pushRef sets a clone's ref on the remote to from, or removes it if from is empty. It fails
// if the ref has moved since the last Fetch.
func (r *Remote) pushRef(clone, from string) error {
	ref := "refs/bach/" + r.space + "/" + clone
	lease := "--force-with-lease=" + ref + ":" + r.seen.Tips[clone]
	_, err := r.git("push", "-q", "--no-verify", lease, "it", from+":"+ref)
	return err
}

// commit makes refs/out a chain of commits, one for each parcel. They reveal no author, date or message.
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
				_, err = fmt.Fprintf(sink, "commit refs/out\ncommitter bach <bach@invalid> 1000000000 +0000\ndata 0\n"+
					"M 100644 inline parcel\ndata %d\n%s\n", len(parcel), parcel)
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
	err := r.pipe(stream, io.Discard, "-c", "core.compression=0", "fast-import", "--quiet", "--force")
	stream.Close()
	return cmp.Or(err, wait())
}
