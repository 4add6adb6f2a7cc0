package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

var memoryCommands = []command{
	{
		name: "memory write", summary: "Add a note to the working memory", aliases: "add", guesses: "note",
		example: `bach memory write "The bug is in the lexer"`, grammar: of[memoryWrite],
	},
	{
		name: "memory read", summary: "Show the notes, newest first", aliases: "list ls show", guesses: "notes",
		isDefault: true, example: "bach memory read -n 5", grammar: of[memoryRead],
	},
	{
		name: "memory delete", summary: "Delete notes", aliases: "rm remove", example: "bach memory delete 2",
		grammar: of[memoryDelete],
	},
	{
		name: "memory clear", summary: "Delete all notes of this work tree",
		example: "bach memory clear --dry-run", grammar: of[memoryClear],
	},
}

type memoryWrite struct {
	Words []string `arg:"" name:"text" text:"" sep:"none" help:"The note, or - to read it from standard input."`
}

func (c *memoryWrite) run(a *call, p *project.Project) (err error) {
	text := strings.Join(c.Words, " ")
	if text == "-" {
		if text, err = readNote(os.Stdin); err != nil {
			return fmt.Errorf("read the note: %w", err)
		}
	}
	a.maskKeys(&text)
	note, err := items.AddNote(p, text)
	if err != nil {
		return err
	}
	return result(a, []format.Note{note}, func(page *render.Page) { page.Linef("Added note %d.", note.ID) })
}

// readNote reads a text, and turns CRLF into LF. It stops at twice the size limit, which is over the limit
// even after that.
func readNote(input io.Reader) (string, error) {
	decoded := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, 2*format.MaxText+8))
	return strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), err
}

type memoryRead struct {
	Number *count `short:"n" placeholder:"N" help:"Show the newest N only."`
}

func (c *memoryRead) run(a *call, p *project.Project) error {
	all, err := items.Notes(p)
	if err != nil {
		return err
	}
	notes := all
	if c.Number != nil {
		notes = notes[:min(len(notes), int(*c.Number))]
	}
	return result(a, notes, func(page *render.Page) {
		page.Notes(notes)
		if len(all) == 0 {
			a.notef("there are no notes; bach memory write TEXT adds one")
		}
	})
}

type memoryDelete struct {
	IDs []int `arg:"" name:"id" complete:"note" help:"The numbers that bach memory read shows."`
	dryRun
}

func (c *memoryDelete) run(a *call, p *project.Project) error {
	gone, err := items.DeleteNotes(p, c.IDs)
	return reportNotes(a, gone, c.DryRun, err)
}

type memoryClear struct{ dryRun }

func (c *memoryClear) run(a *call, p *project.Project) error {
	gone, err := items.ClearNotes(p)
	return reportNotes(a, gone, c.DryRun, err)
}

// reportNotes prints the deleted notes in full, as one that no snapshot holds is otherwise lost.
func reportNotes(a *call, gone []format.Note, dryRun bool, err error) error {
	if err != nil {
		return err
	}
	return result(a, gone, func(page *render.Page) {
		page.Notes(gone)
		page.Linef("%s %s.", render.Did(dryRun, "Deleted", "delete"), phrase.Count(len(gone), "note"))
	})
}
