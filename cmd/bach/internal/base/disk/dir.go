package disk

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bach/format"
	"bach/objects"
)

// A Dir is a directory of one area. It need not exist.
type Dir struct {
	Disk *Disk
	Area Area
	Path string
}

// Dir returns the directory at path, below which the Disk follows no link from now on.
func (d *Disk) Dir(area Area, path string) Dir {
	path = filepath.Clean(path)
	d.addRoot(root{area, path})
	return Dir{d, area, path}
}

const snapshotsName = "snapshots"

// Snapshots returns the snapshot folder of a .bach.
func (r Dir) Snapshots() Dir { return r.Disk.Dir(Snapshots, filepath.Join(r.Path, snapshotsName)) }

// MakeSnapshots gives a .bach its snapshot folder, if it has none.
func (r Dir) MakeSnapshots() error {
	folder := r.Snapshots().Path
	if info, err := os.Lstat(folder); err == nil && !isDir(folder) {
		r.Disk.reject(folder, "it is "+describe(info)+", where a folder belongs")
	}
	if unfit, is := r.Disk.rejected(folder).(*Unfit); is {
		if _, err := r.Disk.SetAside(unfit); err != nil {
			return err
		}
	}
	batch := r.Disk.Batch()
	if err := batch.MkdirAll(folder); err != nil {
		return err
	}
	return batch.Commit()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// escapeName keeps a name from reaching into another directory.
var escapeName = strings.NewReplacer("/", "%2F", `\`, "%5C", "\x00", "%00")

// File returns the file of a kind, with names in place of the wildcards in its Place. With too
// few names, it returns the directory that holds the next wildcard.
func (r Dir) File(k *Kind, names ...string) File {
	at := r.Path
	for part := range strings.SplitSeq(k.Place, "/") {
		if before, after, named := strings.Cut(part, "*"); named && (len(names) == 0 || part == "**") {
			break
		} else if named {
			part, names = before+escapeName.Replace(names[0])+after, names[1:]
		}
		at += separator + part
	}
	return File{r.Disk, k, at}
}

// Names returns, sorted, the names on disk for the kind's next wildcard after the given ones.
func (r Dir) Names(k *Kind, given ...string) []string {
	dir := r.File(k, given...).Path
	part := strings.Split(k.Place, "/")[strings.Count(dir[len(r.Path):], separator)]
	before, after, _ := strings.Cut(part, "*")
	all, _ := r.Disk.Names(dir) // a failure stops the Disk
	var names []string
	for _, name := range all {
		name, starts := strings.CutPrefix(name, before)
		name, ends := strings.CutSuffix(name, after)
		if starts && ends && kindInAnyArea(before+name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Hashes is Names for a kind whose files are named by hashes.
func (r Dir) Hashes(k *Kind) (hashes []format.Hash) {
	for _, name := range r.Names(k) {
		if h, ok := format.ParseHash(name); ok && h.String() == name {
			hashes = append(hashes, h)
		}
	}
	return hashes
}

// Shelf returns the files of a kind that are named by their hashes.
func (r Dir) Shelf(k *Kind, names ...string) objects.Shelf {
	if strings.HasSuffix(k.Place, ".json.zst") {
		return objects.Dir(r.File(k, names...).Path).Shelf().On(r.Disk.Strict())
	}
	return objects.Blobs(r.File(k, names...).Path).On(r.Disk.Strict())
}

// Former returns the files that earlier releases kept instead of a kind.
func (r Dir) Former(k *Kind) (files []File) {
	for _, place := range k.formerly {
		files = append(files, File{r.Disk, k, filepath.Join(r.Path, place)})
	}
	return files
}

// At returns the file at a path in one of the Disk's directories.
func (d *Disk) At(file string) File {
	r, rel := d.rootOf(file)
	return File{d, KindOf(r.area, filepath.ToSlash(rel)), file}
}

// KindOf returns the kind of the file at a path with slashes below an area's directory, or [Stray].
func KindOf(area Area, rel string) *Kind {
	parts := strings.Split(rel, "/")
	for _, part := range parts {
		if k := kindInAnyArea(part); k != nil {
			return k
		}
	}
	matchesRel := func(place string) bool { return matchesPlace(parts, place) }
	for _, k := range Kinds {
		if k.Area == area && slices.ContainsFunc(k.places(), matchesRel) {
			return k
		}
	}
	return Stray
}

func (k *Kind) places() []string { return append([]string{k.Place}, k.formerly...) }

// kindInAnyArea returns the kind of a name that may occur in any directory, or nil.
func kindInAnyArea(name string) *Kind {
	for _, k := range []*Kind{HalfWritten, SetAside} {
		if strings.HasPrefix(name, strings.TrimSuffix(k.Place, "*")) {
			return k
		}
	}
	return nil
}

func matchesPlace(parts []string, place string) bool {
	pattern := strings.Split(place, "/")
	for i, want := range pattern {
		if want == "**" {
			return len(parts) > i
		}
		if i == len(parts) || !matches(want, parts[i]) {
			return false
		}
	}
	return len(parts) == len(pattern)
}

func matches(pattern, name string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == name
	}
	ok, _ := path.Match(pattern, name) // the table's patterns are valid
	return ok
}

// topNames are the first path elements of each area's places.
var topNames = sync.OnceValue(func() map[Area][]string {
	all := map[Area][]string{}
	for _, k := range Kinds {
		for _, place := range k.places() {
			first, _, _ := strings.Cut(place, "/")
			all[k.Area] = append(all[k.Area], first)
		}
	}
	return all
})

// has reports whether a name at the top of the area's directory is bach's. All of a .bach is,
// except for the snapshot folder, which is an area of its own. The other areas hold other files too.
func (a Area) has(name string) bool {
	if a == Home {
		return name != snapshotsName
	}
	return slices.ContainsFunc(topNames()[a], func(top string) bool { return matches(top, name) })
}
