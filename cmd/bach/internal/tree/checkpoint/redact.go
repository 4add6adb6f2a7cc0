package checkpoint

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format/durable"
	"bach/objects"
)

// Redact drops the files whose names or contents the rules match from a work tree's checkpoints and
// held versions, and masks their prompts, commands and branches. It returns the files that it changes.
func Redact(dir disk.Dir, rules redact.Rules, dryRun bool) (changed []string, err error) {
	s := &Store{dir: dir, Options: Options{Disk: dir.Disk, Rules: rules, DryRun: dryRun}}
	if !Used(dir) {
		return nil, nil
	}
	if !dryRun {
		release, err := dir.File(disk.FilesLock).Lock(10 * time.Second)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	for _, step := range []func() ([]string, error){s.redactContents, s.redactLog, s.redactHeld} {
		files, err := step()
		if err = cmp.Or(err, dir.Disk.Err()); err != nil {
			return nil, err
		}
		changed = append(changed, files...)
	}
	return changed, nil
}

// Used reports whether a work tree has any checkpoints or held versions.
func Used(dir disk.Dir) bool {
	return dir.File(disk.Checkpoints).Exists() || dir.File(disk.Held).Exists()
}

// redactContents also drops those that are damaged, and so cannot be searched.
func (s *Store) redactContents() (changed []string, err error) {
	for _, shelf := range []objects.Shelf{s.contents(), s.dir.Shelf(disk.HeldContent)} {
		sums, err := shelf.List()
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			if _, data, err := shelf.Get(sum); err != nil || s.Rules.InFile(data) {
				changed = append(changed, shelf.File(sum))
			}
		}
	}
	for i := 0; i < len(changed) && !s.DryRun && err == nil; i++ {
		err = s.Disk.Remove(changed[i]) // which refuses if a content could not be read
	}
	return changed, err
}

func (s *Store) redactLog() (changed []string, err error) {
	var log []byte
	for c := range s.All() {
		c.mask(s.Rules)
		line, _ := logLine(c) // it has just been decoded
		log = append(log, line...)
	}
	latest := s.dir.File(disk.Latest)
	known, err := latest.Read()
	if err != nil && !durable.Absent(err) {
		return nil, err
	}
	clean := !s.Rules.InJSON(known) && !s.Rules.Silences(gjson.GetBytes(known, "running.session_id").Str)
	if clean && bytes.Equal(log, s.log().Content()) {
		return nil, nil
	}
	if changed = []string{s.log().Path}; s.DryRun {
		return changed, nil
	}
	return changed, cmp.Or(latest.Remove(), s.log().Write(log)) // the log stands in for the latest
}

func (s *Store) redactHeld() (changed []string, err error) {
	file := s.dir.File(disk.Held)
	masked, differs := edits.MaskHeld(file.Content(), s.Rules)
	if !differs {
		return nil, nil
	}
	if !s.DryRun {
		err = file.Write(masked)
	}
	return []string{file.Path}, err
}

// mask takes out of c all that the rules match.
func (c *Checkpoint) mask(rules redact.Rules) {
	if len(rules) == 0 {
		return
	}
	c.About, c.By, c.Branch = rules.Text(c.About), rules.Text(c.By), rules.Text(c.Branch)
	if rules.Silences(c.Session) {
		c.About, c.By = "", ""
	}
	maps.DeleteFunc(c.Set, func(name string, _ FileState) bool { return rules.Match(name) })
	c.Unset, c.Discarded = slices.DeleteFunc(c.Unset, rules.Match), slices.DeleteFunc(c.Discarded, rules.Match)
	c.StillOut = slices.DeleteFunc(c.StillOut, rules.Match)
}
