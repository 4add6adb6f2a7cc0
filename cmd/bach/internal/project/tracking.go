package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/worktree"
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
	for Present(p.GitRoot) && !Present(dir) { // a subfolder that the main checkout lacks
		dir = filepath.Dir(dir)
	}
	return worktree.Tree{Root: filepath.Dir(p.Home.Path), GitRoot: worktree.Enclosing(dir)}
}

func (p *Project) gitAtHome(stdin string, args ...string) (string, error) {
	dir := filepath.Dir(p.Home.Path)
	return worktree.Tree{Root: dir, GitRoot: dir}.Git(worktree.Run{Limit: p.Options.GitLimit, Stdin: stdin}, args...)
}

var asPattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?")

// pattern returns the line of info/exclude that hides .bach.
func (p *Project) pattern() string {
	rel, _ := filepath.Rel(p.homeTree().GitRoot, p.Home.Path) // it lies in it
	return "/" + asPattern.Replace(filepath.ToSlash(rel))
}

// track lets this clone carry the snapshots.
func (p *Project) track() error {
	dir := p.Home.Dir()
	return cmp.Or(dir.File(disk.GitAttributes).Write([]byte("* -text\n")), dir.File(disk.GitIgnore).Write([]byte(trackSnapshots)),
		p.Exclude("!"+p.pattern(), p.pattern()))
}

// Exclude adds a line to git's info/exclude, in the stead of any that is given.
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
	if p.homeTree().GitRoot == "" { // git init may follow, as on a source archive
		if p.Home.Exists && string(ignore.Content()) != ignoreAll {
			return ignore.Write([]byte(ignoreAll))
		}
		return nil
	}
	lines, err := p.excluded()
	if slices.Contains(lines, "!"+p.pattern()) {
		return nil
	}
	text := string(ignore.Content())
	plain, decided := text == ignoreAll || !p.Home.Exists, slices.Contains(lines, p.pattern())
	if !decided && strings.Contains(text, "!/snapshots/objects/") {
		if p.tracksAlready() {
			p.Exclude("!" + p.pattern()) // or else git is asked again
			return nil
		}
		p.Options.Noticef("your snapshots stay out of git in this clone, unless you run bach init --git")
	}
	if !decided {
		err = cmp.Or(err, p.Exclude(p.pattern()))
	}
	if plain && (decided || !p.Home.Exists) { // it hides itself, even where a sandbox keeps bach from git's directory
		return nil
	}
	hidden := p.trackedLiveFiles()
	if _, seen := p.gitAtHome("", "check-ignore", "-q", "--no-index", Name); !plain && (err != nil || seen != nil) {
		if err := ignore.Write([]byte(ignoreAll)); err != nil { // the project's own .gitignore outranks info/exclude
			return err
		}
		hidden = slices.DeleteFunc(slices.Clone(p.tracked()), isImmutableObject)
	}
	return p.hideFromGit(hidden)
}

// tracksAlready reports whether the user ran init --git here before clones had to choose. bach has then been
// at work here, and git has yet to commit what init wrote, or has committed this machine's snapshots.
func (p *Project) tracksAlready() bool {
	tracked := p.tracked()
	if !p.Home.In(format.MainLine).StateFile().Exists() || slices.Contains(tracked, Name+"/"+disk.State.Place) {
		return false
	}
	if _, err := p.gitAtHome("", "cat-file", "-e", "HEAD:./"+Name+"/"+disk.GitIgnore.Place); err != nil {
		return !errors.Is(err, context.DeadlineExceeded) && p.trusts(used)
	}
	made, _ := p.gitAtHome("", "log", "-g", "--no-show-signature", "--fixed-strings", "--grep-reflog=commit", "--format=", "--name-only", "--root", "--", Name) // git may keep no log
	own := false
	p.Folder().PeekRows(func(row format.Row) (more bool) { // a torn index has fewer
		own = row.Origin == Hostname() && strings.Contains(made, row.Identity().String())
		return !own
	})
	return own
}

// tracked returns the paths in .bach that git has, from the directory around it.
func (p *Project) tracked() []string {
	if p.homeTree().GitRoot == "" || !Present(p.Home.Path) {
		return nil
	}
	out, err := p.gitAtHome("", "ls-files", "-z", "--", Name)
	if err != nil { // then it may have any
		return []string{Name}
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func isImmutableObject(path string) bool {
	kind := disk.KindOf(disk.Snapshots, strings.TrimPrefix(path, Name+"/snapshots/"))
	return kind != nil && kind != disk.Index
}

// trackedLiveFiles returns those that bach would write into.
func (p *Project) trackedLiveFiles() []string {
	return slices.DeleteFunc(p.tracked(), func(path string) bool { return isImmutableObject(path) || strings.HasPrefix(path, Name+"/.git") })
}

// hideFromGit keeps git from staging changes to tracked files, which no ignore rule does.
func (p *Project) hideFromGit(paths []string) error {
	if len(paths) == 0 || slices.Contains(paths, Name) || p.Disk().DryRun() {
		return nil
	}
	listed, _ := p.gitAtHome("", "ls-files", "-z", "-t", "--", Name) // failing that, all are marked again
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.Contains("\x00"+listed, "\x00S "+path+"\x00") })
	if len(paths) == 0 {
		return nil
	}
	if _, err := p.gitAtHome(strings.Join(paths, "\x00")+"\x00", "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return fmt.Errorf("git tracks %s, and would stage your sessions with it; git rm -r --cached %s ends that: %w", paths[0], Name, err)
	}
	return nil
}

// HidePulledFiles does that for live files which a pull may have brought since.
func (p *Project) HidePulledFiles() error {
	if p.ForeignState() {
		return p.hideFromGit(p.trackedLiveFiles())
	}
	return nil
}
