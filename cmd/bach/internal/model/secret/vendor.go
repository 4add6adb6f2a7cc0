package secret

import "sync"

const (
	pemLabel = `[A-Z ]*PRIVATE KEY[A-Z ]*-----`
	// keyLines are those of a private key whose end is cut off.
	keyLines = `(?:(?:\s|\\[rn])+(?:[\w+/=]{16,}|[A-Za-z-]+: [\w,-]+))+(?:(?:\r?\n|\\n)[\w+/=]+\z)?`
)

// keys are the shapes that nothing else has. None matches bare hexadecimal digits, so commit
// hashes and UUIDs stay. A vendor is listed only if hasKeyPrefix would miss some of its keys,
// or they are common enough to be masked in tasks and notes too.
var keys = sync.OnceValue(func() []shape {
	return []shape{
		newShape(`(?s)(-----BEGIN `+pemLabel+`(?:.*?-----END `+pemLabel+`|`+keyLines+`))`, looksRandom, "-----begin "),
		newShape(`((?:sk|glpat|pypi|xai)-[\w-]{20,})`, looksRandom, "sk-", "glpat-", "pypi-", "xai-"),
		newShape(`((?:[sr]k_(?:live|test)_|whsec_)\w{16,})`, nil, "sk_", "rk_", "whsec_"),
		newShape(`((?:gh[pousr]_|github_pat_)\w{20,})`, nil, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		newShape(`((?:xox[a-z]|xapp)-[\w-]{10,})`, hasDigit, "xox", "xapp-"),
		newShape(`hooks\.slack\.com/services/([\w/]+)`, nil, "hooks.slack.com"),
		newShape(`((?:AKIA|ASIA)[A-Z0-9]{16})\b`, nil, "akia", "asia"),
		newShape(`((?:AIza|ya29\.|GOCSPX-)[\w-]{20,})`, nil, "aiza", "ya29.", "gocspx-"),
		newShape(`((?:npm_|hf_|gsk_|dop_v1_)[A-Za-z0-9]{30,})`, nil, "npm_", "hf_", "gsk_", "dop_v1_"),
		newShape(`(sb_secret_[\w-]{20,})`, looksRandom, "sb_secret_"),
		newShape(`discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]{20,})`, nil, "discord"),
		newShape(`(?:webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/([\w@/-]{12,})`, nil,
			"webhook.office.com", "hooks.zapier.com"),
		newShape(`:(AA[\w-]{30,})`, looksRandom, ":aa"), // a Telegram bot's
		newShape(`(AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]{50,}|age1[0-9a-z]{58,})`, nil, "age-secret-key-", "age1"),
		newShape(`(SG\.[\w-]{16,}\.[\w-]{16,})|SG\.[\w-]*`, nil, "sg."),
		newShape(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})|eyJ[\w-]*`, nil, "eyj"),
	}
})
