package secret

import (
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/phrase"
)

const (
	// argument is a word of the shell, quoted or not, but not a variable or an option.
	argument = `(?:"([^"$\n][^"\n]*)"|'([^'\n]+)'|([^\s"'$<` + "`" + `-][^\s"'` + "`" + `]*))`
	// inCommand is a character before the end of a command, which may have continued lines.
	inCommand = `(?:\\\n|[^\n|;&])`
)

// option is the pattern for the value of a program's option. It also matches a command
// that lacks the option, so that a line which names the program often is read once.
func option(program, flag string) string {
	return `(?:` + program + `)(?:(?: ` + inCommand + `*?)? ` + flag + argument + `| ` + inCommand + `*)`
}

// commands are the secrets that programs and SQL take under a name that says nothing.
var commands = sync.OnceValue(func() []shape {
	const (
		inCurl = `(?:\\\n|[^\n|;])` // a URL may have &
		login  = `(?:"[^":\n]*:([^"$\n][^"\n]*)"|'[^':\n]*:([^'\n]+)'|[^\s:"']*:` + argument + `)`
		user   = `(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])`
	)
	return []shape{
		newShape(`(?i)identified (?:with \w+ )?by '([^'\n]+)'`, nil, "identified "),
		newShape(option(`(?:mysql|mariadb)[a-z-]*(?:\.exe)?`, `-p`), notPort, "mysql", "mariadb"),
		newShape(`sshpass -p ?`+argument, notPort, "sshpass "),
		newShape(option(`(?:docker|podman) login|mongo(?:sh|dump|restore|import|export)?`, `-p ?`), notPort,
			"docker login ", "podman login ", "mongo"),
		newShape(option(`(?:az|oc|cf|registry) login`, `-p `), isRealValue,
			"az login ", "oc login ", "cf login ", "registry login "),
		newShape(option(`redis-cli`, `-a `), nil, "redis-cli "),
		newShape(option(`sqlcmd`, `-P ?`), nil, "sqlcmd "),
		newShape(option(`ldap(?:search|add|modify|delete|whoami)`, `-w `), isRealValue, "ldap"),
		newShape(`curl(?:\.exe)?(?:(?: `+inCurl+`*?)? `+user+login+`| `+inCurl+`*)`, nil, "curl"),
		newShape(`-pass(?:in|out)? pass:`+argument, isRealValue, "-pass ", "-passin ", "-passout "), // openssl's
		newShape(`-(?:store|key)pass `+argument, isRealValue, "-storepass ", "-keypass "),           // keytool's
		newShape(`htpasswd (?:-\w*n\w*b\w*|-\w*b\w*n\w*|-\w*b\w* \S+) \S+ `+argument, isRealValue, "htpasswd -"),
		newShape(`(?:requirepass|masterauth) `+argument, isPasswordLike, "requirepass ", "masterauth "),
		newShape(`(?i)(?:\.login|getconnection)\((?:[^(),\n]{1,200}, ?){1,2}`+quotedValue+`\)`, isLogin,
			".login(", "getconnection("),
		newShape(`jwt\.(?:sign|verify|encode|decode)\((?:\{[^{}]{0,200}\}|[\w.]+),\s*`+quotedValue,
			isGenerated, "jwt."),
		// A script types into the password field of a page.
		newShape(`(?i)password["'\]]{1,3}\)\.(?:fill|type|send_?keys)\(`+quotedValue+`\)`, isLogin,
			`password"`, "password'", "password]"),
		newShape(`(?i)\.fill\([^,()\n]{0,60}password["'\]]{1,3}, ?`+quotedValue+`\)`, isLogin, ".fill("),
		newShape(`(?i)(?:auth ?= ?|(?:http)?basicauth|networkcredential)\(["'][^"'\n]*["'], ?["']([^"'\n]+)["']\)`,
			isRealValue, "auth=(", "auth = (", "basicauth(", "httpbasicauth(", "networkcredential("),
	}
})

// isLogin tells a password that code logs in with from a test's, which is made of words: Password123!, wrong-pw1.
func isLogin(value string) bool {
	return isRealValue(value) && !strings.ContainsAny(value, " :") &&
		(isGenerated(value) || longestPart(value) >= 12 && !hasPlaceholder(value))
}

// notPort tells a password from what else follows -p or a colon: ports, and other options.
func notPort(value string) bool {
	const findOptions wordSet = "rint rune erm ath arallel"
	port := strings.Trim(value, "0123456789:") == "" && (len(value) < 6 || strings.Contains(value, ":"))
	return !port && !strings.HasPrefix(strings.TrimLeft(value, "0123456789"), "?") && !findOptions.has(value)
}

// secretReaders mark a command that reads a secret from its standard input.
var secretReaders = [...]string{
	"-password-stdin", "--with-token", "--with-api-key", "--token-stdin", "--passphrase-fd", "sudo -S", "chpasswd",
	"passwd --stdin", " secret put ", " secret set ", " secret create ", " secrets create ", " secrets versions add ",
	envReader,
}

// envReader marks a command that reads any setting, so only a random value is taken for a secret.
const envReader = " env add "

var (
	echoed = phrase.Pattern(`\b(?:echo(?: -[ne]+)?|printf(?: ["']?%s(?:\\n)?["']?)?) +` + argument +
		`(?:\s|\\\n)*\|\s*` + inCommand + `*$`)
	hereString = phrase.Pattern(`^` + inCommand + `*?<<(?:< *` + argument + `|-? ?["']?\w+["']?\n(\S+)\n)`)
)

// pipedSecrets finds the text that such a command is given by echo, printf, a here-string or a here-document.
func pipedSecrets(text string) (spans []span) {
	const reach = 1024
	for _, reader := range secretReaders {
		done := 0
		for at := range occurrences(text, reader) {
			before, after := span{max(done, at-reach), at}, span{at, min(len(text), at+reach)}
			done = at + len(reader)
			if next := strings.Index(text[done:max(done, after.to)], reader); next >= 0 {
				after.to = done + next
			}
			value, _ := capture(echoed(), text, before)
			if value == (span{}) {
				value, _ = capture(hereString(), text, after)
			}
			if reader == "chpasswd" { // it reads user:password
				value.from += strings.IndexByte(value.in(text), ':') + 1
			}
			if v := value.in(text); isRealValue(v) && (reader != envReader || isGenerated(v) && !isPublicID(v)) {
				spans = append(spans, value)
			}
		}
	}
	return spans
}
