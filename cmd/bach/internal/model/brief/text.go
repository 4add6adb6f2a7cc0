package brief

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// escapeTags keeps text from closing the tag that a host wraps a briefing in.
func escapeTags(text string) string { return strings.ReplaceAll(text, "</", `<\/`) }

// inline returns stored text as one line of about size bytes at most.
func inline(text string, size int) string {
	return escapeTags(phrase.Safe(phrase.Shorten(strings.Join(strings.Fields(text), " "), size)))
}

// name is inline for a path or a branch, whose spaces must be preserved.
func name(text string) string { return escapeTags(phrase.Safe(phrase.Shorten(text, 300))) }

func code(text string, size int) string {
	text = inline(text, size)
	if strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

// quoted returns a list item of a label, which may be empty, and stored text.
func quoted(label, text string) string {
	if label != "" {
		label += ":"
	}
	if !strings.Contains(text, "\n") {
		return "- " + strings.TrimLeft(label+` "`, " ") + escapeTags(phrase.Lines(text)[0]) + "\"\n"
	}
	if label == "" {
		return "- " + strings.TrimLeft(quotation(text), " ")
	}
	return "- " + label + "\n" + quotation(text)
}

// quotation returns the lines of text that are not blank, each marked as quoted.
func quotation(text string) string {
	var out strings.Builder
	for _, line := range phrase.Lines(text) {
		line = strings.TrimRight(line, " \t")
		if line != "" {
			out.WriteString("  > " + escapeTags(line) + "\n")
		}
	}
	return out.String()
}

// list adds a line of paths, most wanted first.
func (p *page) list(label string, paths []string, wants ...want) {
	if len(paths) > 0 {
		p.add(noKind, func(size int) string { return "- " + label + ": " + pathList(paths, size) + "\n" }, wants...)
	}
}

// pathList names each directory once if the paths would not fit in full, and
// counts those that do not fit even so.
func pathList(paths []string, size int) string {
	var full []string
	for length := 0; len(full) < len(paths) && length <= size; {
		full = append(full, name(paths[len(full)]))
		length += len(full[len(full)-1]) + len(", ")
		if len(full) == len(paths) && length <= size {
			return strings.Join(full, ", ")
		}
	}
	var dirs []string
	in := map[string][]string{}
	n := 0
	for length := 0; n < len(paths); n++ {
		dir, file := path.Split(name(paths[n]))
		length += len(file) + len(", ")
		if in[dir] == nil {
			length += len(dir) + len("{}")
		}
		if length > size && n > 0 {
			break
		}
		if in[dir] == nil {
			dirs = append(dirs, dir)
		}
		in[dir] = append(in[dir], file)
	}
	for i, dir := range dirs {
		dirs[i] = dir + strings.Join(in[dir], ", ")
		if len(in[dir]) > 1 && dir != "" {
			dirs[i] = dir + "{" + strings.Join(in[dir], ", ") + "}"
		}
	}
	if n < len(paths) {
		dirs = append(dirs, fmt.Sprintf("and %d more", len(paths)-n))
	}
	return strings.Join(dirs, ", ")
}

// outline cuts a plan to size by leaving out lines: code first, then detail, then
// steps, and headings last.
func outline(plan string, size int) string {
	const levels = 5
	lines := strings.Split(plan, "\n")
	level, inCode, afterHeading := make([]int, len(lines)), false, false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		fence := strings.HasPrefix(text, "```")
		inCode = inCode != fence
		switch {
		case inCode || fence:
			level[i] = 4
		case text == "":
			level[i] = levels
			continue
		case strings.HasPrefix(line, "#"):
			level[i] = 0
		case line[0] >= '0' && line[0] <= '9', afterHeading:
			level[i] = 1
		case line == text:
			level[i] = 2
		default:
			level[i] = 3
		}
		afterHeading = level[i] == 0
	}
	kept, room := make([]string, len(lines)), size
	for l := range levels {
		whole := true
		for i, line := range lines {
			line = phrase.Shorten(line, 400)
			if level[i] == l && len(line)+len("  > \n") <= size {
				kept[i], size = line, size-len(line)-len("  > \n")
			} else if level[i] == l {
				whole = false
				if l > 1 {
					break
				}
			}
		}
		if !whole {
			break
		}
	}
	if size == room { // not even one line fits
		return phrase.Shorten(plan, room)
	}
	return strings.Join(kept, "\n")
}

// abridge cuts text to size. If it is a list, its code goes first and then each line is cut, so that no item is lost.
func abridge(text string, size int) string {
	const shortestLine = 60
	if len(text) <= size {
		return text
	}
	var lines, items []string
	for i, part := range strings.Split("\n"+text, "\n```") {
		for line := range strings.SplitSeq(part, "\n") {
			if i%2 == 0 && strings.Trim(line, " -|:`") != "" {
				lines = append(lines, line)
			}
		}
	}
	for _, line := range lines {
		mark, _, _ := strings.Cut(strings.TrimPrefix(line, "**"), " ")
		if mark != "" && strings.Trim(mark, "0123456789.)#-*|") == "" {
			items = append(items, line)
		}
	}
	if len(items) < 3 {
		return phrase.Shorten(text, size)
	}
	for _, kept := range [][]string{lines, slices.Compact(slices.Concat(lines[:1], items, lines[len(lines)-1:]))} {
		for width := 600; width >= shortestLine; width -= width / 8 {
			var cut []string
			for _, line := range kept {
				cut = append(cut, phrase.Shorten(line, width))
			}
			if len(kept) < len(lines) || strings.Contains(text, "\n```") {
				cut = append(cut, "[lines are left out]")
			}
			if short := strings.Join(cut, "\n"); len(short) <= size {
				return short
			}
		}
	}
	return phrase.Shorten(text, size)
}
