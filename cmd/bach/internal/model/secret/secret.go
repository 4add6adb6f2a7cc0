// Package secret finds credentials in text, so that they are never stored.
//
// A secret is known by its shape or by its context. A false match is not free: it hides text, and keeps a file
// and all unpushed commits from travelling. So the weaker the context, the more random a value has to look.
//
// Every rule reads the text once, or looks a bounded distance around a keyword, so masking takes linear time.
package secret

import (
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// A span is the byte range of a secret in a text.
type span struct{ from, to int }

func (s span) in(text string) string { return text[s.from:s.to] }

// MaskKeys replaces only what is unmistakably a key.
func MaskKeys(text string) string { return maskSpans(text, findAll(keys(), text, lowerASCII(text))) }

// Mask replaces the secrets in text. Masking the result again changes nothing.
func Mask(text string) string {
	// A mask changes the context of its neighbours, which may uncover another secret. The limit keeps the
	// time linear on a text that is built to uncover one in every pass.
	const passes = 8
	return maskWithin(text, passes)
}

// maskWithin masks until a pass changes nothing. A text that outlasts the passes may still hold a secret,
// and would change if it were masked again, so all of it is masked.
func maskWithin(text string, passes int) string {
	for range passes {
		masked := maskSpans(text, find(text))
		if masked == text {
			return text
		}
		text = masked
	}
	return Masked
}

func find(text string) []span {
	lower := lowerASCII(text)
	return slices.Concat(
		findAll(keys(), text, lower),
		findAll(addresses(), text, lower), dataSources(text),
		findAll(headers(), text, lower), cookies(text, lower),
		findAll(commands(), text, lower), pipedSecrets(text),
		namedValues(text, lower), columns(text, lower), manifests(text),
		randomTokens(text),
	)
}

// maskSpans replaces the spans, which may overlap.
func maskSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			out.WriteString(text[done:s.from] + Masked)
		}
		done = max(done, s.to)
	}
	return out.String() + text[done:]
}
