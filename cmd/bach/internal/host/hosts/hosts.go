// Package hosts lists the agent hosts that bach knows, in the order in which they are asked to recognize a
// transcript. It also says which files of a project a host runs or takes instructions from, so that callers
// can treat changes to them with care.
package hosts

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/antigravity"
	"bach/cmd/bach/internal/host/claude"
	"bach/cmd/bach/internal/host/cline"
	"bach/cmd/bach/internal/host/codex"
	"bach/cmd/bach/internal/host/copilot"
	"bach/cmd/bach/internal/host/cursor"
	"bach/cmd/bach/internal/host/gemini"
	"bach/cmd/bach/internal/host/opencode"
	"bach/cmd/bach/internal/host/pi"
	"bach/cmd/bach/internal/host/qwen"
)

// All returns the hosts.
func All() []*host.Host { return all() }

var all = sync.OnceValue(func() []*host.Host {
	return []*host.Host{
		claude.Host(),
		codex.Host(),
		gemini.Host(),
		copilot.Host(),
		opencode.Host(),
		qwen.Host(),
		pi.Host(),
		cursor.Host(),
		antigravity.Host(),
		opencode.Kilo(), // after OpenCode, whose exports it would take too
		cline.Host(),
	}
})

// Hooked returns those in which bach can install hooks.
func Hooked() []*host.Host {
	return slices.DeleteFunc(slices.Clone(All()), func(h *host.Host) bool { return h.File == "" })
}

// Names returns what the hosts are called on the command line.
func Names() (names []string) {
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Named returns the host of that name.
func Named(name string) (*host.Host, error) {
	for _, h := range All() {
		if h.Name == name {
			return h, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q; it is one of %s", name, strings.Join(Names(), ", "))
}
