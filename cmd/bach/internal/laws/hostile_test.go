//go:build unix

package laws

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/objects"
)

const canary = "what lies outside"

// A shape makes a file that bach cannot have written.
type shape func(w world, file disk.File)

var shapes = map[string]shape{
	"link":   func(w world, f disk.File) { must(0, os.Symlink(w.path("outside/file"), f.Path)) },
	"pipe":   func(w world, f disk.File) { must(0, syscall.Mkfifo(f.Path, 0o600)) },
	"folder": func(w world, f disk.File) { w.sh(`mkdir "$1"; touch "$1/file"`, f.Path) },
	"zeros": func(w world, f disk.File) {
		must(0, cmp.Or(os.WriteFile(f.Path, nil, 0o600), os.Truncate(f.Path, 3<<30)))
	},
	"list": func(w world, f disk.File) {
		data := millions(f.Kind.Shape)
		if shelf := filepath.Dir(filepath.Dir(f.Path)); f.Kind.Shape == disk.Packed && len(filepath.Base(filepath.Dir(f.Path))) == 2 {
			hash := format.Sum(millions(disk.JSON)).String() // under another name it would only be damaged
			f.Path = filepath.Join(shelf, hash[:2], hash+filepath.Base(f.Path)[len(hash):])
		}
		must(0, cmp.Or(os.MkdirAll(filepath.Dir(f.Path), 0o700), os.WriteFile(f.Path, data, 0o600)))
	},
	"linked folder": func(w world, f disk.File) {
		if dir := filepath.Dir(f.Path); strings.Contains(f.Kind.Place, "/") {
			must(0, cmp.Or(os.RemoveAll(dir), os.Symlink(w.path("outside"), dir)))
		}
	},
}

var lists = sync.OnceValue(func() map[disk.Shape][]byte {
	const items = 3_000_000
	list := "[" + strings.Repeat("{},", items) + "{}]"
	object := []byte(`{"format":2,"snapshot_type":"auto","session_id":"x","entries":` + list + `,"tasks":` + list + `,"open_tasks":` + list + "}")
	return map[disk.Shape][]byte{
		disk.Raw: []byte(list), disk.JSON: object, disk.Lines: bytes.Repeat([]byte("{}\n"), items), disk.Packed: must(objects.Pack(object)).Packed(),
	}
})

func millions(s disk.Shape) []byte { return lists()[s] }

// oneOfEach returns a file of each kind in each sort of directory, which need not exist.
func (w world) oneOfEach() (files []disk.File) {
	dirs := w.dirs()
	for _, kind := range disk.Kinds {
		var found []disk.File
		for _, dir := range dirs {
			if kind.Area != dir.Area && (kind.Area != disk.Anywhere || dir.Area != disk.Home) {
				continue
			}
			name := format.Sum(nil).String()
			file := dir.File(kind, name, name)
			if strings.HasSuffix(kind.Place, "**") {
				file.Path = filepath.Join(file.Path, "1.json")
			}
			must(0, dir.Walk(func(f disk.File, _ fs.FileInfo) error {
				if f.Kind == kind {
					file = f
				}
				return nil
			}))
			if len(found) == 0 || dir.Path == w.path("cloud") {
				found = append(found, file)
			}
		}
		files = append(files, found...)
	}
	return files
}

// Whatever stands in the place of one of bach's files, each command ends in bounded memory,
// touches nothing outside, and saving goes on.
func TestNoFileLeadsElsewhereOrStopsSaving(t *testing.T) {
	for name, make := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "some-text")
			must(0, os.WriteFile(w.path("outside/file"), []byte(canary), 0o600))
			restore := w.frozen()
			for _, file := range sample(w.oneOfEach(), len(shapes), slices.Index(slices.Sorted(maps.Keys(shapes)), name)) {
				restore()
				outside := w.digest("outside")
				must(0, cmp.Or(os.RemoveAll(file.Path), os.MkdirAll(filepath.Dir(file.Path), 0o700)))
				make(w, file)
				w.withstand(file)
				if changed := differing(outside, w.digest("outside")); len(changed) > 0 {
					t.Errorf("%s: bach has changed %s", file.Path, changed)
				}
			}
		})
	}
}

func (w world) withstand(file disk.File) {
	const mostMemory = 600 << 20
	judge := func(what any, o outcome, highestCode int) {
		if o.code < 0 || o.code > highestCode || o.memory > mostMemory || strings.Contains(o.output, canary) || strings.Contains(o.output, "internal error") {
			w.Errorf("%s: %v took %d MiB, and ended with %d: %.500s", file.Path, what, o.memory>>20, o.code, o.output)
		}
	}
	commands := [][]string{{"status"}, {"undo"}, {"sync", "../cloud"}, {"redact", "some-text"}, {"check"}}
	if file.Kind.Area == disk.Clone || file.Kind == disk.Key {
		commands = append(commands, []string{"sync", "--remote", "origin"})
	}
	judge("a hook", w.hook("third", "SessionStart"), 0)
	judge("a save", w.try("snapshot", "create", "--with-changes"), 0)
	for _, args := range commands {
		judge(args, w.try(args...), 1)
	}
}
