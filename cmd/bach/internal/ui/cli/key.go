package cli

import (
	"os"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/remote"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var keyCommands = []command{
	{
		name: "key new", summary: "Make your key, for sync through a git remote", example: "bach key new",
		grammar: of[keyNew],
		detail:  "Make it once, and import it on your other machines. It is never replaced.",
	},
	{name: "key show", summary: "Print your secret key", example: "bach key show", grammar: of[keyShow]},
	{
		name: "key import", summary: "Read your key from standard input", example: "bach key import",
		grammar: of[keyImport],
	},
}

type keyNew struct{}

func (*keyNew) leavesPending() bool { return true }

func (*keyNew) run(a *call, p *project.Project) error {
	key, err := remote.NewKey()
	if err != nil {
		return err
	}
	return storeKey(a, p, key,
		"Keep a copy of what bach key show prints: without the key, nobody can read what was sent.")
}

type keyImport struct{}

func (*keyImport) leavesPending() bool { return true }

func (*keyImport) run(a *call, p *project.Project) error {
	text, err := readNote(os.Stdin)
	if err != nil {
		return err
	}
	key, err := remote.ParseKey(strings.NewReader(strings.TrimSpace(text)))
	if err != nil {
		return err
	}
	return storeKey(a, p, key, "bach sync --remote origin now reads what your other machines have sent.")
}

func storeKey(a *call, p *project.Project, key remote.Key, next string) error {
	if err := key.Store(p.Options.Disk); err != nil {
		return err
	}
	path, _ := remote.KeyPath() // Store has found it
	stored := struct {
		File string `json:"file"`
	}{path}
	return result(a, stored, func(page *render.Page) { page.Linef("Your key is in %s.\n%s", phrase.Safe(path), next) })
}

type keyShow struct{}

func (*keyShow) leavesPending() bool { return true }

func (*keyShow) run(a *call, _ *project.Project) error {
	key, err := remote.ReadKey()
	if err != nil {
		return err
	}
	shown := struct {
		Key string `json:"key"`
	}{key.Secret()}
	return result(a, shown, func(page *render.Page) { page.Linef("%s", shown.Key) })
}
