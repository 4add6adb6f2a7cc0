package secret

import (
	"regexp"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// A shape is a kind of secret that a regular expression finds.
type shape struct {
	// A match starts with one of these, in lower case. The pattern is compiled and
	// tried only there, so that most hooks compile nothing.
	starts  []string
	pattern func() *regexp.Regexp // the first group that matches is the secret
	is      func(secret string) bool
}

func newShape(pattern string, is func(string) bool, starts ...string) shape {
	return shape{starts, phrase.Pattern("^(?:" + pattern + ")"), is}
}

func findAll(shapes []shape, text, lower string) (spans []span) {
	for _, s := range shapes {
		for _, start := range s.starts {
			spans = s.find(spans, text, lower, start)
		}
	}
	return spans
}

func (s shape) find(spans []span, text, lower, start string) []span {
	const reach = 16 << 10 // bounds the work at each place; the longest keys are a fifth of it
	for at := 0; ; at += len(start) {
		i := strings.Index(lower[at:], start)
		if i < 0 {
			return spans
		}
		at += i
		if at > 0 && isWord(start[0]) && isWord(text[at-1]) && !strings.HasSuffix(text[:at], `\n`) {
			continue
		}
		found, end := capture(s.pattern(), text, span{at, min(len(text), at+reach)})
		if found.to > found.from && (s.is == nil || s.is(found.in(text))) {
			spans = append(spans, found)
		}
		// A pattern may match without a group, to say that this much need not be read again.
		at = max(at, end-len(start))
	}
}

// capture searches a part of text. It returns the first group that matched, or an empty span, and where to go on.
func capture(pattern *regexp.Regexp, text string, part span) (group span, end int) {
	match := pattern.FindStringSubmatchIndex(part.in(text))
	if match == nil {
		return span{}, part.from
	}
	for g := 2; g < len(match); g += 2 {
		if match[g] >= 0 {
			return span{part.from + match[g], part.from + match[g+1]}, part.from + match[g+1]
		}
	}
	return span{}, part.from + match[1]
}
