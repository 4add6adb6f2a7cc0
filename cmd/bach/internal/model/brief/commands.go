package brief

import (
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// command returns a command line without a leading cd to the project's root.
func (d *draft) command(e format.Entry) string {
	return d.fromRoot(strings.TrimPrefix(e.Text, "cd "+d.Root+" && "))
}

// commandEnds returns a command line's start and its end, where a push may follow a long message.
func (d *draft) commandEnds(e format.Entry) string {
	const start, end = 110, 70
	text := strings.Join(strings.Fields(d.command(e)), " ")
	if len(text) > start+end+5 {
		text = strings.ToValidUTF8(text[:start]+" […] "+text[len(text)-end:], "")
	}
	return code(text, 200)
}

// result describes how a command line ended, claiming no more than its exit code shows.
func (d *draft) result(at int) string {
	e, line := d.work[at], d.lines[at]
	switch judged := line.Check() != "" || len(line.Outward()) > 0; {
	case e.Outcome == format.Succeeded && !judged && (line.HidesAny() || len(line) == 0):
		return ""
	case e.Outcome == format.Failed && len(line) > 1 && line.Check() == "":
		return ": one of its commands " + phrase.Result(e)
	}
	return ": " + phrase.Result(e)
}

// output ends a command's sentence, and quotes as many lines of its output as fit in size.
func (d *draft) output(e format.Entry, size int) string {
	if e.Output == "" {
		return ".\n"
	}
	text := d.fromRoot(e.Output)
	for len(text) > size && strings.Contains(text, "\n") {
		text = text[:strings.LastIndexByte(text, '\n')]
	}
	return ". From its output:\n" + quotation(text)
}

// fromRoot makes the project's paths in a text relative to its root, to save room.
func (d *draft) fromRoot(text string) string {
	if len(d.Root) < 2 || !strings.Contains(text, d.Root) {
		return text
	}
	pairs := []string{}
	for _, end := range []string{" ", "\n", "'", `"`, "`", ")"} {
		pairs = append(pairs, d.Root+"/"+end, "./"+end, d.Root+end, "."+end)
	}
	text = strings.NewReplacer(append(pairs, d.Root+"/", "")...).Replace(text + " ")
	return text[:len(text)-1]
}
