package worktree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

// A LogEntry is one entry of a reflog.
type LogEntry struct {
	From, To string // From is empty for the first
	At       format.Time
	Action   string // such as "commit: Fix the parser"
}

// IsCommit reports whether the ref moved because a commit was made.
func (e LogEntry) IsCommit() bool { return strings.HasPrefix(e.Action, "commit") }

// MadeCommit is IsCommit, also for a commit that was copied from another.
func (e LogEntry) MadeCommit() bool {
	verb, _, _ := strings.Cut(e.Action, ":")
	return e.IsCommit() || verb == "cherry-pick" || verb == "revert" || verb == "am"
}

// IsReset reports whether the ref was set to another commit, whatever it had.
func (e LogEntry) IsReset() bool {
	return strings.HasPrefix(e.Action, "reset:") || strings.HasPrefix(e.Action, "branch: Reset")
}

// HasRefTable reports whether the repository keeps its refs and reflogs in a reftable,
// which only git can read.
func (t Tree) HasRefTable() bool { return hasRefTable(CommonDir(t.GitRoot)) }

func hasRefTable(common string) bool {
	_, err := os.Stat(filepath.Join(common, "reftable"))
	return err == nil
}

// refTableTimeout bounds a call of git that reads a reftable.
const refTableTimeout = time.Second

func (t Tree) headLogPath() string { return filepath.Join(GitDir(t.GitRoot), "logs", "HEAD") }

// HeadLogEnd returns a mark for HeadLogSince: the size of HEAD's reflog or, in a reftable, its length.
func (t Tree) HeadLogEnd() int64 {
	if info, err := os.Stat(t.headLogPath()); err == nil {
		return info.Size()
	}
	if !t.HasRefTable() {
		return 0
	}
	// git fails before the first commit, and the count is then 0.
	out, _ := t.git(refTableTimeout, "rev-list", "--walk-reflogs", "--count", "HEAD", "--")()
	count, _ := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	return count
}

// HeadLogSince returns the moves of HEAD since a mark, oldest first.
func (t Tree) HeadLogSince(mark int64) []LogEntry {
	if t.HasRefTable() {
		return t.tableLog("HEAD", int(t.HeadLogEnd()-mark))
	}
	log, _ := os.ReadFile(t.headLogPath()) // git may keep none
	return parseLog(log[min(mark, int64(len(log))):])
}

// recentLog returns the last moves of a ref, oldest first, given the file that may hold them.
func (t Tree) recentLog(ref, path string) []LogEntry {
	const mostEntries, mostBytes = 50, 8 << 10
	log, err := os.ReadFile(path)
	if err != nil && t.HasRefTable() {
		return t.tableLog(ref, mostEntries)
	}
	if ref == "HEAD" { // it grows far longer than a branch's
		log = log[max(0, len(log)-mostBytes):]
	}
	return parseLog(log)
}

// parseLog reads lines of the form "FROM TO NAME <EMAIL> SECONDS ZONE\tACTION".
func parseLog(log []byte) (entries []LogEntry) {
	for line := range strings.Lines(string(log)) {
		facts, action, _ := strings.Cut(line, "\t")
		fields := strings.Fields(facts)
		if len(fields) < 4 {
			continue
		}
		e := LogEntry{From: fields[0], To: fields[1], At: unixTime(fields[len(fields)-2]), Action: action}
		if strings.Trim(e.From, "0") == "" {
			e.From = ""
		}
		entries = append(entries, e)
	}
	return entries
}

// tableLog asks git for the last n moves of a ref, oldest first.
func (t Tree) tableLog(ref string, n int) (entries []LogEntry) {
	if n <= 0 {
		return nil
	}
	// git does not print where a move began, so one more is asked for. Without an answer there are none.
	out, _ := t.git(refTableTimeout, "log", "--walk-reflogs", "-n", strconv.Itoa(n+1), "--no-show-signature",
		"--date=unix", "--format=%H %gd %gs", ref, "--")()
	from := ""
	for _, line := range slices.Backward(slices.Collect(strings.Lines(out))) {
		to, rest, _ := strings.Cut(line, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		seconds, action, _ := strings.Cut(rest, "} ")
		entries = append(entries, LogEntry{From: from, To: to, At: unixTime(seconds), Action: action})
		from = to
	}
	return entries[max(0, len(entries)-n):]
}

// unixTime reads a time as git prints it.
func unixTime(seconds string) format.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64) // a bad one reads as 1970
	return format.At(time.Unix(n, 0))
}

// Moved returns when git last put another commit's files into the work tree, by a
// checkout, a pull, a reset or the like, or 0.
func (t Tree) Moved() format.Time {
	if t.GitRoot == "" {
		return 0
	}
	for _, e := range slices.Backward(t.recentLog("HEAD", t.headLogPath())) {
		if e.From != e.To && !e.IsCommit() {
			return e.At
		}
	}
	return 0
}

// Switches returns the latest checkouts, oldest first.
func (t Tree) Switches() (all []repo.Switch) {
	if t.GitRoot == "" {
		return nil
	}
	for _, e := range t.HeadLogSince(max(0, t.HeadLogEnd()-(64<<10))) {
		var s repo.Switch
		if n, _ := fmt.Sscanf(e.Action, "checkout: moving from %s to %s", &s.From, &s.To); n == 2 {
			s.At = e.At
			all = append(all, s)
		}
	}
	return all
}

// A Stash is an entry of git's stash list, which all work trees share.
type Stash struct {
	Commit string `json:"commit"`
	Branch string `json:"branch,omitempty"` // that it was made on
}

// Is reports whether two entries are of one stash.
func (s Stash) Is(other Stash) bool { return s.Commit == other.Commit }

// Stashes returns the list, newest first.
func (t Tree) Stashes() (all []Stash) {
	for _, s := range t.DatedStashes() {
		all = append(all, Stash{s.Commit, s.Branch})
	}
	return all
}

// DatedStashes is Stashes with their times.
func (t Tree) DatedStashes() (all []repo.Stash) {
	const most = 200
	log, err := os.ReadFile(filepath.Join(CommonDir(t.GitRoot), "logs", "refs", "stash"))
	entries := parseLog(log)
	if err != nil && t.HasRefTable() {
		entries = t.tableLog("refs/stash", most)
	}
	for _, e := range slices.Backward(entries) {
		place, _, _ := strings.Cut(e.Action, ": ") // "WIP on BRANCH", or "On BRANCH"
		all = append(all, repo.Stash{Commit: e.To, Branch: place[strings.LastIndexByte(place, ' ')+1:], At: e.At})
	}
	return all
}

// AutoStash returns the stash that a rebase or a merge under way has made for itself, or "". It is not in the list.
func (t Tree) AutoStash() (commit string) {
	for _, name := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
		commit = cmp.Or(commit, firstLine(filepath.Join(GitDir(t.GitRoot), name), ""))
	}
	return commit
}
