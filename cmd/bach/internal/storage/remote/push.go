package remote

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// Push sends the mirror's files that the remote lacks, as of the last Fetch. With anew, or after a redaction, it
// sends all under a new ref and then removes the others, so that no old history stays and no push is forced.
func (r *Remote) Push(anew bool) error {
	names, err := r.files()
	if err != nil {
		return err
	}
	news := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.seen.Files[name] })
	if anew || r.holdsRedactedText(names, news) {
		news = names
		r.retireRefs()
	} else if wait := r.wait(); wait > 0 && r.Unattended && len(news) > 0 {
		return TooSoon(wait)
	}
	if err := r.send(news); err != nil {
		return err
	}
	return cmp.Or(r.removeStaleRefs(), r.dropOldParcels())
}

// holdsRedactedText reports whether the remote may hold text that a rule has redacted.
// names are all of the mirror's files, and news those that the remote lacks.
func (r *Remote) holdsRedactedText(names, news []string) bool {
	isRule := func(name string) bool { return strings.HasPrefix(name, "redactions/") }
	// A file that the remote has and the mirror no longer does may be one that a redaction has replaced.
	outdated := len(names)-len(news) < len(r.seen.Files)
	return slices.ContainsFunc(news, isRule) || outdated && slices.ContainsFunc(names, isRule)
}

// retireRefs makes all refs stale, and gives this clone a new one.
func (r *Remote) retireRefs() {
	r.seen.Stale = map[string]staleRef{}
	for clone, tip := range r.seen.Tips {
		r.seen.Stale[clone] = staleRef{Tip: tip}
	}
	r.seen.Clone, r.seen.Files, r.seen.Unreadable = newClone(), map[string]bool{}, 0
}

// GitHub asks for at most six pushes a minute to one repository.
const (
	pushInterval = 10 * time.Second
	pushBurst    = 30
)

// TooSoon is the error of an unattended push that has to wait so long.
type TooSoon time.Duration

func (TooSoon) Error() string { return "it is too soon for another push" }

// wait returns how long it is until the next push. Each one uses up an interval, and pushBurst of them may be
// used in advance.
func (r *Remote) wait() time.Duration {
	return min(time.Until(r.seen.PaidUntil.Local())-(pushBurst-1)*pushInterval, pushInterval)
}

func (r *Remote) countPush() {
	now := time.Now()
	ahead := min(max(r.seen.PaidUntil.Local().Sub(now), 0)+pushInterval, pushBurst*pushInterval)
	r.seen.PaidUntil = format.At(now.Add(ahead))
}

// tooLarge matches what git says when a server or a proxy refuses a push for its size.
var tooLarge = phrase.Pattern(`(?i)exceeds|too (large|big)|\b413\b|unpack(er| failed| error)|unexpected disconnect`)

