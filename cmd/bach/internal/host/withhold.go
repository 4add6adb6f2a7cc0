package host

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// Masking knows a secret by its shape, and a password or a setting may have none. So the output of a step that may
// print credentials is neither kept nor shown.

// whyWithheld returns why a step's output may not be shown, or "".
func (d Detail) whyWithheld() string {
	polled := d
	polled.entry.Kind, polled.entry.Text = format.CommandEntry, d.polls
	if why := d.whyUnsafe(d.entry.Text); why != "" || d.polls == "" {
		return why
	}
	return polled.whyUnsafe(d.polls)
}

// IsPoll reports whether a step may fetch what an earlier command has printed since.
func IsPoll(e format.Entry) bool {
	return e.Kind == format.CallEntry && pollsJob().MatchString(e.About)
}

// mayKeep reports whether the trail may keep a few lines of a step's output. A check that only takes its settings from
// a file of credentials does not print them.
func (d Detail) mayKeep() bool {
	if trail.Check(d.entry) == "" {
		return d.whyWithheld() == ""
	}
	return d.whyUnsafe(loadsSettings().ReplaceAllString(d.entry.Text, "${1}true")) == ""
}

var (
	loadsSettings = phrase.Pattern(`(^|[;&(\n] *)(?:source|\.) +\S+|--env-file[= ]\S+`)
	// namedFile matches where the output of grep or diff, or of head with several files, names a file that it quotes.
	namedFile = phrase.Pattern(`(?m)^(?:\+\+\+ b/|--- a/|==> |File: )([^\s:]+)|^([^\s:]+?)(?::|-\d+-|\n\d+[:-])`)
	// printsSecrets matches the commands whose job it is to print credentials, or a process's environment.
	printsSecrets = phrase.Pattern(`(?m)(^|[;&|(] *)(export|declare|typeset)( +-[pxr]+( +\w+)*)? *($|[;&|>)])|\bps +\w*e\w*w|` +
		`\b(docker|podman)[\w -]* (inspect|config)\b|\bkubectl .*\b(secrets?|config view)\b|\bheroku config|\bgit credential|` +
		`\baws .*(configure (get|export)|get-secret|get-parameter|get-login|sts (get-session|assume))|\bauth (token|print-)|` +
		`\b(vault (read|kv get)|op (read|item get)|pass show|security find-|sops (-d|decrypt)|doppler secrets|bach key show)`)
	// pollsJob matches the tools that fetch what a background job has printed.
	pollsJob = phrase.Pattern(`(?i)output|stdin|wait|shell|bash|terminal|command|^exec$`)
	// settingLine matches a line of an environment, or of a file that sets one, also after a line number or a diff's sign.
	settingLine = phrase.Pattern(`(?m)^(?:<\w+>)?[\s\d→|:+>"'-]*(?:export |declare -x )?([A-Z][A-Z0-9_]{2,})=\S`)
)

func (d Detail) whyUnsafe(command string) string {
	const credentials, environment = "it may have read a file of credentials", "it may have printed the environment"
	e := d.entry
	named := []string{e.Path, command, e.Dir}
	if e.Kind == format.CommandEntry && plainName().MatchString(command) {
		named[1] = withoutPlainNames(command)
	}
	if e.Kind != format.EditEntry && e.Kind != format.CommandEntry {
		d.input.ForEach(func(key, value gjson.Result) bool {
			name := strings.ToLower(key.Str)
			if isEditsText := strings.Contains(name, "string") || name == "content"; !isEditsText {
				named = append(named, value.String())
			}
			return true
		})
	}
	switch {
	case runsRedact(e.Text):
		return "it ran bach redact"
	case e.Kind == format.CommandEntry && shell.Parse(command).PrintsEnvironment(),
		strings.Contains(command+e.Path, "/environ"):
		return environment
	case e.Kind == format.CommandEntry && printsSecrets().MatchString(command):
		return "it may have printed credentials"
	case namesCredentials(strings.Join(named, " ")):
		return credentials
	}
	for _, quoted := range namedFile().FindAllStringSubmatch(d.output, -1) {
		if name := quoted[1] + quoted[2]; strings.ContainsAny(name, "./") && secret.InName(name) {
			return credentials
		}
	}
	// Whatever has printed them, as a script or a loop over files may have.
	settings := len(settingLine().FindAllStringIndex(d.output, 3))
	isOfUnknownCommand := IsPoll(e) || strings.HasSuffix(e.Path+e.Text, ".output")
	if e.Kind == format.CommandEntry && settings == 3 || isOfUnknownCommand && settings > 0 {
		return environment
	}
	return ""
}

var (
	plainName    = phrase.Pattern(`(?i)\b(secrets?|credentials)\b`)
	packageNamed = phrase.Pattern(`^(\./)?([\w-]+/)*(secrets?|credentials)(/|/\.\.\.)?$`)
)

// withoutPlainNames takes a word such as "secret" out of a line where it is a package that is checked, or a commit's
// prose.
func withoutPlainNames(command string) string {
	for _, c := range shell.Parse(command) {
		alone, plain := shell.CommandLine{c}, c.Text
		for i, word := range c.Words[1:] {
			before := c.Words[i]
			isMessage := alone.Runs("git", " commit ") && strings.HasPrefix(before, "-") && strings.HasSuffix(before, "m") &&
				!strings.ContainsAny(strings.TrimPrefix(word, "$(cat <<"), "$`")
			isPackage := packageNamed().MatchString(word) && alone.Check() != "" && !strings.HasPrefix(before, "--")
			if isMessage || isPackage {
				plain = strings.Replace(plain, word, plainName().ReplaceAllString(word, ""), 1)
			}
		}
		command = strings.Replace(command, c.Text, plain, 1)
	}
	return command
}

var withoutWildcards = strings.NewReplacer("*", "", "?", "")

// namesCredentials reports whether a text names a file of credentials, or has a pattern that may.
func namesCredentials(text string) bool {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=<>|;&(){}[],:", r) }
	return slices.ContainsFunc(strings.FieldsFunc(strings.ReplaceAll(text, `\`, "/"), separates), func(word string) bool {
		if word == "process.env" || word == "import.meta.env" { // code, as in a search for it
			return false
		}
		if folder := strings.TrimSuffix(word, "/"); secret.InName(folder+"/config") ||
			secret.InName(folder+"/config.json") {
			return true
		}
		hidesEnv, _ := path.Match(path.Base(word), ".env") // a bad pattern matches nothing
		return secret.InName(withoutWildcards.Replace(word)) || secret.InName(word) ||
			hidesEnv && strings.HasPrefix(path.Base(word), ".")
	})
}

// withoutCredentials returns a command or, if it may write its own text into a file of credentials, only that file and
// its checks, calls of git and outward acts.
func withoutCredentials(command string) string {
	if !strings.Contains(command, ">") && !strings.Contains(command, "tee ") && !strings.Contains(command, " -i") {
		return command
	}
	line := shell.Parse(command)
	private := slices.DeleteFunc(line.Filled(), func(file string) bool { return !secret.InName(file) })
	if len(private) == 0 {
		return command
	}
	operator := " >>"
	if slices.ContainsFunc(line, func(c shell.Command) bool { return slices.ContainsFunc(c.Emptied, secret.InName) }) {
		operator = " >"
	}
	kept := secret.Masked + operator + phrase.Quoted(private[0])
	for _, c := range line {
		if alone := (shell.CommandLine{c}); alone.Check() != "" || alone.RunsGit() || len(alone.Outward()) > 0 {
			kept += "; " + c.Text
		}
	}
	return kept
}
