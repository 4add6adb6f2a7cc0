package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/objects"
)

// passRules gives both sides all redactions. They go first, so that nothing which
// they match is copied.
func (x *exchange) passRules(local, other Folder) error {
	files := local.ruleFiles()
	ours := len(files)
	maps.Copy(files, ruleFiles{}.read(other.dir, disk.Rule))
	if files.passes() > redact.MostPasses { // skipping a rule would send the text that it redacts
		return fmt.Errorf("the redactions of both sides are over their limit together; see %s",
			other.dir.File(disk.Rule).Path)
	}
	x.masking = local.maskingBy(files.rules())
	x.newRules = len(files) > ours
	if x.dryRun {
		return nil
	}
	return cmp.Or(files.write(local.dir, disk.Rule), files.write(other.dir, disk.Rule))
}

// passMasked copies the redacted form of a snapshot.
// It reports false if there is none, and the snapshot is to be copied as it is.
func (x *exchange) passMasked(local, other Folder, h format.Hash, data []byte, ours bool) (bool, error) {
	out, within := x.object(h, data)
	if len(within) == 0 || isNewer(data) {
		return false, nil
	}
	object, err := objects.Pack(out)
	if err != nil {
		return true, err
	}
	for _, side := range []Folder{local, other} {
		if side.IsIntact(object.Hash()) || side.Deleted(object.Hash()) || ours && side.Path() == local.Path() {
			continue
		}
		x.mu.Lock()
		if side.Path() == local.Path() {
			x.tally.Received++
		} else if ours {
			x.tally.Sent++
		}
		x.mu.Unlock()
		if !x.dryRun {
			err = cmp.Or(err, side.objects.Put(x.batch, object))
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.stale = append(x.stale, h)
	return true, err
}

// maskBlobs applies the rules to the blobs that they have not been applied to yet,
// before any is copied.
func (x *exchange) maskBlobs(local, other Folder) (err error) {
	if len(x.rules) == 0 {
		return nil
	}
	for _, f := range []Folder{local, other} {
		hashes, _ := f.objects.List() // Sync reports a failure
		if !x.newRules {
			hashes = slices.DeleteFunc(hashes, local.Has)
		}
		moved, err := x.dropSilenced(f.objects, hashes, x.opts, x.dryRun)
		if err != nil {
			return err
		}
		x.newRules = x.newRules || moved
	}
	suspects := listBlobs(local, other)
	if !x.newRules {
		suspects = slices.DeleteFunc(suspects, local.HasBlob)
	}
	_, moved, err := x.blobs(suspects, []Folder{local, other}, x.opts, x.dryRun)
	x.newRules = x.newRules || moved
	return err
}

// dropRedacted removes from the other side the objects that redactions have replaced. A bare
// folder has no bach to do the rest, so it also loses its old blobs and the text in its index.
func (x *exchange) dropRedacted(other Folder) error {
	if !x.dryRun {
		err := x.run("Clearing out", x.stale, func(h format.Hash) error {
			return x.opts.Disk.Remove(other.objects.File(h))
		})
		if err != nil {
			return err
		}
	}
	if !other.bare() || len(x.rules) == 0 {
		return nil
	}
	// It has an index if it began as a copy of a project's folder.
	if _, err := RedactFile(other.indexFile(), x.rules, x.dryRun); err != nil || x.dryRun {
		return err
	}
	return x.dropMoved([]Folder{other}, x.opts)
}

// PassRules gives another folder a project's rules.
func PassRules(local, other Folder) error { return local.ruleFiles().write(other.dir, disk.Rule) }

// RedactCopy applies a project's rules to a bare folder that it has synced with. Nothing else is exchanged.
func RedactCopy(local, other Folder, opts Options) error {
	local, other = local.strict(), other.strict()
	x := &exchange{opts: opts, batch: opts.Disk.Batch(), masking: local.maskingBy(local.ruleFiles().rules())}
	if err := PassRules(local, other); err != nil {
		return err
	}
	hashes, err := other.objects.List()
	if err == nil {
		_, err = x.dropSilenced(other.objects, hashes, opts, false)
	}
	if err == nil {
		_, _, err = x.blobs(listBlobs(other), []Folder{local, other}, opts, false)
	}
	if err == nil {
		err = x.run("Redacting", listBlobs(other), func(h format.Hash) error {
			return x.passBlob(x.moves.Now(h), other, local)
		})
	}
	if err != nil {
		return err
	}
	if _, err := rewrite(other.objects, hashes, x.masking, opts, false); err != nil {
		return err
	}
	return x.dropRedacted(other)
}
