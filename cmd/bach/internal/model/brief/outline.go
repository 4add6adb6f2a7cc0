package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// joinKept joins the lines that are kept, which are those that are not empty, and marks where text is left out.
func joinKept(lines, kept []string) string {
	var out []string
	marked := false
	for i, line := range lines {
		switch {
		case kept[i] != "":
			out, marked = append(out, kept[i]), false
		case marked || strings.TrimSpace(line) == "":
		case len(out) == 0:
			out, marked = []string{phrase.Gap}, true
		default:
			out[len(out)-1], marked = out[len(out)-1]+" "+phrase.Gap, true
		}
	}
	return strings.Join(out, "\n")
}

// The parts of a plan, in the order in which they get room.
const (
	headingLevel = iota
	stepLevel
	textLevel
	detailLevel
	doneStepLevel // a step whose files have been edited
	codeLevel
	doneDetailLevel
	levels
)

// outline cuts a plan to size by leaving out lines, first of the steps whose files have been edited.
func outline(plan string, size int, edited []string) string {
	lines := strings.Split(plan, "\n")
	level := levelsOf(lines)
	demoteDoneSteps(lines, level, edited)
	kept, room := make([]string, len(lines)), size
	for l := range levels {
		whole := true
		for i, line := range lines {
			if level[i] != l {
				continue
			}
			line = phrase.Shorten(line, 400)
			if cost := len(line) + len("  > \n "+phrase.Gap); cost <= size {
				kept[i], size = line, size-cost
			} else if whole = false; l > stepLevel {
				break
			}
		}
		if !whole {
			break
		}
	}
	if size == room { // not even one line fits
		return phrase.Shorten(plan, room)
	}
	return joinKept(lines, kept)
}

func levelsOf(lines []string) []int {
	level, inCode, afterHeading := make([]int, len(lines)), false, false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		fence := strings.HasPrefix(text, "```")
		inCode = inCode != fence
		switch {
		case text == "":
			level[i] = levels
			continue
		case inCode || fence:
			level[i] = codeLevel
		case strings.HasPrefix(line, "#"):
			level[i] = headingLevel
		case isNumbered(line), afterHeading:
			level[i] = stepLevel
		case line == text:
			level[i] = textLevel
		default:
			level[i] = detailLevel
		}
		afterHeading = level[i] == headingLevel
	}
	return level
}

func isNumbered(line string) bool { return line != "" && line[0] >= '0' && line[0] <= '9' }

var fileName = phrase.Pattern(`[\w./\[\]-]*\w\.[a-z]{1,5}\b`)

// demoteDoneSteps lowers the lines of each section, or numbered item, whose first named file has been edited.
func demoteDoneSteps(lines []string, level []int, edited []string) {
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		// An item that names no file is a detail of its section.
		startsStep := func(i int) bool {
			return level[i] == headingLevel || level[i] == stepLevel && isNumbered(lines[i]) &&
				(isNumbered(lines[start]) || fileName().MatchString(lines[i]))
		}
		for end < len(lines) && !startsStep(end) {
			end++
		}
		named := strings.TrimPrefix(fileName().FindString(strings.Join(lines[start:end], "\n")), "./")
		isNamed := func(path string) bool {
			return strings.HasSuffix("/"+path, "/"+named) || strings.HasSuffix(named, "/"+path)
		}
		if start == 0 && level[0] == headingLevel || strings.Contains(strings.ToLower(lines[start]), "context") ||
			!slices.ContainsFunc(edited, isNamed) {
			continue
		}
		for i := start + 1; i < end; i++ {
			if level[i] == stepLevel {
				level[i] = doneStepLevel
			} else if level[i] != levels {
				level[i] = doneDetailLevel
			}
		}
	}
}

// abridge cuts text to size. If it is a list, its code goes first and then each line is cut, so that no item is lost.
func abridge(text string, size int) string {
	const shortestLine = 60
	if len(text) <= size {
		return text
	}
	lines := strings.Split(text, "\n")
	level, items, last := levelsOf(lines), 0, 0
	isItem := func(i int) bool {
		mark, _, _ := strings.Cut(strings.TrimPrefix(lines[i], "**"), " ")
		return level[i] != codeLevel && mark != "" && strings.Trim(mark, "0123456789.)#-*|") == ""
	}
	isText := func(i int) bool { return level[i] != codeLevel && level[i] != levels }
	for i := range lines {
		if isItem(i) {
			items++
		}
		if isText(i) {
			last = i
		}
	}
	if items < 3 {
		return phrase.Shorten(text, size)
	}
	for _, keeps := range []func(int) bool{isText, func(i int) bool { return i == 0 || i == last || isItem(i) }} {
		for width := 600; width >= shortestLine; width -= width / 8 {
			kept := make([]string, len(lines))
			for i, line := range lines {
				if keeps(i) {
					kept[i] = phrase.Shorten(line, width)
				}
			}
			if short := joinKept(lines, kept); len(short) <= size {
				return short
			}
		}
	}
	return phrase.Shorten(text, size)
}
