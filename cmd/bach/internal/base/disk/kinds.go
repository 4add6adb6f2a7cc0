package disk

import (
	"slices"

	"bach/format"
	"bach/format/durable"
	"bach/index"
)

// A Kind is one sort of file that bach writes.
type Kind struct {
	Area Area
	// Place is the path below the area's directory. A * stands for a name, and a last ** for all
	// that lies below.
	Place string
	Limit int64 // in bytes
	Shape Shape
	Scrub Scrub
	// Cache means that bach can do without the file, so that a failure to read it stops nothing.
	Cache bool

	formerly []string // places of earlier releases
}

// An Area is a sort of directory in which bach keeps files.
type Area int

// The areas.
const (
	Anywhere  Area = iota
	Home           // a .bach
	Snapshots      // its snapshot folder, the backup, a sync folder, or the mirror of a remote
	Clone          // git's directory, as all work trees share it
	WorkTree       // git's directory for one work tree
	User           // bach's state or settings folder in the user's home
	Temp           // the system's folder for temporary files
)

// A Shape says how a file's length in items is counted.
type Shape int

// The shapes.
const (
	Raw Shape = iota
	JSON
	Lines
	Packed // with zstd
)

// A Scrub is what a redaction does to a file. Any but NoText is searched afterwards, and reported
// if it still holds the text.
type Scrub int

// The ways to scrub.
const (
	NoText  Scrub = iota // it cannot hold users' text
	ByOwner              // the package that writes it rewrites it, and keeps it valid
	InPlace              // it is masked as text
	Removed              // it is removed if it holds the text
	Named                // masking would break it, so it is only reported
)

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

// Kinds is the table of all files that bach writes.
var Kinds []*Kind

func kind(area Area, place string, limit int64, shape Shape, scrub Scrub, formerly ...string) *Kind {
	k := &Kind{Area: area, Place: place, Limit: limit, Shape: shape, Scrub: scrub, formerly: formerly}
	Kinds = append(Kinds, k)
	return k
}

func cache(k *Kind) *Kind {
	k.Cache = true
	return k
}

const packedLimit = format.MaxObject + format.MaxObject>>7

