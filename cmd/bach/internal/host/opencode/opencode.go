// Package opencode speaks to OpenCode.
package opencode

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/session"
)

const name = "opencode"

// Host describes OpenCode.
func Host() *host.Host {
	return &host.Host{
		Name: name, Title: "OpenCode",
		Folder: folder, Launch: launch,
		Setup: host.Setup{
			File: ".opencode/plugins/bach.js", GlobalFile: "plugins/bach.js", WholeFile: plugin,
			Approval: "OpenCode loads the plugin at its next start, unless it is run with --pure.",
		},
		// The plugin, not this list, says which of them are passed on.
		Hooks: []host.Hook{
			{Event: "start", Kind: session.Start},
			{Event: "session.created", Kind: session.Start},
			{Event: "chat.message", Kind: session.Prompt},
			{Event: "tool.execute.before", Kind: session.Shell},
			{Event: "tool.execute.after", Kind: session.Tool},
			{Event: "message.part.updated", Kind: session.Tool},
			{Event: "message.removed", Kind: session.Tool},
			{Event: "session.status", Kind: session.Halt},
			{Event: "session.error", Kind: session.Halt},
			{Event: "session.idle", Kind: session.Reply},
			{Event: "session.compacted", Kind: session.Compact},
			{Event: "dispose", Kind: session.End},
		},
		Parse: parse, Hear: hear, Tool: tool,
		Transcripts: transcripts, Export: export,
		Owns: func(row gjson.Result) bool {
			return strings.HasPrefix(row.Get("info.id").Str, "ses_") && row.Get("messages").IsArray()
		},
		NewReader: func() host.Reader { return new(reader) },
	}
}

func folder() string {
	if dir := os.Getenv("OPENCODE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return filepath.Join(host.FolderOf("XDG_CONFIG_HOME", ".config"), name)
}

func launch(prompt string, args []string) []string {
	return append(slices.Clip(args), "--prompt", prompt)
}

//go:embed plugin.js
var source []byte

func plugin(c host.Calling) []byte {
	command := []string{c.Program, "hook", name}
	if c.Global {
		command = append(command, "--global")
	}
	list, _ := json.Marshal(command, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return bytes.Replace(source, []byte(`["bach", "hook", "opencode"]`), list, 1)
}
