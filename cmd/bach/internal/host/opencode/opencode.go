// Package opencode translates the plugin events and stored sessions of OpenCode, and of its fork Kilo, into
// calls of a [host.Feed]. It reads their database only through sqlite3 or their own CLI.
package opencode

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

func (v variant) host() *host.Host {
	return &host.Host{
		Name: v.name, Title: v.title,
		Folder: v.folder, Launch: launch, Reopen: "-s", WakesUp: true,
		Setup: host.Setup{
			File: v.projectDir + "/plugins/bach.js", GlobalFile: "plugins/bach.js", WholeFile: v.plugin,
			Approval: v.title + " loads the plugin at its next start, unless it is run with --pure.",
		},
		// The plugin, not this list, says which of them are passed on.
		Hooks: []host.Hook{
			{Event: "start", Kind: session.Start},
			{Event: "session.created", Kind: session.Start},
			{Event: "chat.message", Kind: session.Prompt},
			{Event: "tool.execute.before", Kind: session.Shell},
			{Event: "tool.execute.before", Kind: session.Editing, Matcher: "write|edit|multiedit|patch|apply_patch"},
			{Event: "tool.execute.after", Kind: session.Tool},
			{Event: "message.part.updated", Kind: session.Tool},
			{Event: "message.removed", Kind: session.Tool},
			{Event: "session.status", Kind: session.Halt},
			{Event: "retry", Kind: session.Wake},
			{Event: "session.error", Kind: session.Halt},
			{Event: "session.idle", Kind: session.Reply},
			{Event: "session.compacted", Kind: session.Compact},
			{Event: "dispose", Kind: session.End},
		},
		Parse: v.parse, Hear: hear, Tool: tool,
		Transcripts: v.transcripts, Export: v.export,
		Owns:      v.owns,
		NewReader: func() host.Reader { return new(reader) },
	}
}

func launch(prompt string, args []string) []string {
	return append(slices.Clip(args), "--prompt", prompt)
}

//go:embed plugin.js
var source string

func (v variant) plugin(c host.Calling) []byte {
	command := []string{c.Program, "hook", v.name}
	if c.Global {
		command = append(command, "--global")
	}
	list, _ := json.Marshal(command, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return []byte(strings.NewReplacer(
		`["bach", "hook", "opencode"]`, string(list),
		"install opencode", "install "+v.name,
		"OpenCode", v.title,
	).Replace(source))
}
