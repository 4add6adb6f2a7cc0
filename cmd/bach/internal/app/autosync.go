package app

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/format/filelock"
)

// syncSettings are one machine's. They lie in git's directory, which outlives git
// clean and never comes with a clone.
type syncSettings struct {
	Path        string   `json:"path"`  // the last that was synced with
	Known       []string `json:"known"` // the last few
	Auto        string   `json:"auto"`  // the one that hooks sync with, if any
	WithChanges bool     `json:"with_changes"`
	// Home is set outside git, where the file lies in .bach and is only believed there.
	Home string `json:"home,omitempty"`
}

func (p *Project) syncSettingsPath() string {
	if p.opts.Backup != "" {
		return p.opts.Backup + "-sync.json"
	}
	return filepath.Join(p.Home.Path, "sync.json")
}

func (p *Project) syncSettings() (s syncSettings) {
	data, err := os.ReadFile(p.syncSettingsPath())
	if err != nil || json.Unmarshal(data, &s) != nil || p.opts.Backup == "" && s.Home != p.Home.Path {
		return syncSettings{}
	}
	return s
}

func (p *Project) saveSyncSettings(s syncSettings) error {
	if p.opts.Backup == "" {
		s.Home = p.Home.Path
	}
	data, err := format.Marshal(s)
	if old, _ := os.ReadFile(p.syncSettingsPath()); err != nil || bytes.Equal(old, data) {
		return err
	}
	return p.opts.Disk.WriteFile(p.syncSettingsPath(), data)
}

func (s *syncSettings) remember(path string, req SyncRequest) {
	const few = 16
	if s.Path = path; !slices.Contains(s.Known, path) {
		s.Known = append(s.Known[max(0, len(s.Known)-few):], path)
	}
	if req.Auto {
		s.Auto, s.WithChanges = path, req.WithChanges
	}
}

// AutoSync reports whether hooks receive and send.
func (p *Project) AutoSync() bool { return p.syncSettings().Auto != "" }

func (p *Project) autoCarrying() carrying {
	if s := p.syncSettings(); s.Auto != "" && s.WithChanges && p.GitRoot != "" {
		return mostEdits
	}
	return noEdits
}

// StopAutoSync returns the folder that hooks synced with, or "".
func (p *Project) StopAutoSync(dryRun bool) (was string, err error) {
	s := p.syncSettings()
	if was, s.Auto, s.WithChanges = s.Auto, "", false; was == "" || dryRun {
		return was, nil
	}
	return was, p.saveSyncSettings(s)
}

// ExchangeWord is the command of the child that does a hook's sync, so that a folder
// which hangs holds up nobody.
const ExchangeWord = "__exchange"

func (p *Project) exchangeSoon(wait time.Duration) (done bool) {
	return p.opts.Detach != nil && p.opts.Detach(wait, ExchangeWord, p.Root)
}

// Exchange copies what is missing between this project and the folder of automatic
// sync, which it never makes. What goes wrong is left for status.
func (p *Project) Exchange() {
	path := p.syncSettings().Auto
	if path == "" || p.Home.Create() != nil {
		return
	}
	release, err := filelock.Acquire(filepath.Join(p.Home.Path, "sync.lock"), p.opts.Wait)
	if err != nil {
		p.noteSync(path, errors.New("it does not answer"))
		return
	}
	defer release()
	other, bach, err := p.otherSide(path)
	if err == nil && !home.Present(other.Path()) {
		err = errors.New("it is not there")
	}
	if err == nil {
		_, err = p.recognise(other, bach)
	}
	if err == nil {
		_, err = p.exchange(other, bach, store.SyncMode{MissingOnly: true})
	}
	p.noteSync(path, err)
}

// SyncStatus is how syncing stands.
type SyncStatus struct {
	Folder      string       `json:"folder"`
	Auto        bool         `json:"auto"`
	WithChanges bool         `json:"with_changes"`
	LastReached *format.Time `json:"last_reached"`
	Problem     string       `json:"problem,omitempty"` // of the last try
}

func (p *Project) syncedPath() string { return filepath.Join(p.Home.Path, "synced.json") }

func (p *Project) syncStatus() *SyncStatus {
	settings := p.syncSettings()
	var s SyncStatus
	folder := cmp.Or(settings.Auto, settings.Path)
	if data, err := os.ReadFile(p.syncedPath()); err != nil || json.Unmarshal(data, &s) != nil || s.Folder != folder {
		s = SyncStatus{Folder: folder}
	}
	if s.Auto, s.WithChanges = settings.Auto != "", settings.WithChanges; folder == "" {
		return nil
	}
	return &s
}

func (p *Project) noteSync(path string, problem error) {
	s := cmp.Or(p.syncStatus(), new(SyncStatus))
	if s.Folder != path && s.Auto {
		return
	}
	if s.Folder, s.Problem = path, ""; problem != nil {
		s.Problem = problem.Error()
	} else {
		s.LastReached = new(p.now())
	}
	if data, err := format.Marshal(s); err == nil {
		p.opts.Disk.Unflushed().WriteFile(p.syncedPath(), data)
	}
}
