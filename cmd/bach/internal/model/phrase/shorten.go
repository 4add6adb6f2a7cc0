package phrase

import (
	"strings"
	"unicode/utf8"
)

// Gap stands where a part of a text was left out.
const Gap = "[…]"

const gap = " " + Gap + " "

// Shorten cuts text to size bytes, at a line, a sentence or a word. It keeps the
// end as well as the start where there is room, since a request often comes last.
func Shorten(text string, size int) string {
	const roomForBoth = 170
	switch {
	case len(text) <= size:
		return text
	case size < roomForBoth:
		return head(text, size-len("…")) + "…"
	}
	return join(text, head(text, size*3/5), size)
}

// Start is Shorten for a text of which only the start matters.
func Start(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return head(text, size-len("…")) + "…"
}

// ShortenToEnd is Shorten for a text whose end matters most.
func ShortenToEnd(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return join(text, head(text, size/4), size)
}

// join fills start up to size with the end of text. The gap gets a line of its own if the omitted text has
// a line break.
func join(text, start string, size int) string {
	end := tail(text, size-len(start)-len(gap))
	if strings.Contains(text[len(start):len(text)-len(end)], "\n") {
		return start + strings.ReplaceAll(gap, " ", "\n") + end
	}
	return start + gap + end
}

// breaks are the places to cut, best first. Each is taken only if it gives up
// less than a third of the room.
var breaks = [...]string{"\n", ". ", "。", "? ", "! ", " "}

func head(text string, size int) string {
	size = max(size, 0)
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	for _, mark := range breaks {
		if i := strings.LastIndex(text[:size], mark); i > size*2/3 {
			return strings.TrimSpace(text[:i+len(mark)])
		}
	}
	return text[:size]
}

func tail(text string, size int) string {
	end := text[len(text)-max(size, 0):]
	for end != "" && !utf8.RuneStart(end[0]) {
		end = end[1:]
	}
	for _, mark := range breaks {
		if i := strings.Index(end, mark); i >= 0 && i < size/3 {
			return strings.TrimSpace(end[i+len(mark):])
		}
	}
	return end
}
