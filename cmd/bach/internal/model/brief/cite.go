package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A source is an entry, and the session whose trail has it.
type source struct {
	format.Entry
	session string
}

func (d *draft) source(at int) source { return source{d.work[at], d.sessions[at]} }

func (d *draft) hasTrail(session string) bool {
	return d.State.Session(session) != nil || d.HasTrail != nil && d.HasTrail(session)
}

// trailCommand returns the command that prints some steps of a session, or "" if that is not here.
func (d *draft) trailCommand(session, option string, n int) string {
	if n == 0 || !d.hasTrail(session) {
		return ""
	}
	id := phrase.ShortSession(session)
	if d.ForTools {
		return fmt.Sprintf("the tool `trail` with session %q and %s %d", escapeTags(id), option, n)
	}
	return code(fmt.Sprintf("bach trail %s --%s %d", phrase.Quoted(id), option, n), 400)
}

// pointer returns the command that prints a step whole, in brackets and after a space, or "".
func (d *draft) pointer(s source, what string) string {
	if command := d.trailCommand(s.session, "step", s.Step); command != "" {
		return " (" + what + ": " + command + ")"
	}
	return ""
}

// A cutter shortens a text to a size, and marks where.
type cutter func(text string, size int) string

// cite adds the text of an entry after a label. If it has to be cut, it gets its pointer.
func (d *draft) cite(k kind, s source, label string, cut cutter, wants ...want) *block {
	return d.citeText(k, label, s.Text, d.pointer(s, "whole"), cut, wants...)
}

// citeText is cite for any text, given the pointer to it.
func (d *draft) citeText(k kind, label, whole, pointer string, cut cutter, wants ...want) *block {
	const roomForPointer = 60 // below this size, a budget has room for little but the request
	return d.add(k, func(size int) string {
		switch isWhole := !strings.Contains(whole, phrase.Gap); {
		case size < roomForPointer:
			return quoted(label, cut(whole, size))
		case len(whole) <= size+len(pointer) && isWhole: // the cut would save nothing
			return quoted(label, whole)
		}
		text := cut(whole, size)
		if !strings.Contains(text, "\n") {
			return strings.TrimSuffix(quoted(label, text), "\n") + pointer + "\n"
		}
		return quoted(cmp.Or(label, "In part")+pointer, text)
	}, wants...)
}

// quoteOutput ends a command's sentence, and quotes as many lines of its output as fit in size, with the last ones.
func (d *draft) quoteOutput(at, size int) string {
	output := d.work[at].Output
	if output == "" {
		return ".\n"
	}
	const end = 2
	lines := strings.Split(output, "\n")
	if d.work[at].Outcome == format.Succeeded && (d.lines[at].Check() != "" || len(d.lines[at].Outward()) > 0) {
		// a count, or a receipt
		var found []string
		for _, line := range lines {
			if line != phrase.Gap && len(found) < 3 {
				found = append(found, `"`+inline(line, 200)+`"`)
			}
		}
		return ". Its output has " + strings.Join(found, " and ") + ".\n"
	}
	for keep := len(lines) - end - 1; len(output) > size && keep >= 0; keep-- {
		output = strings.Join(slices.Compact(slices.Concat(lines[:keep], []string{phrase.Gap}, lines[len(lines)-end:])),
			"\n")
	}
	pointer := ""
	x := d.State.Session(d.sessions[at])
	held := x != nil && x.Transcript != "" || output != d.work[at].Output
	if strings.Contains(output, phrase.Gap) && held {
		pointer = d.pointer(d.source(at), "more")
	}
	return ". From its output" + pointer + ":\n" + quotation(output)
}