// The rows of the table. docs/format.md says what each file holds.
var (
	HalfWritten = kind(Anywhere, durable.TempPrefix+"*", gib, Raw, Removed)
	SetAside    = kind(Anywhere, asidePrefix+"*", 128*mib, Raw, Named)

	GitIgnore     = kind(Home, ".gitignore", mib, Raw, NoText)
	GitAttributes = kind(Home, ".gitattributes", mib, Raw, NoText)
	Lock          = kind(Home, "*.lock", kib, Raw, NoText)
	State         = kind(Home, "state.json", 128*mib, JSON, ByOwner)
	LineState     = kind(Home, "lines/*.json", 128*mib, JSON, ByOwner)
	Log           = kind(Home, "trails/*.jsonl", gib, Lines, ByOwner)
	PastLog       = kind(Home, "trails/past/*.jsonl", gib, Lines, ByOwner)
	IDs           = kind(Home, "ids", 128*mib, Lines, NoText)
	Arrivals      = kind(Home, "arrivals.json", 128*mib, JSON, InPlace)
	Deleting      = kind(Home, "deleting.json", 128*mib, JSON, NoText)
	Purged        = kind(Home, "purged", 128*mib, Lines, NoText)
	Rewritten     = kind(Home, "rewritten", 128*mib, Lines, NoText)
	Trash         = kind(Home, "trash/*/*.json.zst", packedLimit, Packed, ByOwner)
	Replaced      = kind(Home, "replaced/*.json.zst", packedLimit, Packed, InPlace)
	Damaged       = kind(Home, "damaged/*", 128*mib, Raw, InPlace)
	KeptRule      = kind(Home, "redacted/*.json", mib, JSON, NoText)
	MovedBlobs    = kind(Home, "redacted/blobs", 128*mib, Lines, NoText)
	BackedUp      = kind(Home, "backed-up", kib, Raw, NoText)
	Copies        = kind(Home, "copies", mib, Lines, Named)
	HomeSettings  = kind(Home, "sync.json", mib, JSON, Named)
	Stamp         = cache(kind(Home, "stamp", 16*mib, Raw, NoText))
	Diagnostics   = cache(kind(Home, "lately.json", mib, JSON, InPlace))
	// Format1 is the files that package upgrade has yet to convert.
	Format1 = kind(Home, "pending/**", 128*mib, JSON, InPlace,
		"hook-problem.json", "unknown-event.json", "synced.json", "redacted/seal")

	Index      = kind(Snapshots, "index.json", index.MaxSize, Raw, ByOwner)
	Object     = kind(Snapshots, "objects/*/*.json.zst", packedLimit, Packed, ByOwner)
	Blob       = kind(Snapshots, "blobs/*/*.zst", packedLimit, Packed, ByOwner)
	Marker     = kind(Snapshots, "deleted/*", mib, JSON, NoText)
	Rule       = kind(Snapshots, "redactions/*.json", mib, JSON, NoText)
	Repository = kind(Snapshots, "repository.json", mib, JSON, NoText)
	Homes      = kind(Snapshots, "homes", mib, Lines, Named)
	Spare      = kind(Snapshots, "unsaved/*/*", 128*mib, JSON, InPlace)

	Trusted      = kind(Clone, "bach-trusted", mib, Lines, Named)
	SyncSettings = kind(Clone, "*-sync.json", mib, JSON, Named)
	OffHere      = kind(Clone, "bach-off/*", kib, Raw, NoText)
	RemotesLock  = kind(Clone, "bach-remotes.lock", kib, Raw, NoText)
	FirstCommit  = kind(Clone, "bach-remotes.first-commit", kib, Raw, NoText)
	Seen         = cache(kind(Clone, "bach-remotes/*/seen.json", 128*mib, JSON, NoText))
	RemoteRepo   = kind(Clone, "bach-remotes/*/git/**", gib, Raw, NoText) // it is encrypted
	Mirror       = kind(Clone, "bach-remotes/*/mirror/**", packedLimit, Packed, ByOwner)

	JournalLock = kind(Clone, "bach-journal/*/lock", kib, Raw, NoText)
	Journal     = kind(Clone, "bach-journal/*/journal.jsonl", gib, Lines, ByOwner)
	Latest      = cache(kind(Clone, "bach-journal/*/latest.json", 128*mib, JSON, ByOwner))
	Held        = kind(Clone, "bach-journal/*/held.json", 128*mib, JSON, ByOwner)
	Content     = kind(Clone, "bach-journal/*/contents/*/*.zst", packedLimit, Packed, ByOwner)
	Sealed      = kind(Clone, "bach-journal/*/sealed/*", packedLimit, Raw, ByOwner)

	Staged = kind(WorkTree, "bach-staging/**", gib, Raw, Removed)
	// Checkpoints is what package upgrade has yet to move into the journal.
	Checkpoints = kind(WorkTree, "bach-files/**", gib, Raw, ByOwner)

	Projects   = cache(kind(User, "projects", 16*mib, Lines, Named))
	Off        = kind(User, "off/*", kib, Raw, NoText)
	Key        = kind(User, "key", 64*kib, Raw, NoText)
	JournalKey = kind(User, "journal-key", 64*kib, Raw, NoText)

	Scratch = kind(Temp, "bach-scratch-*/**", gib, Raw, Removed, "bach-edits-*/**")
)

// Travels reports whether the file at a path with slashes in a snapshot folder is one that never
// changes, and so is carried by git and by remotes.
func Travels(rel string) bool {
	return slices.Contains([]*Kind{Object, Blob, Marker, Rule}, KindOf(Snapshots, rel))
}
