package format

// MaxChanges is the size in bytes of the most uncommitted edits that a snapshot carries.
const MaxChanges = 16 << 20

// Changes are a work tree's uncommitted edits, and what could not go with them.
type Changes struct {
	Base     string    `json:"base"` // the commit that they were made on; empty before the first
	Files    []Change  `json:"files"`
	LeftOut  []LeftOut `json:"left_out,omitempty"`
	Unpushed []Commit  `json:"unpushed,omitempty"` // newest first
	// Pack is git's pack of all unpushed commits, or PackBlob the blob that has it.
	Pack     []byte `json:"pack,omitempty"`
	PackBlob Hash   `json:"pack_blob,omitzero"`
	Withheld string `json:"withheld,omitempty"` // why those commits did not go along
	// Clean has the Path, Version and Handed of files that had edits, and are now as in Base.
	Clean []Change `json:"clean,omitempty"`
	// LineEnds sums up git's settings for them, if they are not its defaults on Unix.
	LineEnds string `json:"line_ends,omitempty"`
	// Operation is what git was in the middle of, such as "merge", so that files may have its markers.
	Operation string `json:"operation,omitempty"`
	// Partial is set in format 1 alone, and has no effect.
	Partial bool `json:"partial,omitzero"`
}

// A Change is one file as git would have committed it. A deleted file has only its path.
type Change struct {
	Path  string `json:"path"`           // from the root of the repository, with slashes
	Mode  string `json:"mode,omitempty"` // as git spells it
	Blob  string `json:"blob,omitempty"` // git's ID for the content
	Patch string `json:"patch,omitempty"`
	// PatchBlob names the blob that has the patch, in place of Patch.
	PatchBlob Hash `json:"patch_blob,omitzero"`
	// Version has a word KEY:COUNT for each work tree whose edits have gone into the file.
	Version string `json:"version,omitempty"`
	// Handed has git's IDs, with spaces between, for the contents from hand-offs that have gone into the file.
	Handed  string `json:"handed,omitempty"`
	Private bool   `json:"private,omitzero"` // not everyone could read it
	// OnDisk is "crlf" or "other" if the work tree had other bytes than git would commit.
	OnDisk string `json:"on_disk,omitempty"`
}

// Deleted reports whether the file was gone.
func (c Change) Deleted() bool { return c.Mode == "" }

// LeftOut is an edited file that a snapshot does not carry.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// A Commit is one of git's.
type Commit struct {
	Hash    string `json:"commit"`
	Subject string `json:"subject"`
}
