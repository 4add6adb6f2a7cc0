package project

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/secret"
	"bach/format"
)

// SyncSettings are one machine's. They lie in git's directory, which outlives git
// clean and never comes with a clone.
type SyncSettings struct {
	Path        string   `json:"path"`  // the last that was synced with
	Known       []string `json:"known"` // all that were synced with, for a redaction to reach
	Auto        string   `json:"auto"`  // the one that hooks sync with, if any
	WithChanges bool     `json:"with_changes"`
	// RulesSent is how many redactions each remote has been sent, and HandOffs are the
	// files that bach handoff wrote. A redaction uses them to report the copies that it cannot reach.
	RulesSent map[string]int `json:"rules_sent,omitempty"`
	HandOffs  []string       `json:"handoffs,omitempty"`
	// Unremoved are the refs that each remote has kept although they were replaced.
	Unremoved map[string][]string `json:"unremoved,omitempty"`
	// Home is set outside git, where the file is in .bach and is trusted only at that path.
	Home string `json:"home,omitempty"`
}

func (p *Project) syncSettingsFile() disk.File {
	if p.Options.Backup != "" {
		dir := p.Disk().Dir(disk.Clone, filepath.Dir(p.Options.Backup))
		return dir.File(disk.SyncSettings, filepath.Base(p.Options.Backup))
	}
	return p.Home.Dir().File(disk.HomeSettings)
}

// SyncSettings returns the zero value if there are none.
func (p *Project) SyncSettings() (s SyncSettings) {
	data, own := p.syncSettingsFile().Content(), p.Options.Backup != ""
	if own && len(data) == 0 { // they may be from before git init
		data, own = p.Home.Dir().File(disk.HomeSettings).Content(), false
		if len(data) > 0 && slices.Contains(p.tracked(), Name+"/"+disk.HomeSettings.Place) {
			return s
		}
	}
	if json.Unmarshal(data, &s) != nil || !own && s.Home != p.Home.Path {
		return SyncSettings{}
	}
	return s
}

// UpdateSyncSettings changes the settings as they are now, so that a long sync undoes nothing that was set meanwhile.
func (p *Project) UpdateSyncSettings(change func(*SyncSettings)) error {
	if IsHome(p.Home.Path) {
		release, err := p.Home.Dir().File(disk.Lock, "sync-settings").Lock(p.Options.LockTimeout())
		if err == nil {
			defer release()
		} else if IsBusy(err) { // else .bach is read-only, and the settings may not be
			return err
		}
	}
	s := p.SyncSettings()
	change(&s)
	if s.Home = ""; p.Options.Backup == "" {
		s.Home = p.Home.Path
	}
	p.noteCopies(slices.Concat(s.Known, s.HandOffs)...)
	data, err := json.Marshal(s, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil || bytes.Equal(p.syncSettingsFile().Content(), data) {
		return err
	}
	return p.syncSettingsFile().Write(data)
}

// AutoSync reports whether hooks receive and send.
func (p *Project) AutoSync() bool { return p.SyncSettings().Auto != "" }

// SyncStatus is where the project syncs to, and how the last sync went.
type SyncStatus struct {
	Folder      string       `json:"folder"`
	Auto        bool         `json:"auto"`
	WithChanges bool         `json:"with_changes"`
	LastReached *format.Time `json:"last_reached"`
	Problem     string       `json:"problem,omitempty"` // of the last try
	// Unremoved are the refs on the remote that still have what was redacted or deleted.
	Unremoved []string `json:"unremoved,omitempty"`
}

// SyncStatus returns nil if there has been no sync.
func (p *Project) SyncStatus() *SyncStatus {
	settings, s := p.SyncSettings(), p.Diagnostics().Sync
	if folder := MaskAddress(cmp.Or(settings.Auto, settings.Path)); folder == "" {
		return nil
	} else if s.Folder != folder {
		s = SyncStatus{Folder: folder}
	}
	s.Auto, s.WithChanges = settings.Auto != "", settings.WithChanges
	s.Unremoved = settings.Unremoved[cmp.Or(settings.Auto, settings.Path)]
	return &s
}

// MaskAddress returns a folder as it is, and a remote without the password that its address may have.
func MaskAddress(carrier string) string {
	if filepath.IsAbs(carrier) {
		return carrier
	}
	return secret.Mask(carrier)
}

// NoteSync records how a sync went, unless hooks sync with another folder.
func (p *Project) NoteSync(path string, problem error) {
	s := cmp.Or(p.SyncStatus(), new(SyncStatus))
	path = MaskAddress(path)
	if s.Folder != path && s.Auto {
		return
	}
	s.Folder, s.Problem = path, ""
	if problem != nil {
		s.Problem = problem.Error()
	} else {
		s.LastReached = new(p.Now())
	}
	p.UpdateDiagnostics(func(d *Diagnostics) { d.Sync, d.Sync.Unremoved = *s, nil })
}

// NoteHandOff remembers a file that bach handoff has written.
func (p *Project) NoteHandOff(path string) error {
	return p.UpdateSyncSettings(func(s *SyncSettings) {
		s.HandOffs = append(slices.DeleteFunc(s.HandOffs, func(old string) bool { return old == path }), path)
	})
}
