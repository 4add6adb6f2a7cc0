package hosts

import (
	"path"
	"slices"
	"strings"
)

// folders are those in a project from which a host takes hooks, plugins, extensions, MCP
// servers or settings. files are those that lie outside them. A host may be started in any folder.
var (
	folders = []string{
		".agent", ".agents", "_agent", "_agents", ".claude", ".claude-plugin", ".cline", ".clinerules/hooks",
		".codex", ".cursor", ".gemini", ".github/copilot", ".github/extensions", ".github/hooks",
		".kilo", ".kilocode", ".opencode", ".pi", ".qwen",
		// These agents reach bach only through bach mcp.
		".amp", ".augment", ".continue", ".devin", ".factory", ".goose", ".junie", ".kiro", ".roo", ".trae",
		".windsurf", ".zed",
	}
	files = []string{
		".mcp.json", ".github/mcp.json", ".github/lsp.json", ".vscode/mcp.json", "kilo.json", "kilo.jsonc",
		"opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc", ".crush.json", "crush.json", ".roomodes",
	}
	// editors are where an editor, and the agent in it, finds more to run.
	editors = []string{".github/agents", ".github/prompts", ".github/skills", ".vscode"}
	// onRequest are the subfolders of folders whose files run only when they are invoked.
	onRequest = []string{"agent", "agents", "command", "commands", "prompts", "skill", "skills", "workflows"}
	// instructions are what agents read unasked.
	instructions = []string{
		"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md",
		".cursorrules", ".clinerules", ".github/copilot-instructions.md", ".github/instructions",
		".github/agents", ".github/prompts", ".github/skills",
	}
)

// below returns what follows the first of the names in a path. It works in lower case, as some file systems
// ignore case.
func below(name string, names []string) (rest string, found bool) {
	for _, start := range names {
		if _, rest, found := strings.Cut(strings.ToLower("/"+name+"/"), "/"+start+"/"); found {
			return strings.TrimSuffix(rest, "/"), true
		}
	}
	return "", false
}

// runsByName reports whether a host runs the file at a path with slashes, or takes settings from it. A
// command, a skill or a subagent can run programs too, and counts if handed is set: the change comes from
// another person's hand-off.
func runsByName(name string, handed bool) bool {
	if _, found := below(name, files); found {
		return true
	}
	if _, found := below(name, editors); found && handed {
		return true
	}
	rest, found := below(name, folders)
	if first, _, _ := strings.Cut(rest, "/"); found && slices.Contains(onRequest, first) {
		return handed
	}
	return found && !slices.Contains([]string{".md", ".mdc"}, path.Ext(rest)) ||
		handed && strings.EqualFold(path.Base(name), ".github")
}

// Instructs reports whether agents take instructions from the file.
func Instructs(name string) bool {
	_, found := below(name, slices.Concat(instructions, folders))
	return found
}
