package edits

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
)

// quiet keeps git from running the user's programs, or reading files that a temporary index has no use for.
func (w *Workspace) quiet() []string {
	return append(w.Settings().NoHooks(), "core.splitIndex=false", "core.safecrlf=false")
}

// git runs in the user's repository.
func (w *Workspace) git(stdin string, args ...string) (string, error) {
	return w.Git(git.Run{Limit: w.Limit, Stdin: stdin, Config: w.quiet(), Env: []string{"GIT_LITERAL_PATHSPECS=1"}},
		args...)
}

// scratch returns a repository that borrows the user's objects, and takes all that is written.
func (w *Workspace) scratch() (dir string, err error) {
	if w.scratchDir != "" {
		return w.scratchDir, nil
	}
	if w.scratchDir, err = disk.NewScratch(); err != nil {
		return "", err
	}
	config := "[core]\nlooseCompression = 0\ncompression = 1\nfsync = none\n"
	if w.isSHA256() {
		config += "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	for _, name := range []string{"objects", "refs", "info"} {
		err = cmp.Or(err, os.Mkdir(filepath.Join(w.scratchDir, name), 0o700))
	}
	return w.scratchDir, cmp.Or(err, w.put("HEAD", "ref: refs/heads/none\n"), w.put("config", config), w.setDiff("!diff"))
}

func (w *Workspace) put(name, text string) error {
	return os.WriteFile(filepath.Join(w.scratchDir, name), []byte(text), 0o600)
}

// setDiff overrides all attributes that bear on a patch.
func (w *Workspace) setDiff(attribute string) error {
	return w.put("info/attributes", "* -text -filter -ident -working-tree-encoding "+attribute+"\n")
}

func (w *Workspace) isSHA256() bool { return w.Settings().Get("extensions.objectformat") == "sha256" }

// asUser runs git with the user's settings and refs, and the scratch index and objects.
func (w *Workspace) asUser(config []string, stdin string, args ...string) (string, error) {
	config = slices.Concat(w.quiet(), config, []string{"core.sparseCheckout=false", "index.sparse=false",
		"core.ignoreCase=false", "core.looseCompression=0", "core.fsync=none"})
	return w.inScratch(git.Run{Stdin: stdin, Config: config}, args)
}

// plain runs git in the scratch repository, where none of the user's settings can change a byte.
func (w *Workspace) plain(stdin string, args ...string) (string, error) {
	dir, _ := w.scratch() // inScratch reports a failure
	return w.inScratch(git.Run{Stdin: stdin, Env: []string{
		"GIT_DIR=" + dir, "GIT_WORK_TREE=" + w.Root, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=",
	}}, args)
}

func (w *Workspace) inScratch(run git.Run, args []string) (string, error) {
	dir, err := w.scratch()
	if err != nil {
		return "", err
	}
	objects := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n",
		`\n`).Replace(filepath.Join(worktree.CommonDir(w.Root), "objects"))
	run.Limit, run.Env = w.Limit, append(run.Env, "GIT_LITERAL_PATHSPECS=1",
		"GIT_INDEX_FILE="+filepath.Join(dir, "index"),
		"GIT_OBJECT_DIRECTORY="+filepath.Join(dir, "objects"), `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+objects+`"`)
	return w.Git(run, args...)
}

// nulJoined spells a list as git reads it with -z, and nulSplit reads one.
func nulJoined(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\x00") + "\x00"
}

func nulSplit(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, name := range paths {
		set[name] = true
	}
	return set
}

// naming adds paths to a command's arguments, unless it is better to list all.
func naming(paths []string, args ...string) []string {
	if len(paths) > 100 {
		return args
	}
	return slices.Concat(args, []string{"--"}, paths)
}
