package secret

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }

func isASCII(text string) bool  { return utf8.RuneCountInString(text) == len(text) }
func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// count returns how many bytes of text are of a class.
func count(text string, class func(byte) bool) (n int) {
	for i := range len(text) {
		if class(text[i]) {
			n++
		}
	}
	return n
}

// runs yields the words and numbers of a text, and where each starts: getHTTPKey_2 has get, HTTP, Key and 2.
func runs(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for from := 0; from < len(text); {
			to := runEnd(text, from)
			if to > from && !yield(from, text[from:to]) {
				return
			}
			from = max(to, from+1)
		}
	}
}

func runEnd(text string, from int) int {
	skip := func(at int, class func(byte) bool) int {
		for at < len(text) && class(text[at]) {
			at++
		}
		return at
	}
	if isDigit(text[from]) {
		return skip(from, isDigit)
	}
	capitals := skip(from, isUpper)
	end := skip(capitals, isLower)
	if capitals-from > 1 && end > capitals {
		return capitals - 1 // the last capital starts the next word
	}
	return end
}

// A wordSet holds words in lower case. It is one string, so that a hook builds no map when it starts.
type wordSet string

func (set wordSet) has(word string) bool {
	if strings.ContainsAny(word, " \t\n") {
		return false
	}
	for rest := string(set); word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			break
		}
		end := i + len(word)
		if (i == 0 || rest[i-1] <= ' ') && (end == len(rest) || rest[end] <= ' ') {
			return true
		}
		for end < len(rest) && rest[end] > ' ' {
			end++
		}
		rest = rest[end:]
	}
	return false
}
