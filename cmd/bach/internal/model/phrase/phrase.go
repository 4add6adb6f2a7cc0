// Package phrase has the wording that output for people and briefings for models share. Stored text reaches
// neither without passing through [Safe].
package phrase

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

// Safe returns text as one line with control characters escaped, so that a terminal does not interpret them.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Unsafe) {
		return text
	}
	var b strings.Builder
	for _, r := range text { // an invalid byte comes out as U+FFFD
		if Unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Unsafe reports controls, line separators, and the marks that reorder text.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// Lines is Safe for text that keeps its line breaks and tabs.
func Lines(text string) []string {
	all := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range all {
		cells := strings.Split(line, "\t")
		for j := range cells {
			cells[j] = Safe(cells[j])
		}
		all[i] = strings.Join(cells, "\t")
	}
	return all
}

// Count returns "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Bytes formats a size in KiB or MiB.
func Bytes(n int64) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d KiB", (n+1023)>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

// Ago returns how long before now t was, or its date if that says more.
func Ago(t, now format.Time) string {
	const day = 24 * time.Hour
	switch d := now.Sub(t); {
	case t == 0:
		return "-"
	case d < -time.Minute || d >= 60*day:
		return t.Local().Format(time.DateOnly)
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", d/day)
	}
}

// Clock returns a local time of day, with its date unless that is today's.
func Clock(t, now format.Time) string {
	if t.Local().Format(time.DateOnly) == now.Local().Format(time.DateOnly) {
		return t.Local().Format("15:04")
	}
	return t.Local().Format("2006-01-02 15:04")
}

// Reset says when a usage limit is lifted, or was.
func Reset(at, now format.Time) string {
	if at > now {
		return "the limit resets at " + Clock(at, now)
	}
	return "the limit was reset at " + Clock(at, now)
}

// Label names a snapshot in a sentence.
func Label(row format.Row) string {
	if !Named(row.Header) {
		return fmt.Sprint(row.ID)
	}
	return fmt.Sprintf("%d \"%s\"", row.ID, Safe(row.Name))
}

// Named reports whether somebody gave a snapshot its name. One that bach made up says only the time.
func Named(h format.Header) bool {
	kind, stamp, _ := strings.Cut(h.Name, "_")
	_, err := time.Parse("20060102_150405", stamp)
	return h.Name != "" && (err != nil || kind != "auto" && kind != "snapshot")
}

// Place names what git has checked out.
func Place(g format.Git) string {
	branch, commit := Safe(g.Branch), Safe(g.Head)
	if branch == "" {
		branch = "a detached head"
	}
	if commit == "" {
		return branch
	}
	return fmt.Sprintf("%s at %.8s", branch, commit)
}

// ShortSession returns the label of a session in every list and briefing: as much of the start
// of its ID as tells it from others. Eight digits would not do, as some hosts start with the time.
func ShortSession(id string) string {
	if first, n, later := strings.Cut(id, "+"); later { // a piece that its session began later
		return ShortSession(first) + "+" + Safe(n)
	}
	switch {
	case len(id) == 36 && id[8] == '-' && id[13] == '-':
		id = id[:13]
	case len(id) == 30 && strings.HasPrefix(id, "ses_"):
		id = id[:16]
	}
	return Safe(id)
}

// Handed marks a text that is another person's, outside a briefing.
func Handed(handed bool, text string) string {
	if handed {
		return "(from a hand-off) " + text
	}
	return text
}

// Title returns a task's title, with why it is blocked.
func Title(t format.Task) string {
	if t.BlockReason != "" {
		return Safe(t.Title + " (blocked: " + t.BlockReason + ")")
	}
	return Safe(t.Title)
}

// Arrival is Label with the machine that the snapshot came from.
func Arrival(row format.Row) string {
	if row.Origin == "" {
		return Label(row)
	}
	return Label(row) + " from " + Safe(row.Origin)
}

// DriftLines lists a drift.
func DriftLines(d repo.Drift) (all []string) {
	if d.Branch != nil {
		all = append(all, fmt.Sprintf("git: was on %s, now on %s", Place(d.Branch.From), Place(d.Branch.To)))
	}
	for _, path := range d.Changed {
		all = append(all, "changed: "+path)
	}
	for _, path := range d.Missing {
		all = append(all, "missing: "+path)
	}
	return all
}

// Result says how a command ended.
func Result(e format.Entry) string {
	switch {
	case e.Outcome == format.Failed && e.Exit != 0:
		return fmt.Sprintf("failed with exit code %d", e.Exit)
	case e.Outcome == format.Failed:
		return "failed"
	case e.Outcome == format.Succeeded:
		return "succeeded"
	case e.Outcome == format.Errors:
		return "ended with errors, though no test failed"
	case e.Outcome == format.NoTests:
		return "no test ran"
	case e.Outcome == format.Unfinished && e.Background:
		return "started in the background"
	case e.Outcome == format.Unfinished:
		return "started, and no result came"
	}
	return "result not known"
}

// LinesChanged returns " (+3 -1)", or "" if nothing is known.
func LinesChanged(added, removed int) string {
	if added+removed == 0 {
		return ""
	}
	return fmt.Sprintf(" (+%d -%d)", added, removed)
}

// Stop says how a turn ended.
func Stop(e format.Entry) string {
	switch e.Outcome {
	case format.Finished:
		return "the turn was finished"
	case format.UsageLimit:
		return "stopped by a usage limit"
	}
	return "stopped by an error"
}

// Quoted returns a word as it can be typed in a shell.
func Quoted(word string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-+=:@%,", r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }):
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// A briefing starts and ends with these, which is how it is recognised in a prompt.
const (
	BriefingTitle = "# Where this project stood, as recorded by bach\n"
	BriefingEnd   = "`bach memory delete ID` drops one.\n"
)

// NewsTitle starts what a session is told of other sessions in the course of its work.
const NewsTitle = "# News of this work, as recorded by bach\n"

// OnlyPicture stands for a prompt that has no words.
const OnlyPicture = "[a picture]"

// AskFirst goes before CarryOn where the briefing is left to a hook.
const AskFirst = "Unless you have been given its briefing, run bach resume first. "

// CarryOn is the request that goes with a briefing to a host that bach starts.
const CarryOn = "Carry on from where the work stopped."

// EscapeMentions escapes @ mentions, so that text can be a host's prompt. Claude Code, Gemini CLI and others
// read the file that an @ names, without asking, unless a backslash precedes it. Cline reads it even so if
// the path starts with /, ~/, ./ or ../, unless a backslash follows the @ too.
func EscapeMentions(text string) string {
	return pathMention().ReplaceAllString(mention.Replace(text), `@\$1`)
}

var mention = strings.NewReplacer(`\@`, `\@`, "@", `\@`)

var pathMention = Pattern(`@("?(?:~|\.\.?)?/)`)
