package render

import (
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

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
		used += w
		if used >= cells {
			return text[:len(text)-len(rest)] + "…"
		}
		rest, state = after, next
	}
}

// Did returns "Deleted", or "Would delete" for a dry run.
func Did(dryRun bool, past, verb string) string {
	if dryRun {
		return "Would " + verb
	}
	return past
}
