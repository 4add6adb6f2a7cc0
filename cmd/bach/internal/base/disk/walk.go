package disk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"bach/format/durable"
)

// Stray is the kind of a file which the table lacks, such as a sync tool's conflicted copy.
var Stray = &Kind{Area: Anywhere, Limit: 128 * mib, Scrub: Named}

// Walk calls visit for all of bach's files in the directory, and for stray files among them. It
// follows no link, and visits a folder that has a file's name as if it were that file.
func (r Dir) Walk(visit func(File, fs.FileInfo) error) error { return r.walk(r.Path, "", visit) }

func (r Dir) walk(dir, rel string, visit func(File, fs.FileInfo) error) error {
	names, err := r.Disk.Names(dir)
	if err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		if rel == "" && !r.Area.has(name) && !r.Area.resembles(name) {
			continue
		}
		f := File{r.Disk, KindOf(r.Area, rel+name), filepath.Join(dir, name)}
		info, err := r.Disk.Lstat(f.Path)
		switch {
		case durable.Absent(err): // it has just been renamed
			continue
		case err != nil:
		case info.IsDir() && (f.Kind.Area == Anywhere || strings.HasSuffix(f.Kind.Place, "**")):
			err = r.walk(f.Path, rel+name+"/", visit)
		default:
			err = visit(f, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resembles reports whether a name at the top of a snapshot folder starts like one of bach's.
func (a Area) resembles(name string) bool {
	return a == Snapshots && (kindInAnyArea(name) != nil || slices.ContainsFunc(topNames()[a], func(top string) bool {
		return strings.HasPrefix(name, strings.TrimSuffix(top, ".json"))
	}))
}

// Unfit returns all that is unfit in the directory. It leaves packed files to their shelves.
func (r Dir) Unfit() (all []*Unfit, err error) {
	err = r.Walk(func(f File, info fs.FileInfo) error {
		rel := filepath.ToSlash(f.Path[len(r.Path)+1:])
		switch {
		case f.Kind == Stray && r.Area.hasDirAt(rel):
			r.Disk.checkDirs(r.Path, f.Path)
		case f.Kind.Area != Anywhere && f.Kind.Shape != Packed:
			f.Check()
		}
		if unfit, is := r.Disk.rejected(f.Path).(*Unfit); is {
			all = append(all, unfit)
		}
		return r.Disk.Err()
	})
	return all, err
}

// hasDirAt reports whether the table has a directory at rel.
func (a Area) hasDirAt(rel string) bool {
	parts := strings.Split(rel, "/")
	return slices.ContainsFunc(Kinds, func(k *Kind) bool {
		place := strings.Split(k.Place, "/")
		if k.Area != a || len(place) <= len(parts) || place[len(parts)-1] == "*" && len(parts[len(parts)-1]) != 2 {
			return false // of the directories that match a wildcard, only shards are sure to be bach's
		}
		return matchesPlace(parts, strings.Join(place[:len(parts)], "/"))
	})
}
