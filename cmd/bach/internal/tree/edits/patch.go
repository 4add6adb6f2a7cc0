package edits

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"bach/format"
)

const binaryMark = "\nGIT binary patch\n"

// patches returns the record of each file to be taken. A patch has no lines of context,
// which are none of the edit and may hold anything.
func (t *taking) patches(now map[string]entry) (map[string]format.Change, error) {
	files, to := map[string]format.Change{}, map[string]entry{}
	last := map[string]format.Change{}
	for _, c := range t.Last.Files {
		last[c.Path] = c
	}
	for _, name := range t.paths {
		c := format.Change{Path: name, Mode: now[name].mode, Blob: now[name].id}
		if old := last[name]; old.Blob == c.Blob && old.Mode == c.Mode && old.Version != "" {
			c.Patch = old.Patch
		}
		if c.Patch == "" && !c.Deleted() {
			to[name] = now[name]
		}
		files[name] = c
	}
	if len(to) == 0 {
		return files, nil
	}
	if err := t.stage(to); err != nil {
		return nil, err
	}
	patches, err := t.validPatches(cmp.Or(t.changes.Base, t.objectID("tree", nil)), slices.Collect(maps.Keys(to)))
	for name, patch := range patches {
		c := files[name]
		c.Patch = patch
		files[name] = c
	}
	return files, err
}

// validPatches is diff, with a binary patch for each text that is not UTF-8, which JSON cannot hold.
func (w *Workspace) validPatches(tree string, paths []string) (map[string]string, error) {
	patches, err := w.diff(tree, paths)
	var invalid []string
	for name, patch := range patches {
		if !utf8.ValidString(patch) {
			invalid = append(invalid, name)
		}
	}
	if err != nil || len(invalid) == 0 {
		return patches, err
	}
	if err := w.setDiff("-diff"); err != nil {
		return nil, err
	}
	binary, err := w.diff(tree, paths)
	for _, name := range invalid {
		patches[name] = binary[name]
	}
	return patches, err
}

// diff returns a patch for each file of the scratch index that differs from a tree.
func (w *Workspace) diff(tree string, paths []string) (map[string]string, error) {
	out, err := w.plain("", naming(paths, "diff-index", "--cached", "--diff-filter=d", "--raw", "-z", "--no-renames",
		"--no-abbrev", "--binary", "-U0", tree)...)
	var sections []string // the path of each; a change of type takes two
	for strings.HasPrefix(out, ":") {
		parts := strings.SplitN(out, "\x00", 3)
		if len(parts) < 3 {
			return nil, errors.New("git's list of changes is cut short")
		}
		sections, out = append(sections, parts[1]), parts[2]
		if strings.HasSuffix(parts[0], "T") {
			sections = append(sections, parts[1])
		}
	}
	patches := map[string]string{}
	out = strings.TrimPrefix(out, "\x00")
	for _, name := range sections {
		end := cmp.Or(strings.Index(out, "\ndiff --git ")+1, len(out))
		patches[name], out = patches[name]+editOnly(out[:end]), out[end:]
	}
	return patches, err
}

// editOnly drops the hunk by which a binary patch could be reversed, and the line that
// git quotes to say where a hunk of text is.
func editOnly(section string) string {
	if header, hunks, binary := strings.Cut(section, binaryMark); binary {
		forward, _, _ := strings.Cut(hunks, "\n\n")
		return header + binaryMark + forward + "\n\n"
	}
	var out strings.Builder
	for line := range strings.Lines(section) {
		if place, _, quotes := strings.Cut(line, " @@ "); quotes && strings.HasPrefix(line, "@@ ") {
			line = place + " @@\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// weigh returns the bytes that a patch stands for.
func weigh(c format.Change) int64 {
	if strings.Contains(c.Patch, binaryMark) {
		return int64(len(c.Patch)) * 52 / 67 // git spells 52 bytes as a line of 67
	}
	return int64(len(c.Patch))
}

// patched returns the files as their sender had them, given those of its commit.
func (w *Workspace) patched(files []format.Change, committed map[string]entry) (map[string]entry, error) {
	var all strings.Builder
	var paths []string
	from := map[string]entry{}
	for _, c := range files {
		if !c.Deleted() {
			paths, from[c.Path] = append(paths, c.Path), committed[c.Path]
			all.WriteString(c.Patch)
		}
	}
	if len(paths) == 0 {
		return map[string]entry{}, nil
	}
	if err := w.stage(from); err != nil {
		return nil, err
	}
	if _, err := w.plain(all.String(), "apply", "--cached", "--unidiff-zero", "--whitespace=nowarn"); err != nil &&
		all.Len() > 0 {
		if _, lacking := w.load(from); lacking != nil {
			return nil, fmt.Errorf("nothing was changed, as %w", lacking)
		}
		return nil, fmt.Errorf("nothing was changed, as the snapshot's patches do not fit their own commit: %w", err)
	}
	entries, err := w.staged(paths)
	for _, name := range paths {
		if !slices.Contains([]string{plainMode, executableMode, linkMode}, entries[name].mode) {
			return nil, cmp.Or(err, fmt.Errorf("nothing was changed, as the snapshot's patches make no file of %q", name))
		}
	}
	return entries, err
}
