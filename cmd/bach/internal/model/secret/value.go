package secret

import (
	"path"
	"strings"
)

// isHarmless reports a value that is a placeholder for a secret, or a word of code or prose.
func (a assignment) isHarmless(value string) bool {
	const words wordSet = `true false null nil none undefined string required password pwd flag option argument
		parameter instead and the for from is to or with`
	if len(value) < 3 || strings.HasPrefix(value, Masked) || strings.Trim(value, "x.…*") == "" ||
		words.has(strings.ToLower(strings.TrimRight(value, "!?"))) {
		return true
	}
	switch value[0] {
	case '$':
		return !a.literal || value == strings.ToUpper(value) || strings.ContainsAny(value, "{(")
	case '%', '-':
		return value[len(value)-1] == '%' || !looksRandom(value)
	case '/':
		return len(value) < 32 || strings.ContainsAny(value, "._-") || !looksRandom(value)
	case '<', '{', '[', '(', '~', '&', '.':
		return true
	}
	const keyFiles wordSet = ".json .pem .key .p12 .txt"
	return a.strength != password && (keyFiles.has(path.Ext(value)) || a.option && strings.Contains(value, ",src="))
}

func (a assignment) isSecret(value string) bool {
	if a.isHarmless(value) || !a.quoted && isCode(value) && !(a.bare && a.envStyle && a.strength == password) {
		return false
	}
	made := looksRandom(value) && !isName(value)
	switch {
	case a.loose && a.strength == password && isPasswordLike(value) && isMixedCase(value) &&
		strings.ContainsAny(strings.TrimRight(value, "!"), "!@#%^*") && !strings.ContainsAny(value, "(<[/"):
		return true
	case a.loose, a.strength == doubtful:
		return made && !strings.ContainsAny(value, " (<") && !strings.HasPrefix(value, "Test") &&
			(a.strength == doubtful || !isHash(value))
	case a.strength != password && a.bare && a.envStyle:
		return len(value) >= 6 && (!a.option || !isName(value) || len(value) >= 16)
	case a.strength != password:
		return len(value) >= 8 && hasDigit(value) && (a.quoted || a.bare || !isName(value)) || made
	case a.bare && a.envStyle, a.quoted && (a.envStyle || !strings.Contains(value, " ")),
		a.bare && !strings.Contains(strings.ToLower(value), "pass"):
		return true
	}
	return len(value) >= 6 && strings.ContainsAny(value, "0123456789!@#%^&+") && !strings.Contains(value, " ") ||
		looksRandom(value)
}

// isHash reports what may be a commit, or a name with a version or a path in it.
func isHash(value string) bool {
	return len(value) <= 12 && strings.Trim(value, "0123456789abcdef") == "" ||
		len(value) < 32 && strings.ContainsAny(value, "/._-:")
}

// isCode reports a call, an index or a field: decode(raw), env["X"], cfg.Token.
func isCode(value string) bool {
	end := 0
	for end < len(value) && isWord(value[end]) {
		end++
	}
	if end > 0 && end < len(value) && value[end] == '(' && !isDigit(value[0]) && isCall(value[end:]) {
		return true
	}
	if end == 0 || end == len(value) || looksRandom(value[:end]) && !isName(value[:end]) {
		return false
	}
	return strings.IndexByte("([<", value[end]) >= 0 ||
		value[end] == '.' && end+1 < len(value) && !isDigit(value[end+1]) && !hasDigit(value[:end]) &&
			isName(strings.ReplaceAll(value, ".", "_")) ||
		value[end] == '.' && strings.ContainsAny(value, "([")
}

// isCall reports whether what follows a name is arguments, perhaps cut at a quote or a comma.
func isCall(rest string) bool { return !looksRandom(rest) && !strings.ContainsAny(rest, "!@#%^") }

// isName reports an identifier made of words, such as base64Token or next_v2.
func isName(value string) bool {
	if len(value) >= 8 && isDigit(value[0]) {
		return false
	}
	for _, known := range [...]string{
		"64", "256", "32", "utf8", "int8", "int16", "v1", "v2", "V1", "V2", "uth2", "C20", "C721",
	} {
		value = strings.Replace(value, known, "", 1)
	}
	capitals := 0
	for i := range len(value) {
		if !isWord(value[i]) || isDigit(value[i]) {
			return false
		}
		if i > 0 && isUpper(value[i]) && isLower(value[i-1]) {
			capitals++
		}
	}
	return capitals <= len(value)/5
}
