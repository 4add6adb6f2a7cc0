package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
	"bach/format/durable"
)

// Whether git sees a .bach is each clone's own choice, and .bach/.gitignore comes and goes with
// every pull. So the choice is a line in git's info/exclude, written before anything else is.

// trackSnapshots lets git see only files that never change, so that two
// branches that both saved cannot conflict.
var trackSnapshots = `# Written by bach init --git: only snapshots, blobs, deletions and redactions are tracked.
/*
!/.gitignore
!/.gitattributes
!/snapshots/
/snapshots/*
!/snapshots/objects/
!/snapshots/blobs/
!/snapshots/deleted/
!/snapshots/redactions/
` + disk.HalfWritten.Place + "\n" + disk.SetAside.Place + "\n"

const ignoreAll = "*\n"

// homeTree returns the directory around .bach. Its GitRoot is empty if that is in no work tree.
func (p *Project) homeTree() worktree.Tree {
	dir := filepath.Dir(p.Home.Path)
	if p.GitRoot == "" || dir == worktree.CommonDir(p.GitRoot) {
		return worktree.Tree{Root: dir}
	}
	for Exists(p.GitRoot) && !Exists(dir) { // a subfolder that the main checkout lacks
		dir = filepath.Dir(dir)
	}
	return worktree.Tree{Root: filepath.Dir(p.Home.Path), GitRoot: worktree.Enclosing(dir)}
}

func (p *Project) gitAtHome(stdin string, args ...string) (string, error) {
	dir := filepath.Dir(p.Home.Path)
	return worktree.Tree{Root: dir, GitRoot: dir}.Git(git.Run{Limit: p.Options.GitLimit, Stdin: stdin}, args...)
}

var escapePattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?")

// excludePattern returns the line of info/exclude that hides .bach.
func (p *Project) excludePattern() string {
	rel, _ := filepath.Rel(p.homeTree().GitRoot, p.Home.Path) // .bach is inside that work tree
	return "/" + escapePattern.Replace(filepath.ToSlash(rel))
}

// track lets this clone carry the snapshots.
func (p *Project) track() error {
	if err := p.Home.Dir().File(disk.GitAttributes).Write([]byte("* -text\n")); err != nil {
		return err
	}
	if err := p.Home.Dir().File(disk.GitIgnore).Write([]byte(trackSnapshots)); err != nil {
		return err
	}
	return p.Exclude("!"+p.excludePattern(), p.excludePattern())
}

// Exclude adds a line to git's info/exclude, and removes the lines in instead.
func (p *Project) Exclude(line string, instead ...string) error {
	lines, err := p.excluded()
	if err != nil || slices.Contains(lines, line) && len(instead) == 0 {
		return err
	}
	lines = slices.DeleteFunc(lines, func(old string) bool { return old == line || slices.Contains(instead, old) })
	return p.Disk().WriteFile(p.excludePath(), []byte(strings.Join(append(lines, line), "\n")+"\n"))
}

