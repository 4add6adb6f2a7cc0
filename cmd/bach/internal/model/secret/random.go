package secret

import (
	"slices"
	"strings"
)

// looksRandom tells a generated key from words that a person joined, as in the branch name
// sk-orchard-billing-cleanup-v2: it has a part that is neither a word nor a number. Long identifiers pass
// too, so it serves only where the context is strong.
func looksRandom(text string) bool {
	parts := strings.FieldsFunc(text, func(r rune) bool { return !isWord(byte(r)) || r == '_' })
	return slices.ContainsFunc(parts, func(part string) bool {
		changes := 0
		for i := 1; i < len(part); i++ {
			if isDigit(part[i]) != isDigit(part[i-1]) || isUpper(part[i]) && isLower(part[i-1]) {
				changes++
			}
		}
		return len(part) >= 20 && isASCII(part) || len(part) >= 8 && changes >= 3 || len(part) >= 12 && hasDigit(part)
	})
}

// isGenerated is the strict test, for a weak context. Identifiers, paths, UUIDs and counting sequences fail it.
func isGenerated(value string) bool {
	if len(value) < 12 || !isASCII(value) || isSequence(value) || isUUID(value) || strings.Contains(value, "...") {
		return false
	}
	if isHex(value) {
		return len(value) >= 16 && hasDigit(value) && count(value, isLetter) > 0 && !strings.Contains(value, "deadbeef")
	}
	if strings.Contains(value, "/") && strings.ContainsAny(value, "._-") { // no alphabet of base64 has both
		return false
	}
	if isConstant(value) {
		return false
	}
	noise, words, mixed := 0, 0, isMixedCase(value)
	for _, run := range runs(value) {
		switch word := isPronounceable(run); {
		case word && len(run) == 3, isDigit(run[0]) && len(run) > 3: // chance makes these as often as people do
		case word && mixed && isUpper(run[len(run)-1]): // chance makes acronyms too
		case word:
			words += len(run)
		default:
			noise += len(run)
		}
	}
	noisy := 4*noise >= 3*words || len(value) >= 20 && isChoppy(value)
	return noise >= 8 && noisy && (mixed || hasDigit(value)) && longestPart(value) >= 6
}

// isChoppy reports whether case and digits change more often than words allow. Chance makes pronounceable runs
// too, but those of base62 are 2.3 characters long on average.
func isChoppy(value string) bool {
	n := 0
	for range runs(value) {
		n++
	}
	return 3*n >= len(value)
}

// isConstant reports a name in capitals, such as P256K1_KEY_SIZE. A key in capitals has no underscores.
func isConstant(value string) bool {
	return count(value, isWord) == len(value) && count(value, isLower) == 0 &&
		strings.Contains(value, "_") && longestPart(value) < 16
}

// isPronounceable reports whether a run of letters could be a word.
func isPronounceable(run string) bool {
	vowels, consonants := 0, 0
	for i := range len(run) {
		if i > 0 && run[i-1] == 'q' && run[i] != 'u' && run[i] != 'l' { // as in query and sqlite
			return false
		}
		if strings.IndexByte("aeiouyAEIOUY", run[i]) >= 0 {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 4 {
			return false
		}
	}
	rare := strings.ContainsAny(run, "qzQZ") && !strings.Contains(run, "qu") && !strings.HasPrefix(run, "Qu")
	return len(run) >= 3 && 6*vowels >= len(run) && (len(run) > 5 || !rare)
}

// longestPart returns the length of the longest stretch without a separator.
func longestPart(value string) (longest int) {
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_./: ", r) }) {
		longest = max(longest, len(part))
	}
	return longest
}

// isSequence reports what people type for an example: most characters repeat the one before or count on from it.
func isSequence(value string) bool {
	steps := 0
	for i := 1; i < len(value); i++ {
		if value[i]-value[i-1] <= 1 {
			steps++
		}
	}
	return 2*steps > len(value)
}

func isMixedCase(value string) bool { return count(value, isUpper) > 0 && count(value, isLower) > 0 }
func isHex(value string) bool       { return strings.Trim(value, "0123456789abcdefABCDEF") == "" }

func isUUID(value string) bool {
	return len(value) == 36 && value[8] == '-' && value[23] == '-' && isHex(strings.ReplaceAll(value, "-", ""))
}

// placeholders are the words of values that examples, tests and defaults have in place of a secret.
const placeholders wordSet = `admin bar change changeit changeme default demo dev development dummy example fake
	fallback foo guest here invalid key local masked mock my mypassword mysecret none null pass passwd password pat
	placeholder postgres pwd redacted replace root sample secret string test testing todo token true false unset user
	value wrong xxx your`

// isRealValue reports whether a value in a secret's position is not a variable or a placeholder.
func isRealValue(value string) bool {
	if len(value) < 4 || strings.Contains(value, Masked) || strings.ContainsAny(value[:1], "<{[(") ||
		strings.Contains(value, "${") || strings.Contains(value, "$(") || strings.Contains(value, "{{") {
		return false
	}
	if isGenerated(value) && (value[0] != '$' || isMixedCase(value)) {
		return true
	}
	if value[0] == '%' && !strings.ContainsAny(value[1:], "%({") && isMixedCase(value) && len(value) >= 12 {
		return true // no %NAME% or %(name)s
	}
	if strings.ContainsAny(value[:1], "$%/~.") || strings.Trim(value, "xX*.…") == "" {
		return false
	}
	return isMixedCase(value) && hasDigit(value) || !hasPlaceholder(value)
}

func hasPlaceholder(value string) bool {
	for _, run := range runs(value) {
		if word := strings.ToLower(run); placeholders.has(word) || containsAny(word, "secret", "password") {
			return true
		}
	}
	return false
}

// isPasswordLike reports a value that cannot be a word of prose or code: it has a digit or a symbol among
// its letters.
func isPasswordLike(value string) bool {
	return len(value) >= 6 && isRealValue(value) && !strings.ContainsAny(value, " \t") && count(value, isLetter) > 0 &&
		(isGenerated(value) || strings.ContainsAny(value, "0123456789!@#%^*") && !isName(value) && !isCode(value))
}
