package host

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"

	"github.com/tidwall/gjson"
)

// Recording brackets the recording of a call that has ended, as in defer f.Recording(c)(). If nothing else comes of
// the call, the trail names it as it is.
func (f *Feed) Recording(c Call) (done func()) {
	outer, before := f.call, f.added
	f.call = &c
	return func() {
		if f.added == before && c.Name != "" {
			e := format.Entry{Kind: format.CallEntry, About: c.Name, Text: f.subjectOf(c), Outcome: format.Succeeded}
			if c.Failed {
				why := c.told()
				e.Outcome, e.Output = format.Failed, phrase.Start(f.mask(cmp.Or(Between(why, "tool_use_error"), why)), 200)
			}
			f.add(trail.Item{Entry: e, Ref: c.ID})
		}
		f.call = outer
	}
}

// WantsOutput reports whether every call's Output is needed, and not only that which the trail draws on.
func (f *Feed) WantsOutput() bool { return f.setting.Reveal != nil }

// subjectOf names what a call was for: its pattern, address or ID, and its files. Their content stays out.
func (f *Feed) subjectOf(c Call) string {
	const most, longest = 3, 200
	var parts []string
	if c.patch() == "" {
		c.Input.ForEach(func(key, value gjson.Result) bool {
			name := strings.ToLower(key.Str)
			isName := func(word string) bool { return strings.HasSuffix(name, word) }
			names := slices.ContainsFunc([]string{
				"pattern", "query", "url", "id", "number", "key", "name", "subject", "title", "command", "glob", "include",
				"repo", "issue", "dir", "directory", "file",
			}, isName)
			if text := value.String(); (names || isName("path") && c.Written() == nil) && !value.IsObject() && text != "" {
				if inside, ok := f.projectPath(text); ok && filepath.IsAbs(text) {
					text = inside
				}
				parts = append(parts, phrase.Start(f.mask(text), longest))
			}
			return len(parts) < most
		})
	}
	for _, path := range c.Written() {
		if inside, ok := f.projectPath(path); ok {
			path = inside
		}
		parts = append(parts, path)
	}
	return strings.Join(parts, " ")
}

// told returns what the model was told of a call.
func (c Call) told() string {
	r := c.Response
	return cmp.Or(c.Output, r.Str, r.Get("error").Str, r.Get("output").Str, r.Get("llmContent").String(),
		TextOf(r.Get("content")), TextOf(r))
}

// linesChanged returns how many lines a call has added to a file and removed from it, or 0 for both if it does not
// tell, as when it writes the file whole.
func (c Call) linesChanged(path string) (added, removed int) {
	count := func(diff iter.Seq[string]) {
		for line := range diff {
			if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") {
				added++
			} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
				removed++
			}
		}
	}
	if c.Diff != nil {
		count(strings.Lines(c.Diff(path)))
		return added, removed
	}
	if _, own, found := strings.Cut(c.patch(), " File: "+path+"\n"); found {
		own, _, _ = strings.Cut(own, "\n*** Update File: ")
		own, _, _ = strings.Cut(own, "\n*** Add File: ")
		count(strings.Lines(own))
		return added, removed
	}
	if c.Input.Get("replace_all").Bool() || c.Input.Get("replaceAll").Bool() || c.Input.Get("allow_multiple").Bool() {
		return 0, 0
	}
	surplus := map[string]int{}
	for _, edit := range append(c.Input.Get("edits").Array(), c.Input) {
		texts := Fields(edit, "old_string", "new_string", "oldString", "newString", "old_str", "new_str", "oldText", "newText")
		for i, text := range texts {
			for line := range strings.Lines(text.Str) {
				surplus[strings.TrimSuffix(line, "\n")] += i%2*2 - 1
			}
		}
	}
	for _, n := range surplus {
		added, removed = added+max(n, 0), removed+max(-n, 0)
	}
	return added, removed
}
