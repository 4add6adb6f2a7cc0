package brief

import (
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// command returns a command line without a leading cd to the project's root.
func (d *draft) command(e format.Entry) string {
	return strings.TrimPrefix(e.Text, "cd "+d.Root+" && ")
}

// commandEnds returns a command line's start and its end, where a push may follow a long message.
func (d *draft) commandEnds(e format.Entry) string {
	const start, end = 110, 70
	text := strings.Join(strings.Fields(d.command(e)), " ")
	if len(text) > start+end+5 {
		text = strings.ToValidUTF8(text[:start]+" "+phrase.Gap+" "+text[len(text)-end:], "")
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
