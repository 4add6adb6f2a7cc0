package edits

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Held is the record of what a work tree has sent and applied, from which merges start.
type Held struct {
	Place string `json:"place,omitempty"` // a hash of the machine and path, as a copy elsewhere is another work tree
	// Anchor is a hash of the path and of git's directory as the disk knows it, which outlast the machine's name.
	Anchor string `json:"anchor,omitempty"`
	ID     string `json:"id,omitempty"`
	// Applied has the order of the newest snapshot that was applied, for each [Key].
	Applied map[string]int64    `json:"applied"`
	Files   map[string]*history `json:"files"`
	// LastApplied are the files as the last apply left them.
	LastApplied map[string]held `json:"last_applied,omitempty"`

	// Born is when a linked work tree was added. One that is added again under its name starts afresh.
	Born format.Time `json:"born_at,omitzero"`

	journal Journal
	rules   redact.Rules
	fresh   map[format.Hash][]byte
}

// A Journal keeps the record of what is [Held], and the contents that it names.
type Journal interface {
	HeldRecord() []byte
	SaveHeld(record []byte, contents map[format.Hash][]byte) error
	Content(format.Hash) ([]byte, bool)
}

// A history is the versions of one file, oldest first. The last is the one that is here.
type history struct {
	Key      string      `json:"key"` // under which this work tree counts its edits
	Versions []held      `json:"versions"`
	At       format.Time `json:"at"`
	Branch   string      `json:"branch"`
	Clean    bool        `json:"clean,omitzero"` // it is as committed
	Stashed  bool        `json:"stashed,omitzero"`
}

// A held version is a file as git would commit it.
type held struct {
	Version string      `json:"version"`
	Mode    fs.FileMode `json:"mode,omitzero"` // zero if it is absent
	Sum     format.Hash `json:"sum,omitzero"`
	Over    string      `json:"over,omitempty"`   // git's ID for what was committed at the time
	Handed  string      `json:"handed,omitempty"` // git's ID for it, if it came in a hand-off
}

// How long a record lasts. Without one, a merge starts from the commit.
const (
	mostVersions = 100
	mostClean    = 200
	heldLife     = 30 * 24 * time.Hour
)

// ReadHeld returns a work tree's record, or an empty one.
func ReadHeld(journal Journal, gitRoot string, rules redact.Rules) *Held {
	h, born := new(Held), worktree.Born(gitRoot)
	machine, _ := os.Hostname()
	place := format.Sum([]byte(machine + "\x00" + gitRoot)).Short()
	err := json.Unmarshal(journal.HeldRecord(), h)
	if reborn := h.Born != 0 && h.Born != born; err != nil || reborn || h.Files == nil || h.Applied == nil {
		h = &Held{Applied: map[string]int64{}, Files: map[string]*history{}}
	}
	maps.DeleteFunc(h.Files, func(_ string, f *history) bool { return f == nil || len(f.Versions) == 0 })
	h.journal, h.rules, h.fresh, h.Born = journal, rules, map[format.Hash][]byte{}, born
	anchor := anchorOf(gitRoot)
	moved := h.Place != place && (h.Anchor != anchor || anchor == "")
	if h.Place, h.Anchor = place, anchor; moved {
		h.ID = newKey()
		for _, f := range h.Files {
			f.Key = newKey()
		}
	}
	return h
}

// IsNew reports whether the work tree has neither sent nor applied anything.
func (h *Held) IsNew() bool { return len(h.Files)+len(h.Applied) == 0 }

func newKey() string { return strings.ToLower(rand.Text()[:8]) }

// Sums returns the contents that the record names.
func (h *Held) Sums() (all []format.Hash) {
	for _, f := range h.Files {
		for _, v := range cmp.Or(f, new(history)).Versions {
			all = append(all, v.Sum)
		}
	}
	for _, v := range h.LastApplied {
		all = append(all, v.Sum)
	}
	return all
}

// Save writes the record, and drops what it has outlived.
func (h *Held) Save(now format.Time) error {
	h.Mask(h.rules)
	maps.DeleteFunc(h.Files, func(_ string, f *history) bool { return (f.Clean || f.Stashed) && now.Sub(f.At) > heldLife })
	named := map[format.Hash][]byte{}
	for _, sum := range h.Sums() {
		if data, fresh := h.fresh[sum]; fresh {
			named[sum] = data
		}
	}
	record, err := json.Marshal(h, json.Deterministic(true))
	if err == nil {
		err = h.journal.SaveHeld(record, named)
	}
	if err != nil {
		return fmt.Errorf("record the edits: %w", err)
	}
	return nil
}

