package secret

import (
	"slices"
	"strings"
	"unicode"
)

// assignments finds the values that are given to names such as DB_PASS or
// api_key, in prose, Markdown, configuration and command lines. Code uses the
// same names, so a value that could be code stays.
func assignments(text, lower string) (spans []span) {
	for _, hint := range [...]string{"pass", "pwd", "secret", "token", "key", "credential"} {
		for at := 0; ; {
			i := strings.Index(lower[at:], hint)
			if i < 0 {
				break
			}
			from, to := at+i, at+i
			for from > 0 && (isWord(text[from-1]) || text[from-1] == '-') {
				from--
			}
			for to < len(text) && (isWord(text[to]) || text[to] == '-') {
				to++
			}
			if value, ok := assigned(text, span{from, to}); ok {
				spans = append(spans, value)
			}
			at = to
		}
	}
	return spans
}

// An assignment is how a value was given to a name.
type assignment struct {
	password bool // chosen by a person, so it may be any word
	bare     bool // as a shell or a URL has it: NAME=VALUE or --name VALUE
	shouted  bool // the name is a variable of the environment, or an option
	quoted   bool
}

// assigned returns the secret that follows the name.
func assigned(text string, name span) (span, bool) {
	word := text[name.from:name.to]
	flag := strings.HasPrefix(word, "--")
	rest := strings.TrimLeft(text[name.to:], "*`\"'\\] \t")
	a := assignment{shouted: flag || word == strings.ToUpper(word)}
	sign := slices.IndexFunc(signs[:], func(sign string) bool { return strings.HasPrefix(rest, sign) })
	switch {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
		return span{}, false
	case sign >= 0:
		a.bare = strings.HasPrefix(text[name.to:], "=") && !strings.HasPrefix(rest, "= ")
		if rest = rest[len(signs[sign]):]; !a.bare {
			rest = strings.TrimLeft(strings.TrimPrefix(rest, "**"), " \t\u3000")
		}
	case flag && strings.HasPrefix(text[name.to:], " "):
		a.bare, rest = true, strings.TrimLeft(text[name.to:], " ")
	default:
		return span{}, false
	}
	var secret bool
	if secret, a.password = secretName(word); !secret {
		return span{}, false
	}
	a.password = a.password && (sign < 0 || signs[sign] != "is ")
	value := strings.TrimLeft(strings.TrimPrefix(rest, `\`), "*`\"'")
	from := len(text) - len(value)
	end := strings.IndexFunc(value, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;，。", r)
	})
	if quote := text[from-1]; quote == '"' || quote == '\'' || quote == '`' {
		line, _, _ := strings.Cut(value[:min(len(value), 4096)], "\n")
		if closing := strings.IndexByte(line, quote); closing >= 0 && (a.password || closing == end) {
			a.quoted, end = true, closing
		}
	}
	if end >= 0 {
		value = value[:end]
	}
	if value = strings.TrimSuffix(value, `\`); !a.quoted {
		value = strings.TrimRight(value, ".*)}")
	}
	return span{from, from + len(value)}, a.isSecret(value)
}

var signs = [...]string{":=", "=>", "=", ":", "：", "＝", "is "}

// secretName reports whether a name is one for a secret, and for a password.
func secretName(name string) (secret, password bool) {
	var words []string
	for from, i := 0, 1; i <= len(name); i++ {
		if i == len(name) || name[i] == '_' || name[i] == '-' || isUpper(name[i]) && isLower(name[i-1]) {
			if word := strings.ToLower(strings.Trim(name[from:i], "_-0123456789")); word != "" {
				words = append(words, word)
			}
			from = i
		}
	}
	for len(words) > 1 && slices.Contains([]string{"base", "prod", "dev", "test", "value", "old", "new"}, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	all := strings.Join(words, "")
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(all, suffix) })
	}
	// "PASS: TestAdd" and PWD=/home are no passwords, and "pass: hunter22x" may be.
	password = ends("password", "passwd", "passphrase", "passwort", "sshpass", "pgpass") ||
		len(words) > 1 && (words[len(words)-1] == "pass" && words[0] != "should" || words[len(words)-1] == "pwd")
	return password || name == "pwd" || ends("secret", "token", "credential", "credentials",
		"apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey", "authkey", "appkey", "licensekey", "accountkey"), password
}

func (a assignment) isSecret(value string) bool {
	switch {
	case len(value) < 3, strings.HasPrefix(value, Masked), strings.ContainsAny(value[:1], "$<{%[(-/~"),
		slices.Contains([]string{"true", "false", "null", "nil", "none", "undefined", "string", "required", "password", "flag", "option", "and", "the"}, strings.ToLower(value)),
		strings.Trim(value, "x.…*") == "":
		return false
	case !a.quoted && isCode(value):
		return false
	case a.password && (a.bare && a.shouted || a.quoted && !strings.Contains(value, " ")):
		return true
	case a.password && a.bare && !strings.Contains(strings.ToLower(value), "pass"), a.password && a.quoted && a.shouted:
		return true
	case a.password:
		return len(value) >= 6 && strings.ContainsAny(value, "0123456789!@#%^&+") && !strings.Contains(value, " ") || random(value)
	case a.bare && a.shouted:
		return len(value) >= 6
	}
	return len(value) >= 8 && hasDigit(value) && (a.quoted || a.bare || !isName(value)) || random(value) && !isName(value)
}

// isCode reports a call, an index or a field: decode(raw), env["X"], cfg.Token.
func isCode(value string) bool {
	end := 0
	for end < len(value) && isWord(value[end]) {
		end++
	}
	if end == 0 || end == len(value) || random(value[:end]) && !isName(value[:end]) {
		return false
	}
	return strings.IndexByte("([<", value[end]) >= 0 || value[end] == '.' && end+1 < len(value) && !isDigit(value[end+1]) && !hasDigit(value[:end]) && isName(strings.ReplaceAll(value, ".", "_")) ||
		value[end] == '.' && strings.ContainsAny(value, "([")
}

// isName reports an identifier made of words, such as base64Token or next_v2.
func isName(value string) bool {
	for _, known := range [...]string{"64", "256", "32", "utf8", "int8", "int16", "v1", "v2", "V1", "V2", "uth2"} {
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
