package travel

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/store"
	"bach/format/filelock"
)

func remember(s *project.SyncSettings, path string, req SyncRequest) {
	const few = 16
	s.Path = path
	if !slices.Contains(s.Known, path) {
		s.Known = append(s.Known[max(0, len(s.Known)-few):], path)
	}
	if req.Auto {
		s.Auto, s.WithChanges = path, req.WithChanges
	}
}

// StopAutoSync returns the folder that hooks synced with, or "".
func StopAutoSync(p *project.Project, dryRun bool) (was string, err error) {
	s := p.SyncSettings()
	was, s.Auto, s.WithChanges = s.Auto, "", false
	if was == "" || dryRun {
		return was, nil
	}
	return was, p.SaveSyncSettings(s)
}

// ExchangeWord is the command of the child that does a hook's sync, so that a folder
// which hangs holds up nobody.
const ExchangeWord = "__exchange"

// ExchangeSoon starts that child, and reports whether it has ended within wait.
func ExchangeSoon(p *project.Project, wait time.Duration) (done bool) {
	done = p.Options.Detach != nil && p.Options.Detach(wait, ExchangeWord, p.Root)
	p.Home.Exists = project.Is(p.Home.Path) // the child may have made it
	return done
}

// Exchange copies what is missing between this project and the folder of automatic
// sync, which it never makes. What goes wrong is left for status.
func Exchange(p *project.Project) {
	path := p.SyncSettings().Auto
	if path == "" || p.Home.Create() != nil {
		return
	}
	release, err := filelock.Acquire(filepath.Join(p.Home.Path, "sync.lock"), p.Options.Wait)
	if err != nil {
		p.NoteSync(path, errors.New("it does not answer"))
		return
	}
	defer release()
	if s, _, err := p.Home.ReadState(); err == nil && s.EditsOwed {
		p.Options.GitLimit = project.LongGit
		if _, _, err := history.Save(p, history.SaveRequest{Auto: true, WithChanges: true, Trim: true}); err != nil {
			defer p.NoteSync(path, err)
		}
	}
	other, bach, err := otherSide(p, path)
	if err == nil && !project.Present(other.Path()) {
		err = errors.New("it is not there")
	}
	if err == nil {
		_, err = recognise(p, other, bach)
	}
	if err == nil {
		var tally store.Tally
		tally, err = exchangeWith(p, other, bach, store.SyncMode{MissingOnly: true, Spare: p.Lately().Spare})
		if err == nil && tally.Spare != p.Lately().Spare {
			p.Note(func(l *project.Lately) { l.Spare = tally.Spare })
		}
	}
	p.NoteSync(path, err)
}