func (p *Project) excludePath() string {
	path := filepath.Join(worktree.CommonDir(p.GitRoot), "info", "exclude")
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func (p *Project) excluded() (lines []string, err error) {
	text, err := os.ReadFile(p.excludePath())
	if durable.Absent(err) {
		return nil, nil
	}
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, err
}

// keepFromGit makes sure that git stages nothing of .bach, unless this clone has chosen that.
func (p *Project) keepFromGit() error {
	ignore := p.Home.Dir().File(disk.GitIgnore)
	text := string(ignore.Content())
	hidesItself := text == ignoreAll || !p.Home.Exists
	if p.homeTree().GitRoot == "" { // git init may follow, as on a source archive
		if hidesItself {
			return nil
		}
		return ignore.Write([]byte(ignoreAll))
	}
	lines, _ := p.excluded() // if they cannot be read, nothing has been chosen
	chosen, declined := slices.Contains(lines, "!"+p.excludePattern()), slices.Contains(lines, p.excludePattern())
	if !chosen && !declined {
		chosen = p.chooseTracking(strings.Contains(text, "!/snapshots/objects/"))
	}
	if chosen || hidesItself && (declined || !p.Home.Exists) {
		return nil
	}
	// This .bach may have come from elsewhere. No ignore rule hides a file that git tracks already.
	tracked := p.trackedLiveFiles()
	if !hidesItself && !p.ignoredByGit() { // the project's own .gitignore outranks info/exclude
		if err := ignore.Write([]byte(ignoreAll)); err != nil {
			return err
		}
		tracked = slices.DeleteFunc(p.tracked(), travels)
	}
	return p.hideFromGit(tracked)
}

// chooseTracking records the choice of a clone that has made none, given whether .bach/.gitignore
// is that of init --git. If that fails, as in a sandbox, it is made again the next time.
func (p *Project) chooseTracking(offered bool) (chosen bool) {
	if offered && p.tracksAlready() {
		p.Exclude("!" + p.excludePattern())
		return true
	}
	if offered {
		p.Options.Noticef("your snapshots stay out of git in this clone, unless you run bach init --git")
	}
	p.Exclude(p.excludePattern())
	return false
}

func (p *Project) ignoredByGit() bool {
	_, err := p.gitAtHome("", "check-ignore", "-q", "--no-index", Name)
	return err == nil
}

// tracksAlready reports whether the user ran init --git here with a release that recorded no choice. If so, bach
// has run here, and git has yet to commit what init wrote, or has committed this machine's snapshots.
func (p *Project) tracksAlready() bool {
	tracked := p.tracked()
	if !p.Home.In(format.MainLine).StateFile().Exists() || slices.Contains(tracked, Name+"/"+disk.State.Place) {
		return false
	}
	if _, err := p.gitAtHome("", "cat-file", "-e", "HEAD:./"+Name+"/"+disk.GitIgnore.Place); err != nil {
		return !errors.Is(err, context.DeadlineExceeded) && p.readTrust().used
	}
	made, _ := p.gitAtHome("", "log", "-g", "--no-show-signature", "--grep-reflog=commit", // git may keep no log
		"--format=", "--name-only", "--root", "--", Name)
	own, initialised := false, p.readTrust().used
	p.Folder().PeekRows(func(row format.Row) (more bool) { // a torn index has fewer
		own = (row.Origin == Hostname() || initialised) && strings.Contains(made, row.Identity().String())
		return !own
	})
	return own
}

// tracked returns the paths in .bach that git tracks, relative to the directory around it.
func (p *Project) tracked() []string { return slices.Clone(p.trackedOnce()) }

func (p *Project) askTracked() []string {
	if root := p.homeTree().GitRoot; root == "" || !Exists(p.Home.Path) || !worktree.MayTrack(root, Name) {
		return nil
	}
	out, err := p.gitAtHome("", "ls-files", "-z", "--", Name)
	if err != nil { // assume that git tracks all of it
		return []string{Name}
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func travels(path string) bool {
	return disk.Travels(strings.TrimPrefix(path, Name+"/snapshots/"))
}

// trackedLiveFiles returns the tracked files that bach would write to.
func (p *Project) trackedLiveFiles() []string {
	return slices.DeleteFunc(p.tracked(), func(path string) bool {
		return travels(path) || strings.HasPrefix(path, Name+"/.git")
	})
}

// hideFromGit keeps git from staging changes to tracked files, which no ignore rule does.
func (p *Project) hideFromGit(paths []string) error {
	if len(paths) == 0 || slices.Contains(paths, Name) || p.Disk().DryRun() {
		return nil
	}
	listed, _ := p.gitAtHome("", "ls-files", "-z", "-t", "--", Name) // failing that, all are marked again
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return strings.Contains("\x00"+listed, "\x00S "+path+"\x00")
	})
	if len(paths) == 0 {
		return nil
	}
	stdin := strings.Join(paths, "\x00") + "\x00"
	if _, err := p.gitAtHome(stdin, "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return fmt.Errorf("git tracks %s, and would stage your sessions with it; git rm -r --cached %s ends that: %w",
			paths[0], Name, err)
	}
	return nil
}

// HidePulledFiles keeps git from staging changes to live files that a pull may have brought.
func (p *Project) HidePulledFiles() error {
	if p.ForeignState() {
		return p.hideFromGit(p.trackedLiveFiles())
	}
	return nil
}
