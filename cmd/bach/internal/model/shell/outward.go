package shell

import (
	"slices"
	"strings"
)

// outwardActs are the commands whose effect lies beyond this machine, where it cannot be seen or undone.
var outwardActs = []struct{ program, subjects, verbs string }{
	{"git", "", " push "},
	{"gh", " pr issue release repo gist workflow secret ",
		" create merge comment close reopen edit ready review delete upload run set "},
	{"glab", " mr issue release ", " create merge note close update "},
	{"npm", "", " publish "},
	{"pnpm", "", " publish "},
	{"yarn", "", " publish "},
	{"bun", "", " publish "},
	{"cargo", "", " publish "},
	{"uv", "", " publish "},
	{"twine", "", " upload "},
	{"gem", "", " push "},
	{"docker", "", " push "},
	{"kubectl", "", " apply delete rollout "},
	{"helm", "", " install upgrade uninstall "},
	{"terraform", "", " apply destroy "},
	{"fly", "", " deploy "},
	{"vercel", "", " deploy "},
	{"wrangler", "", " deploy "},
}

// outward returns the first words of the command if it is an outward act, as "gh pr create".
func (c Command) outward() string {
	words := c.Words
	for len(words) > 1 && among(" rtk npx bunx sudo ", words[0]) {
		words = words[1:]
	}
	name, args := program(words[0]), words[1:]
	for name == "git" && len(args) > 2 && among(" -C -c ", args[0]) {
		args = args[2:]
	}
	if len(args) == 0 || slices.ContainsFunc(args, func(word string) bool { return among(infoFlags, word) }) {
		return ""
	}
	if name == "gh" && args[0] == "api" && slices.ContainsFunc(args, func(word string) bool {
		return among(" POST PATCH PUT DELETE ", word) || strings.HasPrefix(word, "body=") ||
			strings.Contains(word, "mutation")
	}) {
		return "gh api -X POST"
	}
	for _, act := range outwardActs {
		switch {
		case act.program != name:
		case act.subjects == "" && among(act.verbs, args[0]):
			return name + " " + args[0]
		case len(args) > 1 && among(act.subjects, args[0]) && among(act.verbs, args[1]):
			return name + " " + strings.Join(args[:2], " ")
		}
	}
	return ""
}

// Outward returns the commands that push, publish or deploy.
func (line CommandLine) Outward() (acts []Command) {
	for _, c := range line {
		if c.outward() != "" {
			acts = append(acts, c)
		}
	}
	return acts
}