// Excerpt returns a copy of what counts as applied, and of the versions of some files, for [Held.Revert].
func (h *Held) Excerpt(paths []string) *Held {
	excerpt := &Held{Applied: maps.Clone(h.Applied), Files: map[string]*history{}}
	for _, name := range paths {
		if f := h.Files[name]; f != nil {
			excerpt.Files[name] = new(*f)
			excerpt.Files[name].Versions = slices.Clone(f.Versions)
		}
	}
	return excerpt
}

// Revert goes back to an excerpt, after bach has taken an apply out of these files or put it back. They would
// otherwise count as edited by this work tree, and the sender's be deleted in turn.
func (h *Held) Revert(to *Held, paths []string) {
	for _, name := range paths {
		delete(h.Files, name)
		delete(h.LastApplied, name)
		if f := to.Excerpt([]string{name}).Files[name]; f != nil && len(f.Versions) > 0 {
			f.Key, h.Files[name] = newKey(), f // the old key has counted further, in versions that may have been sent
		}
	}
	clear(h.Applied)
	maps.Copy(h.Applied, to.Applied)
}

// Mask forgets the files whose names the rules match, and masks the names of branches.
func (h *Held) Mask(rules redact.Rules) {
	maps.DeleteFunc(h.Files, func(name string, f *history) bool { return f == nil || rules.Match(name) })
	maps.DeleteFunc(h.LastApplied, func(name string, _ held) bool { return rules.Match(name) })
	for _, f := range h.Files {
		f.Branch = rules.Text(f.Branch)
	}
	for key, order := range maps.Clone(h.Applied) {
		delete(h.Applied, key)
		h.Applied[rules.Text(key)] = order
	}
}

// MaskHeld returns the file of a record as the rules leave it, if they match. A damaged one is emptied.
func MaskHeld(data []byte, rules redact.Rules) (masked []byte, differs bool) {
	if !rules.InJSON(data) {
		return nil, false
	}
	h := new(Held)
	if json.Unmarshal(data, h) != nil {
		return nil, true
	}
	h.Mask(rules)
	masked, _ = json.Marshal(h, json.Deterministic(true)) // it has just been decoded
	return masked, true
}

// keep returns the record of a file, and holds its content until Save.
func (h *Held) keep(f *File, v version, over string) held {
	if f == nil {
		return held{Version: v.String(), Over: over}
	}
	sum := format.Sum(f.Data)
	h.fresh[sum] = f.Data
	return held{Version: v.String(), Mode: f.Mode, Sum: sum, Over: over}
}

// file reports false if the content is lost, or was redacted.
func (h *Held) file(v held) (*File, bool) {
	if v.Mode == 0 {
		return nil, true
	}
	data, found := h.fresh[v.Sum]
	if !found {
		data, found = h.journal.Content(v.Sum)
	}
	return &File{v.Mode, data}, found
}

func (v held) sameAs(other held) bool { return v.Sum == other.Sum && v.Mode == other.Mode }

func (f *history) last() held { return f.Versions[len(f.Versions)-1] }

// handed returns the IDs of the latest contents that hand-offs have brought, for [format.Change.Handed].
func (f *history) handed() string {
	const most = 3
	var ids []string
	for _, v := range slices.Backward(f.Versions) {
		if v.Handed != "" && len(ids) < most {
			ids = append(ids, v.Handed)
		}
	}
	return strings.Join(ids, " ")
}

// lastPresent returns the uncommitted content that a file had when it was last recorded, or nil.
func (h *Held) lastPresent(name string) *File {
	if f := h.Files[name]; f != nil && !f.Clean && !f.Stashed {
		if file, known := h.file(f.last()); known {
			return file
		}
	}
	return nil
}

func (f *history) add(v held) {
	f.Versions = append(f.Versions[max(0, len(f.Versions)-mostVersions+1):], v)
}

// A sight is a file as it is here now.
type sight struct {
	file  *File
	over  string // git's ID for what is committed
	clean bool   // it is as committed
}

