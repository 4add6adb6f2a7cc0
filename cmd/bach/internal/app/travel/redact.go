package travel

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/handoff"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// Redact removes text from the project and from the copies that this machine has made of it. Then it searches
// every file that bach keeps, and names each that still holds the text.
func Redact(p *project.Project, text, from string) (done snapshot.Redacted, err error) {
	if done, err = snapshot.Redact(p, text, from); err != nil || !p.Home.Exists {
		return done, err
	}
	r := redaction{&done, redact.Rules{done.Rule}, p.DryRun()}
	if !p.DryRun() {
		if err := cmp.Or(dropStaleMirrors(p, 2*time.Minute), p.Disk().SweepScratch()); err != nil {
			return done, fmt.Errorf("the redaction stopped, and running it again finishes it: %w", err)
		}
		if p.AutoSync() && (!ExchangeSoon(p, 30*time.Second) || p.SyncStatus().Problem != "") {
			p.Options.Warnf("the redaction has not reached the other side of the sync yet; " +
				"bach status says how that stands")
		}
	}
	for _, q := range neighbours(p) {
		r.inProject(q)
	}
	settings := p.SyncSettings()
	for _, where := range settings.Known {
		r.inCopy(p.Independent(), where, settings)
	}
	for _, path := range settings.HandOffs {
		if handoff.Holds(path, r.rules) {
			r.Add(store.Match{File: path, Left: "it is a hand-off; delete it, and any copy that you have sent"})
		}
	}
	for _, path := range p.Copies() {
		if path != p.Options.Backup &&
			!slices.Contains(settings.Known, path) && !slices.Contains(settings.HandOffs, path) {
			r.inOthersCopy(p.Independent(), path)
		}
	}
	r.search(p.Independent().Dirs()...)
	if p.Options.StateDir != "" {
		r.search(p.Disk().Independent().Dir(disk.User, p.Options.StateDir))
	}
	return done, nil
}

// neighbours returns the work trees that have a .bach of their own, as with init --git. They find
// the rule in the backup that they share.
func neighbours(p *project.Project) (all []*project.Project) {
	if p.GitRoot == "" {
		return nil
	}
	below, _ := filepath.Rel(p.GitRoot, p.Root) // Root is inside GitRoot
	for _, c := range worktree.Checkouts(p.GitRoot) {
		q, err := project.Find(filepath.Join(c.Root, below), p.Options)
		if err == nil && q.Home.Exists && q.Home.Path != p.Home.Path {
			all = append(all, q)
		}
	}
	return all
}

// A redaction carries a rule from the project to its copies, and collects the places that still hold the
// text.
type redaction struct {
	*snapshot.Redacted
	rules  redact.Rules
	dryRun bool // search only the files that a redaction could not rewrite
}

func (r redaction) inProject(q *project.Project) {
	if !r.dryRun {
		txn.ApplyArrivedRules(q)
	}
	r.search(q.Independent().Dirs()...)
}

// inCopy redacts and searches a folder that the project has synced with. A remote it can only name.
func (r redaction) inCopy(p *project.Project, where string, settings project.SyncSettings) {
	left := func(why string) { r.Add(store.Match{File: project.MaskAddress(where), Left: why}) }
	if target, isRemote := strings.CutPrefix(where, remotePrefix); isRemote {
		rules, _ := p.Folder().Rules()
		if refs := settings.Unremoved[where]; len(refs) > 0 {
			left("it has refused to remove " + strings.Join(refs, " and ") + "; remove that there")
		} else if settings.RulesSent[where] < len(rules) || r.dryRun && settings.Auto != where {
			left("it may hold the text until you run bach sync --remote " + phrase.Quoted(project.MaskAddress(target)))
		}
		return
	}
	other, bach, err := otherSide(p, where)
	switch {
	case err != nil:
	case !project.Exists(where):
		left("it is not there now; if it comes back, bach sync with it takes the text out")
		return
	case r.dryRun:
	case bach != "":
		err = store.PassRules(p.Folder(), other)
	default:
		err = store.RedactCopy(p.Folder(), other, p.Options.Options)
	}
	if err != nil {
		left(fmt.Sprintf("it could not be redacted: %v", err))
		return
	}
	if there, err := project.Find(filepath.Dir(bach), p.Options); bach != "" && err == nil && there.Home.Path == bach {
		r.inProject(there)
		return
	}
	r.search(other.Dir())
	if bach != "" {
		r.search(p.Disk().Dir(disk.Home, bach))
	}
}

// inOthersCopy reports a copy that was made from another clone, unless it is gone or has all the rules.
func (r redaction) inOthersCopy(p *project.Project, path string) {
	folder, _, err := otherSide(p, path)
	if err == nil {
		ours, _ := p.Folder().Rules()
		if theirs, _ := folder.Rules(); theirs.Include(ours) && !r.dryRun {
			return
		}
	}
	if project.Exists(path) {
		const why = "another clone has copied this .bach there; redact in that clone too, sync with it, or delete it"
		r.Add(store.Match{File: path, Left: why})
	}
}

// search names the files that still hold the text.
func (r redaction) search(dirs ...disk.Dir) {
	for _, dir := range dirs {
		var files []disk.File
		err := dir.Walk(func(file disk.File, _ fs.FileInfo) error {
			if file.Kind.Scrub == disk.Named || !r.dryRun {
				files = append(files, file)
			}
			return nil
		})
		if err != nil {
			r.Add(store.Match{File: dir.Path, Left: fmt.Sprintf("it cannot be searched: %v", err)})
		}
		places := make([]store.Match, len(files))
		parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) error {
			places[i] = store.Search(files[i], r.rules)
			return nil
		})
		r.Add(places...)
	}
}