// send adds the files to this clone's ref, with a push for each parcel. It makes the parcels smaller if the
// remote refuses one.
func (r *Remote) send(names []string) error {
	for total := len(names); len(names) > 0; {
		parcel, rest, err := r.pack(names)
		if err != nil {
			return err
		}
		sent := names[:len(names)-len(rest)]
		if err = r.sendParcel(parcel); len(sent) > 1 && tooLarge().MatchString(saidBy(err)) {
			r.seen.ParcelSize = min(cmp.Or(r.seen.ParcelSize, parcelSize), len(parcel)) / 4
			continue
		} else if err != nil {
			r.seen.ParcelSize = 0 // its size was not the cause
			return cmp.Or(r.saveSeen(), err)
		}
		r.toShare, r.seen.ParcelBytes = append(r.toShare, sent...), r.seen.ParcelBytes+int64(len(parcel))
		for _, name := range sent {
			if strings.HasPrefix(name, "objects/") {
				r.Pushed++
			}
			r.seen.Files[name] = true
		}
		if names = rest; r.Progress != nil {
			r.Progress("Sending", total-len(names), total)
		}
		if err := r.saveSeen(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Remote) sendParcel(parcel []byte) error {
	tip, err := r.commit(r.seen.Tips[r.seen.Clone], parcel)
	if err == nil && r.seen.Tips[r.seen.Clone] == "" {
		err = r.saveSeen() // so that a push which is killed leaves no ref without an owner
	}
	if err != nil {
		return err
	}
	r.countPush()
	err = r.pushOut(tip)
	if strings.Contains(saidBy(err), r.seen.Clone+".lock") {
		// A git that was killed on the other side has left this clone's ref locked.
		r.seen.Clone = newClone()
		if err = r.saveSeen(); err == nil {
			err = r.pushOut(tip)
		}
	}
	if err != nil {
		return err
	}
	r.seen.Tips[r.seen.Clone] = tip
	_, err = r.git("update-ref", "refs/seen/"+r.seen.Clone, tip)
	return err
}

var errAstray = errors.New("git pushes to another repository than it fetches from, so no other clone would get " +
	"this work; give --remote an address that serves for both, without a pushurl or a pushInsteadOf")

// pushOut sets this clone's ref. Where git may push to another place than it fetches from, it uses the first
// address at which a push is seen to arrive.
func (r *Remote) pushOut(tip string) (err error) {
	if len(r.pushURLs) == 0 || r.chooseVerifiedURL() {
		return r.pushRef(r.seen.Clone, tip)
	}
	for _, r.pushTo = range r.pushURLs {
		if err = r.pushRef(r.seen.Clone, tip); err != nil {
			continue
		}
		listed, unlisted := r.git("ls-remote", "it", r.ref(r.seen.Clone))
		if strings.HasPrefix(listed, tip) {
			r.seen.Verified = r.pushID()
			return nil
		}
		if err = cmp.Or(unlisted, errAstray); unlisted == nil && r.seen.Tips[r.seen.Clone] == "" {
			r.git("push", "-q", "--no-verify", "it", ":"+r.ref(r.seen.Clone)) // what stays is encrypted
		}
	}
	return err
}

// chooseVerifiedURL pushes to the address that is known to arrive, and reports whether there is one.
func (r *Remote) chooseVerifiedURL() bool {
	for _, r.pushTo = range r.pushURLs {
		if r.pushID() == r.seen.Verified {
			return true
		}
	}
	r.pushTo = ""
	return false
}

func (r *Remote) pushID() string { return r.key.keyedHash(fmt.Sprint(r.pushTo, r.rewrites)) }

func (r *Remote) ref(clone string) string { return "refs/bach/" + r.space + "/" + clone }

// pushRef sets a clone's ref on the remote to a commit, or removes it if that is empty. It fails
// if the ref has moved since the last Fetch.
func (r *Remote) pushRef(clone, commit string) error {
	lease := "--force-with-lease=" + r.ref(clone) + ":" + r.seen.Tips[clone]
	_, err := r.git("push", "-q", "--no-verify", lease, "it", commit+":"+r.ref(clone))
	return err
}

// removeStaleRefs tries each once, and again if it has moved. Only a first refusal is an error.
func (r *Remote) removeStaleRefs() (err error) {
	tried := false
	r.chooseVerifiedURL()
	for _, clone := range slices.Sorted(maps.Keys(r.seen.Stale)) {
		if stale := r.seen.Stale[clone]; stale.Tried != r.seen.Tips[clone] {
			if refused := r.pushRef(clone, ""); stale.Tried == "" {
				err = cmp.Or(err, refused)
			}
			tried = true
			r.seen.Stale[clone] = staleRef{stale.Tip, r.seen.Tips[clone]}
		}
	}
	if !tried {
		return nil
	}
	if err != nil {
		err = fmt.Errorf("all is sent, but an old ref could not be removed, "+
			"and still has what was redacted or deleted: %w", err)
	}
	// What a removed ref has gained since it became stale is sent again.
	if err := cmp.Or(r.saveSeen(), r.Fetch()); err != nil {
		return err
	}
	names, unlisted := r.files()
	names = slices.DeleteFunc(names, func(name string) bool { return r.seen.Files[name] })
	_, unpruned := r.git("gc", "-q", "--prune=now")
	return cmp.Or(unlisted, r.send(names), err, unpruned)
}

// Unremoved returns the refs that were to be removed, and still have what was redacted or deleted.
func (r *Remote) Unremoved() (refs []string) {
	for _, clone := range slices.Sorted(maps.Keys(r.seen.Stale)) {
		refs = append(refs, r.ref(clone))
	}
	return refs
}

// commit makes a commit of a parcel, which reveals no author, date or message.
func (r *Remote) commit(parent string, parcel []byte) (tip string, err error) {
	header := "feature done\nreset refs/out\n"
	if parent != "" {
		header += "from " + parent + "\n"
	}
	header += "commit refs/out\nmark :1\ncommitter bach <bach@invalid> 1000000000 +0000\ndata 0\n" +
		fmt.Sprintf("M 100644 inline parcel\ndata %d\n", len(parcel))
	stream := io.MultiReader(strings.NewReader(header), bytes.NewReader(parcel),
		strings.NewReader("\n\nget-mark :1\ndone\n"))
	var out strings.Builder
	err = r.pipe(stream, &out, "-c", "core.compression=0", "fast-import", "--quiet", "--force")
	return strings.TrimSpace(out.String()), err
}
