package secret

import (
	"iter"
	"slices"
	"strings"
)

// namedValues finds the values that are given to names such as DB_PASS or
// api_key, in prose, Markdown, configuration and command lines. Code uses the
// same names, so a value that could be code stays.
func namedValues(text, lower string) (spans []span) {
	// A name deep inside a secret is not read again. One near its end may have a value beyond it.
	const margin = 64
	for _, hint := range [...]string{"pass", "pw", "secret", "token", "key", "credential", "_auth", "_salt"} {
		done := 0
		for at := range occurrences(lower, hint) {
			if at < done-margin {
				continue
			}
			name := nameAround(text, at)
			if value, ok := assigned(text, fullName(text, lower, name), name.to); ok {
				spans, done = append(spans, value), value.to
			}
			if value, ok := paired(text, lower, name); ok {
				spans = append(spans, value)
			}
		}
	}
	if !isASCII(text) {
		for _, name := range [...]string{
			"密码", "密碼", "パスワード", "비밀번호", "пароль", "Пароль", "ontraseña",
		} {
			for at := range occurrences(text, name) {
				if value, ok := assigned(text, "password", at+len(name)); ok {
					spans = append(spans, value)
				}
			}
		}
	}
	return spans
}

func inName(c byte) bool { return isWord(c) || c == '-' }

func nameAround(text string, at int) span {
	name := span{at, at}
	for name.from > 0 && inName(text[name.from-1]) {
		name.from--
	}
	for name.to < len(text) && inName(text[name.to]) {
		name.to++
	}
	return name
}

// fullName joins "key" with the word before it, as in "API key".
func fullName(text, lower string, name span) string {
	before, spaced := strings.CutSuffix(lower[:name.from], " ")
	if !spaced || name.in(lower) != "key" {
		return name.in(text)
	}
	return before[strings.LastIndexFunc(before, func(r rune) bool { return r < 'a' || r > 'z' })+1:] + "_key"
}

// occurrences yields the offsets of part in text, at most once in a word.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], part)
			if i < 0 || !yield(at+i) {
				return
			}
			for at += i + len(part); at < len(text) && inName(text[at]); {
				at++
			}
		}
	}
}

// A strength is how surely a name is one for a secret.
type strength int

const (
	ordinary  strength = iota
	doubtful           // STRIPE_KEY, pass: a secret only if the value looks generated
	generated          // a token or key
	password           // chosen by a person, so it may be any word
)

func strengthOf(name string) strength {
	words := nameWords(name)
	if len(words) == 0 {
		return ordinary
	}
	all, last := strings.Join(words, ""), words[len(words)-1]
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(all, suffix) })
	}
	short := last == "pass" || last == "pwd" || last == "pw"
	switch {
	case ends("shouldpass", "firstpass", "secondpass", "renderpass", "maxtoken", "showpassword", "forgotpassword",
		"publickey", "cachekey"):
	case ends("password", "passwd", "passphrase", "passwort", "sshpass", "pgpass", "storepass"),
		short && (len(words) > 1 || name == "--pass"):
		return password
	case name == "pwd", ends("secret", "token", "credential", "credentials", "apikey", "accesskey", "secretkey",
		"privatekey", "signingkey", "encryptionkey", "masterkey", "authkey", "appkey", "licensekey", "accountkey",
		"keydata"):
		return generated
	case short && name != "PWD",
		(last == "key" || last == "auth" || last == "salt") && len(words) > 1 && name == strings.ToUpper(name):
		return doubtful
	}
	return ordinary
}

// nameWords splits a name into words in lower case, without the last ones that only say which of several it is.
func nameWords(name string) (words []string) {
	const variants wordSet = "base prod production staging dev local live test value old new"
	for from, i := 0, 1; i <= len(name); i++ {
		if i == len(name) || name[i] == '_' || name[i] == '-' || isUpper(name[i]) && isLower(name[i-1]) {
			if word := strings.ToLower(strings.Trim(name[from:i], "_-0123456789")); word != "" {
				words = append(words, word)
			}
			from = i
		}
	}
	for len(words) > 1 && variants.has(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}
