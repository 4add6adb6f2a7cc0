// Package secret finds credentials in text, so that they are never stored.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape is one well-known kind of secret.
type shape struct {
	// hints are lower-case texts of which a match contains one. The pattern is
	// compiled only when one is seen, so that most hooks compile nothing.
	hints   []string
	pattern func() *regexp.Regexp // its first group, if any, is kept
}

func newShape(pattern string, hints ...string) shape {
	return shape{hints, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

// No shape matches bare hexadecimal digits, so commit hashes and UUIDs stay.
var shapes = sync.OnceValue(func() []shape {
	return []shape{
		newShape(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)`, "private key"),
		newShape(`\bsk-[\w-]{20,}`, "sk-"),
		newShape(`\b(?:[sr]k_(?:live|test)_|whsec_)\w{16,}`, "k_live_", "k_test_", "whsec_"),
		newShape(`\b(?:gh[pousr]_|github_pat_)\w{20,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		newShape(`\b(?:glpat-|pypi-|xai-)[\w-]{20,}`, "glpat-", "pypi-", "xai-"),
		newShape(`\b(?:xox[a-z]|xapp)-[\w-]{10,}`, "xox", "xapp-"),
		newShape(`(hooks\.slack\.com/services/)[\w/]+`, "hooks.slack.com"),
		newShape(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, "akia", "asia"),
		newShape(`\b(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}`, "aiza", "ya29.", "gocspx-"),
		newShape(`\b(?:npm_|hf_|gsk_|dop_v1_)[A-Za-z0-9]{30,}`, "npm_", "hf_", "gsk_", "dop_v1_"),
		newShape(`\bSG\.[\w-]{16,}\.[\w-]{16,}`, "sg."),
		newShape(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`, "eyj"),
		newShape(`(?i)(\bbearer |authorization: *basic )[\w.~+/=-]{20,}`, "bearer ", "authorization:"),
		newShape(`(://[^\s:/@]*:)[^\s/@]+(@)`, "://"),
		// A value must have a digit, which keeps code such as token = nextToken() whole.
		newShape(`(?i)((?:api[_-]?key|(?:access|secret|private)[_-]?key|secret|token|passw(?:or)?d)["']? *[:=] *["']?)`+
			`(?:[\w+/=!@#%^&*~-]{7,}\d|\d[\w+/=!@#%^&*~-]{7}|[\w+/=!@#%^&*~-]{1,6}\d[\w+/=!@#%^&*~-]{6})[\w+/=!@#$%^&*~.-]*`,
			"key", "secret", "token", "passw"),
	}
})

// Mask replaces well-known shapes of secret in text.
func Mask(text string) string {
	lower := strings.ToLower(text)
	for _, s := range shapes() {
		if slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = s.pattern().ReplaceAllString(text, "${1}[masked]${2}")
		}
	}
	return text
}
