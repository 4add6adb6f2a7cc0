package upgrade

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/journal"
	"bach/format"
	"bach/objects"
)

// Before the journal, each work tree had a folder in its own git directory: a log of checkpoints, the versions
// that it had sent and applied, and a shelf of contents for each.
type oldFiles struct{ disk.File }

func (f oldFiles) file(name string) disk.File {
	return disk.File{Disk: f.Disk, Kind: f.Kind, Path: filepath.Join(f.Path, name)}
}

func (f oldFiles) shelves() (all []objects.Shelf) {
	for _, name := range []string{"contents", "held"} {
		all = append(all, objects.Blobs(f.file(name).Path).On(f.Disk.Strict()))
	}
	return all
}

// Journal moves a work tree's old checkpoints into its journal, if it has any. A store that is read-only is made to
// read them where they are. Each step can be repeated, and the old folder goes last.
func Journal(gitDir disk.Dir, store *journal.Store, wait time.Duration) error {
	old := oldFiles{gitDir.File(disk.Checkpoints)}
	if info := old.Info(); info == nil || !info.IsDir() {
		return gitDir.Disk.Err()
	}
	if store.ReadOnly {
		if !store.IsUsed() {
			store.Former = old.read()
		}
		return gitDir.Disk.Err()
	}
	release, err := store.File(disk.JournalLock).Lock(wait)
	if err != nil {
		return err
	}
	defer release()
	former := old.read()
	if err := moveContents(former.Shelves, store); err != nil {
		return err
	}
	for _, file := range []struct {
		kind *disk.Kind
		data []byte
	}{{disk.Held, former.Held}, {disk.Journal, former.Log}} {
		if target := store.File(file.kind); len(file.data) > 0 && !target.Exists() {
			err = cmp.Or(err, target.Write(file.data))
		}
	}
	if err != nil {
		return err
	}
	return old.RemoveAll()
}

func moveContents(shelves []objects.Shelf, store *journal.Store) error {
	batch := store.Clone.Disk.Batch()
	for _, shelf := range shelves {
		if info, _ := store.Clone.Disk.Lstat(shelf.Path()); info != nil && info.IsDir() && !isThere(store) {
			if err := batch.Move(shelf.Path(), store.Shelf().Path()); err != nil { // a hook has no time for each
				return err
			}
			continue
		}
		sums, err := shelf.List()
		for i := 0; i < len(sums) && err == nil; i++ {
			err = batch.Move(shelf.File(sums[i]), store.Shelf().File(sums[i]))
		}
		if err != nil {
			return err
		}
	}
	return batch.Commit()
}

func isThere(store *journal.Store) bool { return store.File(disk.Content).Exists() }

// A checkpoint is a line of the old log. It was named for what came after it, and not for what had changed.
type checkpoint struct {
	Point   journal.Point `json:"point"`
	At      format.Time   `json:"at"`
	About   string        `json:"about"`
	Kind    journal.Kind  `json:"kind"`
	Session string        `json:"session_id"`
	format.Git
	Set map[string]struct {
		Mode    fs.FileMode `json:"mode"`
		Sum     format.Hash `json:"sum"`
		Unknown bool        `json:"unknown"`
	} `json:"set"`
	Unset        []string      `json:"unset"`
	Discarded    []string      `json:"discarded"`
	By           string        `json:"by"`
	UndatedSince journal.Point `json:"undated_since"`

	// A line without a point was about an earlier one.
	Undone   journal.Point `json:"undone"`
	StillOut []string      `json:"still_out"`
	Of       journal.Point `json:"of"`
	Snapshot int64         `json:"snapshot"`
}

