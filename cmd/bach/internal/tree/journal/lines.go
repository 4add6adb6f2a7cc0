package journal

import (
	"bytes"
	"strings"
	"unicode"

	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// lines counts how often each line occurs in a text. Their order is of no account, so a comparison takes no
// call of git, and a line that has moved is still there.
type lines map[string]int

func exactLines(f *edits.File) lines {
	counts := lines{}
	for line := range strings.Lines(string(f.Bytes())) {
		counts[line]++
	}
	return counts
}

// contentLines is exactLines without line ends, and without what git adds to a conflict.
func contentLines(f *edits.File) lines {
	counts, inConflict, inBase := lines{}, false, false
	for line := range strings.Lines(string(f.Bytes())) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.HasPrefix(line, "<<<<<<< "), inConflict && strings.HasPrefix(line, ">>>>>>> "):
			inConflict, inBase = line[0] == '<', false
		case inConflict && (strings.HasPrefix(line, "|||||||") || line == "======="):
			inBase = line[0] == '|'
		case !inBase:
			counts[line]++
		}
	}
	return counts
}

// wordLines counts lines by their words alone, which a formatter leaves as they are.
func wordLines(f *edits.File) lines {
	counts := lines{}
	for line, n := range contentLines(f) {
		if key := words(line); key != "" {
			counts[key] += n
		}
	}
	return counts
}

// words returns a text's letters and digits, with a space on both sides of each word.
func words(text string) string {
	all := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(all) == 0 {
		return ""
	}
	return " " + strings.Join(all, "  ") + " "
}

func (l lines) minus(other lines) lines {
	rest := lines{}
	for line, n := range l {
		if n > other[line] {
			rest[line] = n - other[line]
		}
	}
	return rest
}

func (l lines) and(other lines) lines { return l.minus(l.minus(other)) }

func (l lines) count() (total int) {
	for _, n := range l {
		total += n
	}
	return total
}

// missing returns those of some word lines, written over base, that f lacks. One that was split or joined is there.
func (l lines) missing(base, f *edits.File) lines {
	const mostWork = 200 << 20 // bytes to search
	rest := l.minus(wordLines(f).minus(wordLines(base)))
	if len(rest) == 0 || len(rest)*(len(f.Bytes())+len(base.Bytes())) > mostWork {
		return rest
	}
	text, before := words(string(f.Bytes())), words(string(base.Bytes()))
	for line := range rest {
		if strings.Count(text, line) > strings.Count(before, line) {
			delete(rest, line)
		}
	}
	return rest
}

// mostlyKept reports whether at most half of the lines are among those that are missing.
func (l lines) mostlyKept(missing lines) bool { return 2*missing.count() <= l.count() }

// sameContent reports whether a file is the work, in the form that it has on disk or in git.
func sameContent(work, f *edits.File) bool {
	switch {
	case work == nil || f == nil:
		return work == f
	case bytes.Equal(work.Data, f.Data):
		return true
	case bytes.HasPrefix(f.Data, []byte("version https://git-lfs")):
		return bytes.Contains(f.Data, []byte("oid sha256:"+format.Sum(work.Data).String()))
	}
	return !work.IsBinary() && bytes.Equal(withLF(work.Data), withLF(f.Data))
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// hasAll reports whether f has every line that work added to base, and none that it removed.
func hasAll(base, work, f *edits.File) bool {
	if same := sameContent(work, f); same || f == nil || work.IsBinary() {
		return same
	}
	b, w, other := contentLines(base), contentLines(work), contentLines(f)
	added, removed := w.minus(b), b.minus(w)
	return len(added)+len(removed) > 0 && len(added.and(w.minus(other))) == 0 && len(removed.and(other.minus(w))) == 0
}

// goesOnFrom reports whether f is the work, edited further: it has lines of its own, and most that work added.
func goesOnFrom(base, work, f *edits.File) bool {
	if f == nil || work.IsBinary() {
		return false
	}
	b, w := wordLines(base), wordLines(work)
	added := w.minus(b)
	isEdited := len(contentLines(f).minus(contentLines(work)).minus(contentLines(base))) > 0
	return isEdited && len(added) > 0 && added.mostlyKept(added.missing(base, f))
}

func isBlank(f *edits.File) bool { return len(bytes.TrimSpace(f.Bytes())) == 0 }
