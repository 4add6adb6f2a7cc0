package format

// MaxChanges is the size in bytes of the most uncommitted edits that a snapshot carries.
const MaxChanges = 16 << 20

// Changes are a work tree's uncommitted edits, and what could not go with them.
type Changes struct {
	Base     string    `json:"base"` // the commit that they were made on; empty before the first
	Files    []Change  `json:"files"`
	LeftOut  []LeftOut `json:"left_out,omitempty"`
	Unpushed []Commit  `json:"unpushed,omitempty"` // newest first
	// Partial means that the work tree lacked earlier edits, which were waiting to be
	// applied. A file that is not among these has then not been reverted.
	Partial bool `json:"partial,omitzero"`
}

// A Change is one file as the work tree had it. A deleted file has only its path.
type Change struct {
	Path  string `json:"path"`           // from the root of the repository, with slashes
	Mode  string `json:"mode,omitempty"` // as git spells it
	Blob  string `json:"blob,omitempty"` // git's ID for the content
	Patch string `json:"patch,omitempty"`
	// PatchBlob names the blob that has the patch, in place of Patch.
	PatchBlob Hash `json:"patch_blob,omitzero"`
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
