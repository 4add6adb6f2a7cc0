package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"bach/format"
)

// Safe returns text as one line that a terminal shows rather than obeys.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafeRune) {
		return text
	}
	var b strings.Builder
	for _, r := range text { // an invalid byte comes out as U+FFFD
		if unsafeRune(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// unsafeRune reports controls, line separators, and the marks that reorder text.
func unsafeRune(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// lines is Safe for text that keeps its line breaks and tabs.
func lines(text string) []string {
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

// width returns the number of terminal cells that safe text takes.
func width(text string) int {
	if utf8.RuneCountInString(text) == len(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

// fit cuts safe text to a number of cells, between whole characters.
func fit(text string, cells int) string {
	if width(text) <= cells {
		return text
	}
	rest, used, state := text, 0, -1
	for {
		_, after, w, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if used += w; used >= cells {
			return text[:len(text)-len(rest)] + "…"
		}
		rest, state = after, next
	}
}

// Count returns "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Did returns "Deleted", or "Would delete" for a dry run.
func Did(dryRun bool, past, verb string) string {
	if dryRun {
		return "Would " + verb
	}
	return past
}

// ago returns how long before now t was, or its date if that says more.
func ago(t, now format.Time) string {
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

// Label names a snapshot in a sentence.
func Label(row format.Row) string { return fmt.Sprintf("%d \"%s\"", row.ID, Safe(row.Name)) }

// place names what git has checked out.
func place(g format.Git) string {
	branch, commit := Safe(g.Branch), Safe(g.Head)
	if branch == "" {
		branch = "a detached head"
	}
	if commit == "" {
		return branch
	}
	return fmt.Sprintf("%s at %.8s", branch, commit)
}

// shortSession shortens a UUID to a prefix that --from takes. Eight digits would
// not do: Codex's IDs start with the time.
func shortSession(id string) string {
	if len(id) == 36 && id[8] == '-' && id[13] == '-' {
		id = id[:13]
	}
	return Safe(id)
}

// standing says whether a session is over. Nothing tells a killed session from a
// silent one, so only age takes away the doubt.
func standing(x format.Session, now format.Time) string {
	switch recent := now.Sub(x.UpdatedAt) < 30*time.Minute; {
	case x.EndedAt != 0 && x.Awaiting:
		return "ended before replying"
	case x.EndedAt != 0:
		return "ended"
	case x.Awaiting && recent:
		return "cut off before replying, or may still be running"
	case x.Awaiting:
		return "cut off before replying"
	}
	return "may still be running"
}