func (f oldFiles) read() *journal.Former {
	former := &journal.Former{Held: f.file("held.json").Content(), Shelves: f.shelves()}
	var held struct {
		Applied map[string]int64 `json:"applied"`
		LastKey string           `json:"last_key"`
	}
	json.Unmarshal(former.Held, &held) // a damaged one counts as empty
	delete(held.Applied, held.LastKey)
	c := converter{files: map[string]journal.Version{}, turns: map[string]journal.Point{}, applied: held.Applied}
	for line := range bytes.Lines(f.file("checkpoints.jsonl").Content()) {
		var old checkpoint
		if format.CheckLists(line) != nil || json.Unmarshal(line, &old) != nil { // it was torn
			continue
		}
		if old.Point == 0 {
			c.amend(old)
		} else {
			c.add(old)
		}
	}
	for _, r := range c.records {
		line, _ := r.Line() // all of it has just been decoded
		former.Log = append(former.Log, line...)
	}
	return former
}

// A converter turns checkpoints into records.
type converter struct {
	records []*journal.Record
	files   map[string]journal.Version
	turns   map[string]journal.Point
	applied map[string]int64 // before the last apply
}

func (c *converter) add(old checkpoint) {
	r := &journal.Record{
		Point: old.Point, At: old.At, Author: c.authorOf(old), Commits: journal.Commits{Git: old.Git},
		Set: map[string]journal.Version{}, Unset: old.Unset, Lost: map[string]journal.Lost{}, UndatedSince: old.UndatedSince,
	}
	for name, v := range old.Set {
		version := journal.Version{Mode: v.Mode, Sum: v.Sum, Unread: v.Unknown}
		if r.Kind == journal.Edit || r.Kind == journal.Prompt {
			version.Authored = v.Sum
		}
		r.Set[name] = version
	}
	r.Changed = slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(r.Unset), maps.Keys(r.Set))))
	if n := len(c.records); n > 0 {
		before := c.records[n-1]
		r.Moved, r.Gap = before.Head != r.Head, before.Point != r.Point-1
		for _, name := range old.Discarded {
			if v := c.files[name]; v != (journal.Version{}) { // a deletion that git took back was logged too
				r.Lost[name] = journal.Lost{Work: journal.Ref{Version: v}, Base: journal.Ref{Commit: before.Head}}
			}
		}
		if r.Kind == journal.Bach && !r.Gap {
			before.Replaced, before.KeptUntil = r.Changed, journal.Expiry(r.At)
		}
		if r.Kind == journal.Bach && strings.HasSuffix(r.About, "apply") {
			before.Held = &edits.Held{Applied: c.applied}
		}
	}
	maps.Copy(c.files, r.Set)
	for _, name := range r.Unset {
		delete(c.files, name)
	}
	c.records = append(c.records, r)
}

func (c *converter) authorOf(old checkpoint) journal.Author {
	a := journal.Author{Kind: journal.Unknown, About: old.About, Session: old.Session}
	switch {
	case old.Kind == journal.Prompt:
		a.Kind, c.turns[old.Session] = journal.Prompt, old.Point
		return a
	case old.Kind == journal.Bach:
		return journal.Author{Kind: journal.Bach, About: strings.TrimPrefix(old.About, "after ")}
	case old.By != "":
		a.Kind, a.About = journal.Command, old.By
	case len(old.Discarded) > 0:
		a.About = ""
	case old.About == "an edit":
		a.Kind, a.About = journal.Edit, ""
	case old.Session == "" && strings.HasPrefix(old.About, "snapshot "):
		a.Kind = journal.Snapshot
	case old.Kind == journal.Command:
		a.About = "before " + old.About
	}
	if turn := c.turns[old.Session]; turn != 0 {
		a.Turns = []journal.Point{turn}
	}
	return a
}

func (c *converter) amend(old checkpoint) {
	i := slices.IndexFunc(c.records, func(r *journal.Record) bool { return r.Point == cmp.Or(old.Of, old.Undone) })
	if i < 0 {
		return
	}
	switch r, last := c.records[i], c.records[len(c.records)-1]; {
	case old.Snapshot != 0:
		r.Snapshots = append(r.Snapshots, old.Snapshot)
	case old.Of != 0:
		r.KeptUntil = journal.Expiry(old.At)
	default:
		back := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Lost)), func(name string) bool {
			return slices.Contains(old.StillOut, name)
		})
		last.Undone = append(last.Undone, journal.Undone{Loss: r.Point, Back: back, Out: old.StillOut})
	}
}
