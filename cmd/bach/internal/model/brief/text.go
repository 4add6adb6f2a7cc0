package brief

import (
	"fmt"
	"path"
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
