package secret

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

const quotedValue = `\\?(?:"([^"\\\n]+)\\?"|'([^'\n]+)')`

var (
	// fallbackValue follows the name in env.NAME || "VALUE" and getenv("NAME") or "VALUE".
	fallbackValue = phrase.Pattern(`^["']?[\])]?\s*(?:\|\||\?\?|\?:|or |\.unwrap_or\(|\{ )\s*` + quotedValue)
	// secondArgument follows it in getenv("NAME", "VALUE").
	secondArgument = phrase.Pattern(`^["'],\s*(?:default(?:Value)?\s*[=:]\s*)?` + quotedValue)
	// valueField follows it in YAML, JSON, XML, HCL or a command that gives the name and the value a field each.
	// The lines may be numbered, as agents read files, or be those of a diff.
	valueField = phrase.Pattern(`(?i)^\\?["']?(?:` +
		`(?:[\s\d,{+→|-]|\\n|type\s*[=:]\s*"?\w+"?)+\\?["']?(?:parameter)?(?:value|default)\\?["']?\s*[:=][ \t]*` +
		`| --(?:value|body|secret-string)[ =]` +
		`)(?:` + quotedValue + `|([^\s"'\\]+))` +
		`|^</(?:key|name)>\s*<(?:string|value)>([^<\n]+)<`)
)

// paired returns the secret that stands apart from its name: as a fallback, an argument or a field of its own.
func paired(text, lower string, name span) (span, bool) {
	const reach = 512
	after := span{name.to, min(len(text), name.to+reach)}
	near := lower[name.to:min(len(text), name.to+96)]
	sign := strings.TrimLeft(near, "\"']) \t\r\n")
	called := strings.HasSuffix(text[:name.from], `("`) || strings.HasSuffix(text[:name.from], `('`) ||
		strings.HasPrefix(name.in(text), "--") // in a list of arguments
	fallback := hasAnyPrefix(sign, "||", "??", "?:", "or ", ".unwrap_or(", `{ "`, "{ '")
	field := containsAny(near, "value", "default", "--body", "--secret-string", "<string>")
	if !fallback && !called && !field {
		return span{}, false
	}
	strength, envStyle := strengthOf(name.in(text)), count(name.in(text), isLower) == 0
	if strength == ordinary {
		return span{}, false
	}
	var value span
	switch {
	case fallback:
		value, _ = capture(fallbackValue(), text, after)
	case called:
		value, _ = capture(secondArgument(), text, after)
	}
	if value == (span{}) && field {
		value, _ = capture(valueField(), text, after)
	}
	switch v := value.in(text); {
	case strength == doubtful, strength == generated && !envStyle:
		return value, (isGenerated(v) || isUUID(v) && strength == generated) && isRealValue(v) && !isPublicID(v)
	case !envStyle, called:
		return value, isPasswordLike(v)
	default:
		return value, isRealValue(v) && (!isCode(v) || isGenerated(v))
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
