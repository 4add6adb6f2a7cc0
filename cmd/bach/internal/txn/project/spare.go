package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

// A spare is a hard link in the backup to a state that has unsaved tasks or notes, so that git clean
// does not lose them. Sessions need no spare, as their hosts' transcripts have them.
// Like the rest of the backup, this is best effort.

// backup returns the backup's directory, whose failures stop nothing else.
func (p *Project) backup() disk.Dir { return p.Disk().Optional().Dir(disk.Snapshots, p.Options.Backup) }

// spareDirName names the folder for this .bach's spares. Work trees with a .bach each share one backup.
func (p *Project) spareDirName() string {
	rel, _ := filepath.Rel(p.Options.Backup, p.Home.Path) // on another drive, the name is that of ""
	return format.Sum([]byte(rel)).Short()
}

// KeepSpare updates the state's spare. Call it after each write of the state.
func (p *Project) KeepSpare(s *session.State) {
	if p.Options.Backup == "" {
		return
	}
	name := filepath.Base(p.Home.StatePath())
	if p.Home.Line != format.MainLine {
		name += ".line" // a work tree may be called state
	}
	file := p.backup().File(disk.Spare, p.spareDirName(), name)
	if file.Exists() {
		file.Remove()
	}
	if s.ItemsChanged() {
		file.Disk.Link(p.Home.StatePath(), file.Path)
	}
}

// wasCleaned reports that the live files are gone. bach itself never removes the lock.
func (p *Project) wasCleaned() bool {
	return p.Options.Backup != "" && !p.stateLock().Exists()
}

const lostPrefix = "lost-"

// setSparesAside moves the spares of a .bach that was cleaned away, so the next does not overwrite them.
func (p *Project) setSparesAside() {
	if !p.wasCleaned() {
		return
	}
	if own := p.backup().File(disk.Spare, p.spareDirName()); own.Exists() {
		lost := p.backup().File(disk.Spare, fmt.Sprint(lostPrefix, time.Now().UnixNano()))
		own.Disk.Unflushed().Batch().Move(own.Path, lost.Path)
	}
}

// lostSpares returns the states that outlived their .bach.
func (p *Project) lostSpares() (files []disk.File) {
	if p.Options.Backup == "" {
		return nil
	}
	backup := p.backup()
	for _, dir := range backup.Names(disk.Spare) {
		if strings.HasPrefix(dir, lostPrefix) || dir == p.spareDirName() && p.wasCleaned() {
			for _, name := range backup.Names(disk.Spare, dir) {
				files = append(files, backup.File(disk.Spare, dir, name))
			}
		}
	}
	return files
}

// SaveSpares turns each lost spare into a snapshot in the backup, which a sync then brings back.
func (p *Project) SaveSpares() error {
	backup := store.Bare(p.Disk(), p.Options.Backup)
	for _, file := range p.lostSpares() {
		path := file.Path
		data, err := file.Read()
		s := new(session.State)
		data, _ = p.Home.Rules.Local(data)
		if err = cmp.Or(err, json.Unmarshal(data, s), s.Normalize()); err != nil {
			return fmt.Errorf("read the unsaved tasks and notes in %s: %w", path, err)
		}
		now := p.Options.Now()
		snap := s.Snapshot(format.Header{
			Type: format.Auto, Trigger: format.OnRecovery, Name: format.Auto.DefaultName(now),
			CreatedAt: format.At(now), Order: now.UnixMilli(), Origin: Hostname(),
		})
		snap.Summary.Replayed = nil
		if parent := backup.Lookup(s.Parent); parent != nil {
			snap.SessionID, snap.About, snap.Summary.Sessions = parent.SessionID, parent.About, parent.Summary.Sessions
			snap.Order = max(snap.Order, parent.Order+1)
		}
		if err := backup.Add(snap, p.Options.Options); err != nil {
			return err
		}
		if err := p.Options.Disk.Remove(path); err != nil {
			return err
		}
		p.Disk().Remove(filepath.Dir(path)) // only goes if it is empty
	}
	return nil
}
