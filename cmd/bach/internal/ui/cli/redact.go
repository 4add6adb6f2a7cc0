package cli

import (
	"cmp"
	"fmt"
	"os"

	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

type redactText struct {
	Text *string `arg:"" optional:"" help:"The exact text, of 6 characters or more, or - to read it from standard input."`
	From string  `placeholder:"SESSION" complete:"session" help:"Instead, all that this session recorded, except its tasks."`
	dryRun
}

// leavesPending is true because finishing the hooks' work could store and send the text before its rule stands.
func (*redactText) leavesPending() bool { return true }

func (c *redactText) run(a *call, p *project.Project) (err error) {
	if (c.Text == nil) == (c.From == "") {
		return usagef("give either the text, or --from SESSION; see bach help redact")
	}
	text := *cmp.Or(c.Text, new(string))
	if text == "-" {
		if text, err = readNote(os.Stdin); err != nil {
			return fmt.Errorf("read the text: %w", err)
		}
	}
	r, err := travel.Redact(p, text, c.From)
	if err != nil {
		return err
	}
	return result(a, r, func(page *render.Page) { page.Redacted(r, p.Home.Path, c.DryRun) })
}
