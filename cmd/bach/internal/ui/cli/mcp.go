package cli

import (
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/mcp"
)

var mcpCommands = []command{
	{
		name: "mcp", summary: "Serve an agent that has no hooks (its client starts this)",
		detail: "It speaks the Model Context Protocol on standard input and output, with the tools\n" +
			"resume, save, search, trail, note and task.",
		example: "claude mcp add bach -- bach mcp", grammar: of[serve], bare: true,
	},
}

type serve struct{}

func (*serve) leavesPending() bool { return true }

func (*serve) run(_ *call, p *project.Project) error {
	return mcp.Serve(p.Dir, release(), p.Options)
}
