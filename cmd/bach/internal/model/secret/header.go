package secret

import (
	"strings"
	"sync"
)

// headers are the credentials of HTTP, as they stand in a request, a command or code.
var headers = sync.OnceValue(func() []shape {
	const (
		name  = `(?i)authorization\\?["']?\]? *(?:=>|[:=,])[ \t]*\\?["'` + "`" + `]?`
		token = `[\w.~+/=-]`
	)
	return []shape{
		newShape(`(?i)bearer ((?:\d+\|)?`+token+`{16,})`, looksRandom, "bearer "),
		newShape(`(?i)authorization["']?: *["']?(?:basic|token) (`+token+`{8,})`, nil, "authorization"),
		newShape(name+`(?:[a-z][a-z0-9-]{1,20} )?((?:`+token+`+[|:])?`+token+`{12,})`, isCredential, "authorization"),
	}
})

// isCredential tells the value of an Authorization header from a variable or a word.
func isCredential(value string) bool { return isGenerated(value) || isUUID(value) }

// cookies finds the values that look generated in a Cookie header, or after curl's option for one.
func cookies(text, lower string) (spans []span) {
	const reach = 8192 // what servers allow a header
	for _, start := range [...]string{"cookie", " -b "} {
		for at := range occurrences(lower, start) {
			from := at + len(start)
			after := text[from:min(len(text), from+reach)]
			rest := strings.TrimLeft(after, "s\"':= ")
			if len(rest) == len(after) && start == "cookie" {
				continue
			}
			line, _, _ := strings.Cut(rest, "\n")
			spans = appendCookies(spans, line, from+len(after)-len(rest))
		}
	}
	return spans
}

// appendCookies reads the pairs of a line that starts at from.
func appendCookies(spans []span, line string, from int) []span {
	for pair := range strings.SplitSeq(line, ";") {
		name, value, found := strings.Cut(pair, "=")
		if !found || strings.ContainsAny(strings.TrimSpace(name), " (") {
			break
		}
		if end := strings.IndexAny(value, " \"'`\r"); end >= 0 {
			value = value[:end]
		}
		if len(value) >= 12 && looksRandom(value) && !isCode(value) && !strings.ContainsAny(value[:1], "${[") {
			spans = append(spans, span{from + len(name) + 1, from + len(name) + 1 + len(value)})
		}
		from += len(pair) + 1
	}
	return spans
}
