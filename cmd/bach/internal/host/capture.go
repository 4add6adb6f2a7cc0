package host

import (
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
)

// maskWindow bounds the work on a huge paste. It is so much more than is kept
// that a secret which it cuts through is not kept either.
const maskWindow = 32 << 10

// capture returns a host's text as bach stores it. Masking comes before cutting,
// which could leave part of a secret in a shape that is no longer known.
func capture(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	text = secret.Mask(strings.ToValidUTF8(text[:min(len(text), maskWindow)], "\uFFFD"))
	if utf8.RuneCountInString(text) > session.MaxCaptured {
		return string([]rune(text)[:session.MaxCaptured-1]) + "…"
	}
	return strings.Clone(text) // lets go of the row that it came from
}

// ending is capture for a text whose end matters most.
func ending(text string) string {
	runes := []rune(secret.Mask(strings.TrimSpace(text[max(0, len(text)-maskWindow):])))
	if len(runes) > session.MaxCaptured {
		return "…" + string(runes[len(runes)-session.MaxCaptured+1:])
	}
	return string(runes)
}
