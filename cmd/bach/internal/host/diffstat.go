package host

import "strings"

// A DiffStat is how many lines an edit has added and removed.
type DiffStat struct{ Added, Removed int }

// DiffStatOf counts the lines of a unified diff, or of a patch in OpenAI's format.
func DiffStatOf(diff string) (stat DiffStat) {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") {
			stat.Added++
		} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
			stat.Removed++
		}
	}
	return stat
}

// CountLines counts a last line without a line break too.
func CountLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// diffStat returns that of a call's edit to a file. It is zero if the call does not tell, as when it writes the file whole.
func (c Call) diffStat(path string) (stat DiffStat) {
	if c.Stat != nil {
		return *c.Stat
	}
	if _, own, found := strings.Cut(c.patch(), " File: "+path+"\n"); found {
		own, _, _ = strings.Cut(own, "\n*** Update File: ")
		own, _, _ = strings.Cut(own, "\n*** Add File: ")
		return DiffStatOf(own)
	}
	if c.Input.Get("replace_all").Bool() || c.Input.Get("replaceAll").Bool() || c.Input.Get("allow_multiple").Bool() {
		return stat
	}
	surplus := map[string]int{} // how many more of each line there are afterwards
	for _, edit := range append(c.Input.Get("edits").Array(), c.Input) {
		texts := Fields(edit, "old_string", "oldString", "old_str", "oldText", "new_string", "newString", "new_str",
			"newText")
		for i, text := range texts {
			for line := range strings.Lines(text.Str) {
				if line = strings.TrimSuffix(line, "\n"); i < len(texts)/2 {
					surplus[line]--
				} else {
					surplus[line]++
				}
			}
		}
	}
	for _, n := range surplus {
		stat.Added, stat.Removed = stat.Added+max(n, 0), stat.Removed+max(-n, 0)
	}
	return stat
}