// note records how files are now. A change counts as this work tree's edit, unless git
// has put the file in a stash: nobody has then taken its edits back.
func (h *Held) note(w *Workspace, now format.Time, sights map[string]sight) {
	branch := w.Branch()
	stashes := map[format.Time]map[string]bool{}
	isStashed := func(name string, since format.Time) bool {
		if _, asked := stashes[since]; !asked {
			stashes[since] = w.stashedSince(since)
		}
		return stashes[since][name]
	}
	resetAt := sync.OnceValue(func() format.Time { return w.Branches(w.Limit).FateOf(branch).ResetAt })
	onOtherBranches := sync.OnceValue(w.blobsOnOtherBranches)
	for name, s := range sights {
		f, v := h.Files[name], h.keep(s.file, nil, s.over)
		unchanged := f != nil && f.last().sameAs(v)
		switch {
		case f == nil, unchanged:
		case f.mayBeNewlyStashed(s):
			f.Stashed = isStashed(name, f.At)
		case f.Clean && s.clean && !f.Stashed && resetAt()/1000 >= f.At/1000: // its commit may have been put aside
			f.Stashed = isStashed(name, f.At) || onOtherBranches()[f.last().Over]
		}
		switch {
		case f == nil && s.clean, f != nil && f.Stashed && s.clean && !unchanged:
			continue
		case f != nil && s.clean && f.Branch != h.rules.Text(branch) && f.Branch != branch:
			delete(h.Files, name)
			continue
		case f == nil, f.Stashed && !unchanged:
			f = &history{Key: newKey()}
			h.Files[name] = f
		}
		if !unchanged || f.Clean != s.clean {
			f.At = now
		}
		f.Branch, f.Clean, f.Stashed = branch, s.clean, false
		if !unchanged {
			v.Version = f.next(nil).String()
			f.add(v)
		}
		f.Versions[len(f.Versions)-1].Over = s.over
	}
}

// mayBeNewlyStashed reports whether git has to be asked if a file that has changed went into a stash.
func (f *history) mayBeNewlyStashed(now sight) bool {
	stillStashed := f.Stashed && now.clean
	return !f.Clean && !stillStashed
}

// next returns the version of an edit that is made here, with other taken in.
func (f *history) next(other version) version {
	v := other.with(nil)
	if len(f.Versions) > 0 {
		v = v.with(parseVersion(f.last().Version))
	}
	v[f.Key]++
	return v
}

// supersedes reports whether what is here was made by someone who had a version.
func (h *Held) supersedes(name string, v version) bool {
	f := h.Files[name]
	return f != nil && !f.Stashed && parseVersion(f.last().Version).includes(v)
}

// isKnownTo reports whether the maker of a version has had a file as it is here.
func (h *Held) isKnownTo(name string, v version) bool {
	f := h.Files[name]
	return f != nil && !f.Stashed && v != nil && v.includes(parseVersion(f.last().Version))
}

// common returns the latest versions of a file that both this work tree and the maker of theirs have had.
func (h *Held) common(name string, theirs ...version) (latest []held) {
	f := h.Files[name]
	if f == nil || f.Stashed {
		return nil
	}
	for _, v := range slices.Backward(f.Versions) {
		own := parseVersion(v.Version)
		shared := !slices.ContainsFunc(theirs, func(other version) bool { return !other.includes(own) })
		if shared && !slices.ContainsFunc(latest, func(later held) bool { return parseVersion(later.Version).includes(own) }) {
			latest = append(slices.DeleteFunc(latest, func(other held) bool { return own.includes(parseVersion(other.Version)) }), v)
		}
	}
	return latest
}

// received records that theirs has been merged into a file, which is now as s.
func (h *Held) received(name string, theirs held, s sight, branch string, now format.Time) {
	f := h.Files[name]
	if f == nil || f.Stashed {
		f = &history{Key: newKey()}
		h.Files[name] = f
	}
	v := f.next(parseVersion(theirs.Version))
	result := h.keep(s.file, v, s.over)
	known := len(f.Versions) > 0 && result.sameAs(f.last()) &&
		parseVersion(f.last().Version).includes(parseVersion(theirs.Version))
	if known || result.sameAs(theirs) { // nothing here has added to it
		v[f.Key]--
		maps.DeleteFunc(v, func(_ string, count int64) bool { return count == 0 })
		result.Version = v.String()
	}
	if result.Version != theirs.Version {
		f.add(theirs)
	} else {
		result.Handed = theirs.Handed
	}
	f.add(result)
	f.At, f.Branch, f.Clean = now, branch, s.clean
}
