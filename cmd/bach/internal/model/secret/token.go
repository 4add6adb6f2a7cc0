package secret

import "strings"

// inToken marks the bytes of base64, in both its alphabets, and those that vendors join parts with.
var inToken = func() (table [256]bool) {
	for c := range table {
		table[c] = isWord(byte(c)) || strings.IndexByte("+/-.~", byte(c)) >= 0
	}
	return table
}()

// randomTokens finds the long random strings that a prefix, or the words before them, show to be secret.
func randomTokens(text string) (spans []span) {
	const shortest = 16
	for at := 0; at < len(text); at++ {
		token := span{at, at}
		for at < len(text) && inToken[text[at]] {
			at++
		}
		if token.to = at; token.to-token.from < shortest {
			continue
		}
		token = trimToken(text, token)
		value := token.in(text)
		if len(value) < shortest || !hasDigit(value) && !isMixedCase(value) || isPublicID(value) {
			continue
		}
		called := strings.HasPrefix(text[token.to:], "(")
		if hasKeyPrefix(value) || !called && isGenerated(value) && isAnnounced(text, token) {
			spans = append(spans, token)
		}
	}
	return spans
}

// trimToken drops the letter of an escaped line end and the stop of a sentence, and takes in base64's padding.
func trimToken(text string, token span) span {
	if token.from > 0 && text[token.from-1] == '\\' && strings.IndexByte("nrt", text[token.from]) >= 0 {
		token.from++
	}
	token.to = token.from + len(strings.TrimRight(token.in(text), "."))
	end := token.to
	for end < len(text) && text[end] == '=' {
		end++
	}
	if end-token.to <= 2 && (end == len(text) || !inToken[text[end]]) {
		token.to = end
	}
	return token
}

const (
	// publicPrefixes start IDs, checksums and keys that are meant to be published.
	publicPrefixes wordSet = `acct cache call ch chatcmpl cs cus dpl evt fc md5 msg org phc pi pk price prj prod pub
		public publishable req resp rs ses sha1 sha256 sha384 sha512 srvtoolu sub team tool toolu tooluse user`
	// keyPrefixes say that a key follows, even a short or a hexadecimal one.
	keyPrefixes wordSet = `api apikey key live pat secret sk token
		doo dor gldt glptt glrt glsa hvb hvs nfp pul rubygems sbp sgp shpat shpca shppa shpss sntryu xkeysib`
)

// isPublicID reports an ID such as toolu_…, price_… or job_UUID, or a checksum such as sha256-….
func isPublicID(token string) bool {
	if kind, id, _ := strings.Cut(token, "_"); isUUID(id) && !keyPrefixes.has(kind) && !secretWords.has(kind) {
		return true
	}
	prefix, _ := cutPrefix(token)
	for word := range strings.FieldsFuncSeq(prefix, isSeparator) {
		if publicPrefixes.has(word) {
			return !strings.Contains(prefix, "secret") && !strings.Contains(token, "_secret_")
		}
	}
	return false
}

// hasKeyPrefix reports a vendor's prefix before a long random string. IDs have prefixes too,
// but need only be unique, so they are hexadecimal or shorter than the 32 characters of a key.
func hasKeyPrefix(token string) bool {
	prefix, body := cutPrefix(token)
	if prefix == "" || len(body) < 20 || strings.ContainsAny(body, "/+.") || !isGenerated(body) {
		return false
	}
	for word := range strings.FieldsFuncSeq(prefix, isSeparator) {
		// With a hash, only a prefix of one word is a vendor's: api-cache-HASH and cache-key-HASH are names.
		if keyPrefixes.has(word) && (isMixedCase(body) || len(word)+1 == len(prefix) && len(body) >= 32) {
			return true
		}
	}
	return len(body) >= 32 && isMixedCase(body) && longestPart(body) >= 24
}

// cutPrefix splits a token after up to three short lower-case words, each with its separator: tvly-dev-, dp.st.
func cutPrefix(token string) (prefix, body string) {
	const longestWord = 11
	body = token
	for range 3 {
		end := strings.IndexFunc(body, isSeparator)
		if end < 2 || end > longestWord || !isLower(body[0]) ||
			count(body[:end], isLower)+count(body[:end], isDigit) < end {
			break
		}
		body = body[end+1:]
	}
	return token[:len(token)-len(body)], body
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || r == '.' }
