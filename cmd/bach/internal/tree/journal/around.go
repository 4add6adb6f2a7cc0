package journal

import (
	"cmp"
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Change is bach's own writing of files.
type Change struct {
	Command string
	Steps   []edits.Step
	Held    *edits.Held // the excerpt of what is held, if that changes too

	// Alone means that git's own state stays as it is, and that the steps are few enough to be looked at alone.
	Alone bool

	private map[string]bool
	record  Record
}

// Look notes the files as they are now, for a command that a person has typed.
func (j *Journal) Look() error { return j.Note(Event{At: j.Now()}, j.status) }

func (j *Journal) status() repo.Status { return j.Workspace.Status(j.Workspace.Limit)() }

// Around calls write, which takes the change's steps, once a durable record holds all that they replace. All of
// bach's writing goes through it. It returns that record's point, which no size limit drops.
// [Journal.Look] must have been called. A read-only journal writes nothing, and returns the point that it would be.
func (j *Journal) Around(c Change, write func() error) (wayBack Point, err error) {
	if j.ReadOnly {
		return j.latest.Point + 1, nil
	}
	if err := j.secure(c); err != nil {
		return 0, fmt.Errorf("nothing was changed: %w", err)
	}
	wayBack = j.latest.Point
	after := Event{Moment: afterWriting, About: c.Command, Alone: c.Alone}
	for _, step := range c.Steps {
		after.Files = append(after.Files, step.Path)
	}
	if err = write(); err != nil {
		c.record = Record{}
	}
	after.At = j.Now()
	if unnoted := j.noteOwn(after, c.record); err == nil && unnoted != nil {
		err = fmt.Errorf("the files are written, and bach rewind %s reverses that, but %w", wayBack, unnoted)
	}
	return wayBack, err
}

func (j *Journal) noteOwn(e Event, r Record) error {
	err := j.note(e, j.status, r)
	j.latest.Surveyed = j.latest.Point // all files were looked at a moment ago
	return cmp.Or(err, j.saveLatest())
}

// secure appends the way back from a change, and makes it durable. It holds even the files that are as committed,
// as git may lose the commit.
func (j *Journal) secure(c Change) error {
	r := Record{At: j.Now(), Author: Author{Kind: WayBack, About: "before " + c.Command}, Held: c.Held}
	r.KeptUntil = Expiry(r.At)
	state, log := j.latest.clone(), j.File(disk.Journal).Path
	var flushed []string
	for _, step := range c.Steps {
		r.Replaced = append(r.Replaced, step.Path)
		was, err := step.Was.Load()
		if err != nil {
			return err
		}
		v := state.Files[step.Path]
		if was == nil {
			if state.lists(step.Path) {
				state.Files[step.Path] = Version{}
			}
			continue
		}
		v.Private = v.Private || c.private[step.Path] || secret.InName(step.Path)
		file, err := j.holdSurely(&v, was)
		if err != nil {
			return fmt.Errorf("%s cannot be held: %w", step.Path, err)
		}
		state.Files[step.Path], flushed = v, append(flushed, file.Path, filepath.Dir(file.Path))
	}
	if err := j.append(r, state); err != nil {
		return err
	}
	j.latest.Surveyed = j.latest.Point
	return cmp.Or(j.Clone.Disk.Flush(append(union(flushed), log, filepath.Dir(log))...), j.saveLatest())
}

// Expiry returns until when a way back is kept that is made at a time.
func Expiry(at format.Time) format.Time { return format.At(at.Local().Add(life)) }

// holdSurely makes v a version of f, whose content can be read back from the file that it returns.
func (j *Journal) holdSurely(v *Version, f *edits.File) (disk.File, error) {
	sum, sealed, ok := j.sumOf(f.Data, v.Private)
	if !ok {
		return disk.File{}, errNoKey
	}
	file := j.plainFile(sum)
	if sealed {
		file = j.sealedFile(sum)
	}
	if sum != v.Sum {
		v.Stat = 0
	}
	v.Mode, v.Sum, v.Unread, v.Size = f.Mode, sum, false, 0
	if _, sound := j.stored(sum); sound && file.Exists() {
		return file, nil
	}
	if err := file.Remove(); err != nil { // a crash may have damaged it
		return file, err
	}
	return file, j.put(sum, f.Data, sealed)
}

// Append adds a record of bach's that changes no file.
func (j *Journal) Append(r Record) error {
	r.At, r.Kind = j.Now(), Bach
	surveyed := j.latest.Surveyed == j.latest.Point
	err := j.append(r, j.latest.State)
	if surveyed {
		j.latest.Surveyed = j.latest.Point
	}
	return cmp.Or(err, j.saveLatest())
}
