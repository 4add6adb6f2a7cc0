package travel

import (
	"errors"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/remote"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
)

// noteCopy lists a place that a redaction has to reach. That comes before anything is sent, as a sync may be killed.
func noteCopy(p *project.Project, path string) {
	if slices.Contains(p.SyncSettings().Known, path) {
		return
	}
	err := p.UpdateSyncSettings(func(s *project.SyncSettings) {
		if !slices.Contains(s.Known, path) {
			s.Known = append(s.Known, path)
		}
	})
	if err != nil {
		p.Options.Warnf("a redaction will not reach this folder, as that could not be noted: %v", err)
	}
}

// remember makes a place that of the next sync, and of the hooks if that is asked.
func remember(p *project.Project, path string, req SyncRequest) error {
	return p.UpdateSyncSettings(func(s *project.SyncSettings) {
		if s.Path = path; req.Auto {
			s.Auto, s.WithChanges = path, req.WithChanges
		}
	})
}

// StopAutoSync returns the folder that hooks synced with, or "".
func StopAutoSync(p *project.Project) (was string, err error) {
	if was = p.SyncSettings().Auto; was == "" || p.DryRun() {
		return was, nil
	}
	return was, p.UpdateSyncSettings(func(s *project.SyncSettings) { s.Auto, s.WithChanges = "", false })
}

// ExchangeWord is the hidden command that runs a hook's sync in a child process, so that a folder which hangs
// blocks nobody.
const ExchangeWord = "__exchange"

// ExchangeSoon starts that child, and reports whether it has ended within wait.
func ExchangeSoon(p *project.Project, wait time.Duration) (done bool) {
	done = p.Options.Detach != nil && p.Options.Detach(wait, ExchangeWord, p.Root)
	p.Home.Exists = project.IsHome(p.Home.Path) // the child may have made it
	return done
}

// HookWait returns how long a hook waits for an exchange. A remote takes too long to be
// waited for, so what it brings is picked up at the next prompt.
func HookWait(p *project.Project) time.Duration {
	if strings.HasPrefix(p.SyncSettings().Auto, remotePrefix) {
		return 0
	}
	return 600 * time.Millisecond
}

// Exchange copies what is missing between this project and the folder or remote of automatic sync. It never
// creates the other folder. Errors are recorded for bach status. If it is too soon for a push, it leaves that to
// another child, as its caller may be waiting for what it has fetched.
func Exchange(p *project.Project) {
	if wait := exchangeOnce(p); wait > 0 {
		p.Options.Detach(0, ExchangeWord, p.Root, wait.String())
	}
}

// ExchangeAfter waits, and then exchanges. Only one process does so at a time, as that then sends everything. It
// holds no lock meanwhile that a sync needs.
func ExchangeAfter(p *project.Project, wait time.Duration) {
	if leave, err := p.Home.Dir().File(disk.Lock, "sync-later").Lock(0); err == nil {
		time.Sleep(wait)
		leave()
		if p, err = project.Find(p.Dir, p.Options); err == nil { // with any redaction that has come meanwhile
			Exchange(p)
		}
	}
}

// exchangeOnce returns how long the remote wants it to wait before it sends, or 0.
func exchangeOnce(p *project.Project) time.Duration {
	path := p.SyncSettings().Auto
	if path == "" || p.Home.Create() != nil {
		return 0
	}
	release, ok := lockExchange(p, path)
	if !ok {
		return 0
	}
	defer release()
	if s, _, err := p.Home.ReadState(); err == nil && s.EditsOwed {
		p.Options.GitLimit = project.LongGitTimeout
		if _, _, err := snapshot.Save(p, snapshot.SaveRequest{Auto: true, WithChanges: true, Trim: true}); err != nil {
			defer p.NoteSync(path, err)
		}
	}
	err := exchangeMissing(p, path)
	wait, tooSoon := errors.AsType[remote.TooSoon](err)
	if tooSoon {
		err = nil
	}
	p.NoteSync(path, err)
	return time.Duration(wait)
}

// lockExchange takes the sync lock. It waits for a running exchange, which may have begun before the last
// save. Only one process waits, as it then sends everything; any other gets false.
func lockExchange(p *project.Project, path string) (release func(), ok bool) {
	const longest = 3 * time.Minute
	lock := p.Home.Dir().File(disk.Lock, "sync")
	release, err := lock.Lock(p.Options.Wait)
	if err == nil {
		return release, true
	}
	p.NoteSync(path, errors.New("it does not answer"))
	leave, err := p.Home.Dir().File(disk.Lock, "sync-next").Lock(0)
	if err != nil {
		return nil, false
	}
	defer leave()
	release, err = lock.Lock(longest)
	return release, err == nil
}

func exchangeMissing(p *project.Project, path string) error {
	c, err := openKnownPeer(p, path, true)
	if err != nil {
		return err
	}
	defer c.close(p)
	mode := store.SyncMode{MissingOnly: true, BlobChecksum: p.Diagnostics().BlobChecksum}
	tally, err := exchangeWith(p, c.Folder, c.bach, mode)
	if err != nil {
		return err
	}
	if tally.BlobChecksum != p.Diagnostics().BlobChecksum {
		p.UpdateDiagnostics(func(l *project.Diagnostics) { l.BlobChecksum = tally.BlobChecksum })
	}
	return c.send(p, false)
}
