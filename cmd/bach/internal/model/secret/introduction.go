package secret

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

const (
	// secretWords introduce a secret.
	secretWords wordSet = `apikey auth authtoken credential credentials creds key keys pass passphrase passwd password
		pat secret secrets token tokens`
	// publicWords, before such a word or after it, say that what follows is no secret.
	publicWords wordSet = `address anon branch build cache checksum cid commit commits cursor dedupe digest etag file
		fingerprint foreign gpg hash head host id idempotency identifier ids integrity iv md merge next nonce object
		page pagination partition primary pub public publishable ref rev revision rsa run sha signature site
		sort ssh sum thumbprint tx uuid version`
	// linkWords end a phrase that leads up to a value.
	linkWords wordSet = "is to as was be use try with body value"
)

// isAnnounced reports whether the words around a random token call it a secret.
func isAnnounced(text string, token span) bool {
	return isIntroduced(text, token) || isNamedAbove(text, token) || isNamedAfter(text, token)
}

// isNamedAbove reports a token that is pasted on a line of its own, below a sentence that speaks of a secret or
// a command that makes one. A hash is as likely there, so the sentence does not suffice for hexadecimal digits.
func isNamedAbove(text string, token span) bool {
	const reach = 120
	before := text[max(0, token.from-reach):token.from]
	after := strings.TrimLeft(text[token.to:min(len(text), token.to+reach)], " \r")
	if !strings.HasSuffix(before, "\n") || after != "" && after[0] != '\n' {
		return false
	}
	above := strings.TrimSpace(before)
	above = above[strings.LastIndexByte(above, '\n')+1:]
	if strings.Contains(above, "openssl rand ") {
		return true
	}
	words := strings.Fields(strings.ToLower(strings.TrimRight(above, ".!")))
	return isBare(token.in(text)) && !strings.Contains(above, "-----") &&
		slices.ContainsFunc(words, secretWords.has) && !slices.ContainsFunc(words, publicWords.has)
}

// laterName has the words that say what the token before them is: " as the API key".
var laterName = phrase.Pattern("^[\"'`]? (?:as|is|for) (?:the|my|our|your) ((?:[A-Za-z]+ ){0,2}" +
	`(?:key|token|secret|password))(?:[.,!\n]|$| (?:and|for|in|on) )`)

// isNamedAfter reports a token that the rest of its sentence calls a secret.
func isNamedAfter(text string, token span) bool {
	after := span{token.to, min(len(text), token.to+80)}
	if !isBare(token.in(text)) || !hasAnyPrefix(strings.TrimLeft(after.in(text), "\"'`"), " as ", " is ", " for ") {
		return false
	}
	name, _ := capture(laterName(), text, after)
	return name != (span{}) && !slices.ContainsFunc(strings.Fields(strings.ToLower(name.in(text))), publicWords.has)
}

// isBare reports a token that is too long for an ID, and is no hash, path or dotted name.
func isBare(value string) bool {
	return len(value) >= 24 && isMixedCase(value) && longestPart(value) >= 16 && !strings.Contains(value, ".")
}

// isIntroduced reports whether the few words before a random token call it a secret, as in
// "here's the key: ", "set the webhook secret to " and "X-Auth-Key: ".
func isIntroduced(text string, token span) bool {
	const mostBetween = 5 // words, between the secret word and the token
	lead, value := leadOf(text, token.from), token.in(text)
	var words []span
	for at, run := range runs(lead) {
		words = append(words, span{at, at + len(run)})
	}
	word := func(i int) string { return strings.ToLower(words[i].in(lead)) }
	for i := len(words) - 1; i >= max(0, len(words)-1-mostBetween); i-- {
		if publicWords.has(word(i)) {
			return false
		}
		if !secretWords.has(word(i)) {
			continue
		}
		if isPublicKind(lead, words[:i+1]) || nameStartsWith(lead, words[i].from, "TEST_", "MOCK_", "FAKE_") {
			return false
		}
		between := lead[words[i].to:]
		if i == len(words)-1 {
			// A field that is called just "key" is often that of a map, and holds a hash.
			alone := i == 0 || words[i].from-words[i-1].to > 1
			return joins(between) && (isMixedCase(value) || word(i) != "key" || !alone)
		}
		return leadsUp(between, word(len(words)-1)) && (isMixedCase(value) || !looksLikeCommit(value, between))
	}
	return false
}

// isPublicKind reports whether the last of the words is qualified as in "public key" or "next page token".
// Most things that are called a key are no secret, so more of the words before that one count.
func isPublicKind(lead string, words []span) bool {
	last := len(words) - 1
	qualifiers := words[max(0, last-1):last]
	if strings.HasPrefix(strings.ToLower(words[last].in(lead)), "key") {
		qualifiers = words[max(0, last-3):last]
	}
	return slices.ContainsFunc(qualifiers, func(w span) bool { return publicWords.has(strings.ToLower(w.in(lead))) })
}

func nameStartsWith(text string, at int, prefixes ...string) bool {
	return hasAnyPrefix(nameAround(text, at).in(text), prefixes...)
}

// leadOf returns the end of the line before a place. For the start of a line, that is the line above if it
// ends with a colon.
func leadOf(text string, at int) string {
	const reach = 80
	lead := text[max(0, at-reach):at]
	if above := strings.TrimRight(lead, " \t\r\n`"); strings.HasSuffix(above, ":") {
		lead = above
	}
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	if escaped := strings.LastIndex(lead, `\n`); escaped >= 0 {
		lead = lead[escaped+2:]
	}
	return lead
}

// joins reports whether the signs between a word and a token give the one to the other.
func joins(between string) bool {
	return between != "" && strings.Trim(between, " \t:=>\"'`*()[]\\|│-–—→") == ""
}

// leadsUp reports whether the words between stay in one clause, and end as if a value came next.
func leadsUp(between, last string) bool {
	end := strings.TrimRight(between, " \t\"'`*\\")
	if strings.ContainsAny(between, ",;{}<>|&/") || strings.Contains(between, ". ") ||
		strings.Count(end, ":")+strings.Count(end, "=") > 1 {
		return false
	}
	return strings.HasSuffix(end, ":") || strings.HasSuffix(end, "=") || linkWords.has(last) && end != between
}

// looksLikeCommit reports a commit hash after a subject that speaks of keys: "fix token refresh in: HASH".
// The value of a secret word is instead asked for with "for", or follows "is".
func looksLikeCommit(value, between string) bool {
	return len(value) == 40 && isHex(value) && !strings.HasPrefix(between, " for ") &&
		!strings.HasSuffix(between, " is ") && !strings.HasPrefix(between, "_")
}
