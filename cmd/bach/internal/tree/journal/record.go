package journal

import (
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Point is a record's number, and names the files as they were then. It is written as c12.
type Point int

func (p Point) String() string { return "c" + strconv.Itoa(int(p)) }

// A Version is a file that differs from the commit, or that git ignores. The zero Version is a deleted file.
// A name that ends in a slash stands for a whole folder that is not held.
type Version struct {
	Mode fs.FileMode `json:"mode,omitzero"`
	Sum  format.Hash `json:"sum,omitzero"`
	// Unread means that it was too large, or that there was no time for it. It has a Size in place of a Sum.
	Unread bool  `json:"unread,omitzero"`
	Size   int64 `json:"size,omitzero"`

	Ignored bool `json:"ignored,omitzero"`
	Private bool `json:"private,omitzero"` // it has credentials, or is or was ignored, so its content is sealed

	// Authored is the content that a person or an edit tool last gave it.
	Authored format.Hash `json:"authored,omitzero"`
	MadeIn   Point       `json:"made_in,omitzero"` // the turn that made it, while no other has changed it
	Origin   Origin      `json:"origin,omitempty"`

	// Stat sums up its inode, size and times. Racy means that they were too new to vouch for the content.
	Stat         int64 `json:"stat,omitzero"`
	Racy         bool  `json:"racy,omitzero"`
	PartlyStaged bool  `json:"partly_staged,omitzero"`
}

// An Origin says why a version is no work of its own, and is empty if it is.
type Origin string

// The origins.
const (
	Merged Origin = "merge"     // a merge that stopped has written it
	Copied Origin = "copy"      // a command has made it from another file
	Usurps Origin = "overwrite" // it has overwritten lost work
)

func (v Version) exists() bool { return v.Mode != 0 || v.Unread }

// sameFile reports whether two versions are known to have the same content and mode.
func (v Version) sameFile(other Version) bool {
	if v.Unread || other.Unread || !v.Racy && v.Stat != 0 && v.Stat == other.Stat {
		return v.exists() == other.exists() && v.Stat == other.Stat
	}
	return v.Mode == other.Mode && v.Sum == other.Sum
}

// lasting returns v without what is not worth a record.
func (v Version) lasting() Version {
	if v.Racy, v.PartlyStaged = false, false; !v.Unread {
		v.Stat = 0
	}
	return v
}

func isFolder(name string) bool { return strings.HasSuffix(name, "/") }

// A Ref says where a file's content is: in the journal if it has a Sum, or else in a commit, which may lack the
// file. The zero Ref is a file that is absent.
type Ref struct {
	Version
	Commit string `json:"commit,omitempty"`
}

// Commits are what is checked out.
type Commits struct {
	format.Git
	Submodules map[string]string `json:"submodules,omitempty"` // by path
}

// A State is all of a work tree's files at one moment. Those that it does not list are as committed.
type State struct {
	Commits
	Files map[string]Version `json:"files"`
}

// at returns a file as it is in the state.
func (s State) at(name string) Ref {
	if v, listed := s.Files[name]; listed {
		return Ref{Version: v}
	}
	return s.committed(name)
}

// committed returns a file as the state's commit has it.
func (s State) committed(name string) Ref {
	if dir := innermost(slices.Collect(maps.Keys(s.Submodules)), name); dir != "" {
		return Ref{Commit: s.Submodules[dir]}
	}
	return Ref{Commit: s.Head}
}

// folderOver returns the folder, not held, that a file lies in, or "".
func (s State) folderOver(name string) string {
	for i, c := range []byte(name) {
		if c == '/' && i+1 < len(name) && s.Files[name[:i+1]].Unread {
			return name[:i+1]
		}
	}
	return ""
}

func (s State) clone() State {
	if s.Files = maps.Clone(s.Files); s.Files == nil {
		s.Files = map[string]Version{}
	}
	return s
}

// innermost returns the deepest of the directories that a file lies in, or "".
func innermost(dirs []string, name string) (found string) {
	for _, dir := range dirs {
		if len(dir) > len(found) && strings.HasPrefix(name, dir+"/") {
			found = dir
		}
	}
	return found
}

// within reports whether a file is one of the paths, or lies below one.
func within(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") })
}

// A Kind says who made a record's change, or why there is a record without one.
type Kind string

// The kinds of record.
const (
	Prompt   Kind = "prompt"   // the files before a turn; a person has made any change
	Snapshot Kind = "snapshot" // likewise, for a manual snapshot
	Person   Kind = "person"   // no hook announced it
	Edit     Kind = "edit"
	Command  Kind = "command"
	Unknown  Kind = "unknown"  // the commands of several sessions overlapped
	WayBack  Kind = "way_back" // the files before bach wrote some
	Bach     Kind = "bach"
)

// An Author is who made a change.
type Author struct {
	Kind    Kind   `json:"kind"`
	About   string `json:"about,omitempty"` // the prompt or the command
	Session string `json:"session_id,omitempty"`
	// Turns has the point of the prompt that it followed. An unknown author has one for each session.
	Turns []Point `json:"turns,omitempty"`

	targets []string // the files and folders that it was to remove or overwrite whole
}

func (a Author) isAgent() bool { return a.Kind == Edit || a.Kind == Command || a.Kind == Unknown }

// By returns the command that made the change, or "" if it was none or is not known.
func (a Author) By() string {
	if a.Kind == Command || a.Kind == Unknown {
		return a.About
	}
	return ""
}

// turn returns the prompt of the one turn that it belongs to, or 0.
func (a Author) turn() Point {
	if len(a.Turns) != 1 || a.Kind == Unknown {
		return 0
	}
	return a.Turns[0]
}

// A Record is one line of the log: a step, and the files after it.
type Record struct {
	Point Point       `json:"point"`
	At    format.Time `json:"at"`
	Author
	Commits
	// Set and Unset turn the files of the record before into its own.
	Set   map[string]Version `json:"set,omitempty"`
	Unset []string           `json:"unset,omitempty"`
	// Changed are the files that the step changed on disk. If Moved, git has also put another commit's files
	// there, and Brought are those of Changed that this touched.
	Changed []string `json:"changed,omitempty"`
	Moved   bool     `json:"moved,omitzero"`
	Brought []string `json:"brought,omitempty"`
	// UndatedSince is the first of the records before it that did not look at all files. Its changes may have
	// been made at any time since then.
	UndatedSince Point `json:"undated_since,omitzero"`
	// Gap means that the record before it has been pruned.
	Gap bool `json:"gap,omitzero"`

	Lost    map[string]Lost `json:"lost,omitempty"`
	Dropped *Dropped        `json:"dropped,omitzero"`

	Snapshots []int64 `json:"snapshots,omitempty"` // the orders of those that keep it

	// A way back has the files that bach was about to write, and the excerpt of what was held before, if that
	// was to change too.
	KeptUntil format.Time `json:"kept_until,omitzero"`
	Replaced  []string    `json:"replaced,omitempty"`
	Held      *edits.Held `json:"held,omitzero"`

	// bach's own records say what it took back.
	Undone   []Undone `json:"undone,omitempty"`
	TookBack Point    `json:"took_back,omitzero"` // a step or a turn
	Rewound  *Rewound `json:"rewound,omitzero"`
}

// Undone says which of a loss's files an undo has brought back, and which it has tried in vain.
type Undone struct {
	Loss Point    `json:"loss"`
	Back []string `json:"back,omitempty"`
	Out  []string `json:"out,omitempty"`
}

// Rewound tells of a rewind of all files, or of an undo of one turn.
type Rewound struct {
	To      Point `json:"to"`
	WayBack Point `json:"way_back"`
	OneTurn bool  `json:"one_turn,omitzero"`
	Cancels bool  `json:"cancels,omitzero"` // To is a way back
	Turns   int   `json:"turns,omitzero"`   // how many prompts were taken back
	// Before is the snapshot of the live state that the rewind replaced, if it loaded one.
	Before format.Hash `json:"before,omitzero"`
}

// apply turns the state before a record into its own.
func (s *State) apply(r Record) {
	if s.Commits = r.Commits; s.Files == nil {
		s.Files = map[string]Version{}
	}
	maps.Copy(s.Files, r.Set)
	for _, name := range r.Unset {
		delete(s.Files, name)
	}
}

// difference returns the Set and Unset that lead from one list of files to another.
func difference(from, to map[string]Version) (set map[string]Version, unset []string) {
	set = map[string]Version{}
	for name, v := range to {
		if old, had := from[name]; !had || old.lasting() != v.lasting() {
			set[name] = v
		}
	}
	for name := range from {
		if _, has := to[name]; !has {
			unset = append(unset, name)
		}
	}
	slices.Sort(unset)
	return set, unset
}

// union returns the names in all of the lists, sorted, each once.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func names[V any](files map[string]V) []string { return slices.Sorted(maps.Keys(files)) }

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, name := range paths {
		set[name] = true
	}
	return set
}

// filter returns a new list of the names to keep.
func filter(paths []string, keep func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !keep(name) })
}
