package secret

import (
	"strings"
	"sync"
)

// addresses are the secrets inside URLs and other addresses of servers.
var addresses = sync.OnceValue(func() []shape {
	return []shape{
		newShape(`(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{16,})`, nil,
			"?sig", "&sig", "&x-amz-signature", "&x-goog-signature"),
		newShape(`(?i)[?&](?:key|appid|auth|code)=([\w%+/=.~-]{16,})`, isQueryKey,
			"?key=", "&key=", "?appid=", "&appid=", "?auth=", "&auth=", "?code=", "&code="),
		newShape(`://[^\s:/@]*:([^\s/@$][^\s/]*)@`, notPort, "://"),
		newShape(`://[\w.%+-]*:(`+slashed+`)@[\w\[$]`, isSlashedPassword, "://"),
		newShape(`://([\w-]{20,})(?::|:x-oauth-basic)?@`, isGenerated, "://"), // a token in place of the user
		newShape(`(?:alchemy\.com/v2|infura\.io/(?:ws/)?v3)/([\w-]{20,})`, isGenerated, "alchemy.com/", "infura.io/"),
		newShape(`(?m):5432:[\w*-]+:[\w.*-]+:(\S+)\r?$`, isRealValue, ":5432:"), // a line of .pgpass
	}
})

// slashed is text with a slash, that ends before another URL starts.
const slashed = `(?:[^\s"'` + "`" + `@:]|:[^\s/@])*/(?:[^\s"'` + "`" + `@:]|:[^\s/@])*`

// isQueryKey also takes the one random key in 1,000 that reads like words, because names in a query are shorter.
func isQueryKey(value string) bool {
	long := longestPart(value) >= 32 && isMixedCase(value) && hasDigit(value) && !isName(value) && !isSequence(value)
	return (long || isGenerated(value)) && !isPublicID(value)
}

// isSlashedPassword tells a password from the port and path of host:3000/users/a@example.test.
func isSlashedPassword(value string) bool {
	first, _, _ := strings.Cut(value, "/")
	if strings.ContainsAny(value, "{}<>") || value[0] == '$' || value[0] == '%' && len(first) == 2 {
		return false
	}
	if count(first, isDigit) == len(first) || strings.EqualFold(first, "port") {
		return !strings.ContainsAny(value, "?.") && isMixedCase(value) && isGenerated(value)
	}
	return true
}

// dataSources finds the passwords of MySQL addresses that have no scheme: user:password@tcp(host)/db.
func dataSources(text string) (spans []span) {
	for _, network := range [...]string{"@tcp(", "@unix("} {
		for at := range occurrences(text, network) {
			before := text[max(at-256, 0):at]
			login := before[strings.LastIndexAny(before, " \t\n\"'`")+1:]
			if _, rest, found := strings.Cut(login, "://"); found {
				login = rest
			}
			_, password, _ := strings.Cut(login, ":")
			if password != "" && !strings.ContainsAny(password[:1], "$%{<[") {
				spans = append(spans, span{at - len(password), at})
			}
		}
	}
	return spans
}
