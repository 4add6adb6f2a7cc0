package session

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/secret"
	"bach/format"
)

// maxDiscovered is how many active files are kept besides those that the user named.
const maxDiscovered = 100

// AddFile makes f the most recent active file.
func (s *State) AddFile(f format.File) {
	if namesSecret(f) {
		return
	}
	if i := s.fileIndex(f.Path); i >= 0 {
		if s.Files[i].Source == format.Given {
			f.Source = format.Given
		}
		s.Files = slices.Delete(s.Files, i, i+1)
	}
	s.Files, s.Recorded = slices.Insert(s.Files, 0, f), true
	if len(s.Files) > maxDiscovered {
		s.Files = capDiscovered(s.Files)
	}
}

// namesSecret reports whether a file that bach has come across has one in its name, and so is not to be recorded.
func namesSecret(f format.File) bool {
	return f.Source != format.Given && secret.InFile([]byte(f.Path))
}

// ForgetFile makes a file no longer active.
func (s *State) ForgetFile(path string) error {
	i := s.fileIndex(path)
	if i < 0 {
		return fmt.Errorf("%q is not an active file; see bach snapshot show", path)
	}
	s.Files, s.Recorded = slices.Delete(s.Files, i, i+1), true
	return nil
}

func (s *State) fileIndex(path string) int {
	return slices.IndexFunc(s.Files, func(f format.File) bool { return f.Path == path })
}

// SetDirty replaces what git reported at the last save by dirty, which is most
// recent first. A file that stays active keeps its record.
func (s *State) SetDirty(dirty []format.File) {
	still := byPath(dirty)
	s.Files = filter(s.Files, func(f format.File) bool {
		return f.Source != format.Dirty || s.Restored || still[f.Path] != nil
	})
	for i, f := range s.Files {
		s.Files[i].Clean = still[f.Path] == nil
	}
	s.addFiles(dirty[:min(len(dirty), maxDiscovered)])
}

// addFiles adds those of files that are not active yet.
func (s *State) addFiles(files []format.File) {
	known := byPath(s.Files)
	s.Files = append(s.Files, filter(files, func(f format.File) bool { return known[f.Path] == nil && !namesSecret(f) })...)
}

// RankFiles sorts the files by when they last changed, and drops the oldest discovered ones beyond maxDiscovered.
func (s *State) RankFiles() {
	slices.SortStableFunc(s.Files, func(a, b format.File) int { return cmp.Compare(b.ModifiedAt, a.ModifiedAt) })
	s.Files = capDiscovered(s.Files)
}

// capDiscovered keeps the first maxDiscovered files that the user did not name. An agent's edits take
// precedence over what git reports, however much a build has just written.
func capDiscovered(files []format.File) []format.File {
	edited := min(len(filter(files, func(f format.File) bool { return f.Source == format.Edited })), maxDiscovered)
	room := map[format.Source]int{format.Edited: edited, format.Dirty: maxDiscovered - edited}
	files = slices.DeleteFunc(files, func(f format.File) bool {
		left, found := room[f.Source]
		if found {
			room[f.Source]--
		}
		return found && left <= 0
	})
	return files[:min(len(files), format.MaxList)] // or no state could be written
}

func byPath(files []format.File) map[string]*format.File {
	m := make(map[string]*format.File, len(files))
	for i := range files {
		m[files[i].Path] = &files[i]
	}
	return m
}

// NoteGit records what is checked out.
func (s *State) NoteGit(git *format.Git) { s.Git = git }

// NoteEditsSaved records that a snapshot has the uncommitted edits with this ID.
func (s *State) NoteEditsSaved(id string) { s.EditsID = id }

// NoteEditsOwed records whether a hook ran out of time before saving the edits.
func (s *State) NoteEditsOwed(owed bool) { s.EditsOwed = owed }

// NoteEditsLeftOut records what the last save with edits could not take.
func (s *State) NoteEditsLeftOut(files []format.LeftOut) { s.EditsLeftOut = files }
