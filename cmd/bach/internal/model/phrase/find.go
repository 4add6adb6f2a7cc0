package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold normalises case and Unicode form.
func Fold(text string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.ToLower(text), "ς", "σ"))
}

// Find is strings.Index, but any white space may stand between two words of part,
// since a reader sees texts on one line, or wrapped elsewhere.
func Find(text, part string) int {
	if at := strings.Index(text, part); at >= 0 || !strings.ContainsFunc(strings.TrimSpace(part), unicode.IsSpace) {
		return at
	}
	words := strings.Fields(part)
	for at := 0; ; at++ {
		i := strings.Index(text[at:], words[0])
		if i < 0 {
			return -1
		}
		at += i
		if startsWithWords(text[at+len(words[0]):], words[1:]) {
			return at
		}
	}
}

// startsWithWords reports whether text starts with the words, each after white space.
func startsWithWords(text string, words []string) bool {
	for _, word := range words {
		next := strings.TrimLeftFunc(text, unicode.IsSpace)
		if len(next) == len(text) || !strings.HasPrefix(next, word) {
			return false
		}
		text = next[len(word):]
	}
	return true
}

// Excerpt returns the words around the first place where text has lower, on one line.
func Excerpt(text, lower string) string {
	const before, after = 40, 80 // letters
	// A letter may have another length in lower case, but it stays one letter.
	folded, letters := strings.ToLower(text), []rune(text)
	at := utf8.RuneCountInString(folded[:max(Find(folded, lower), 0)])
	from, to := max(at-before, 0), min(at+utf8.RuneCountInString(lower)+after, len(letters))
	excerpt := strings.Join(strings.Fields(string(letters[from:to])), " ")
	if from > 0 {
		excerpt = "…" + excerpt
	}
	if to < len(letters) {
		excerpt += "…"
	}
	return excerpt
}
