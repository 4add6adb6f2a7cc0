// Package cline translates Cline's transcripts into calls of a [host.Feed]. It installs no hooks: Cline has
// one file for each event, so bach's would displace the user's.
package cline

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
)

// Host describes Cline.
func Host() *host.Host {
	return &host.Host{
		Name: "cline", Title: "Cline",
		Folder: folder, Launch: launch,
		Transcripts: transcripts, Subagents: subagents, Alive: alive,
		Owns: func(row gjson.Result) bool {
			return row.Get("sessionId").Str != "" && row.Get("agent").Str != "" &&
				row.Get("updated_at").Exists() && row.Get("messages").IsArray()
		},
		NewReader: func() host.Reader { return new(reader) },
	}
}

// launch turns off automatic approval of tools, which is Cline's default even with -i. The user's arguments
// come later, so that they can turn it on.
func launch(prompt string, args []string) []string {
	return slices.Concat([]string{"--auto-approve", "false"}, host.Interactive(withoutCommands(prompt), args))
}

// slashWord matches a /name after any white space that JavaScript's \s matches.
var slashWord = phrase.Pattern(`(^|[\s\v\p{Z}\x{FEFF}])/[\w.-]+/?`)

// withoutCommands puts a backslash before each /name. Wherever one stands in a
// prompt, Cline puts the workflow or skill of that name in its place.
func withoutCommands(prompt string) string {
	return slashWord().ReplaceAllStringFunc(prompt, func(word string) string {
		if strings.HasSuffix(word, "/") { // it begins a path
			return word
		}
		return strings.Replace(word, "/", `\/`, 1)
	})
}
