package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"

	"github.com/tidwall/gjson"
)

// RecordCall names a call that has ended, and that means nothing more to bach.
func (f *Feed) RecordCall(c Call) { f.WithinCall(c)() }

// WithinCall makes the items that follow those of a call that has ended, until done is called, as in
// defer f.WithinCall(c)(). If there are none, the trail names the call as it is.
func (f *Feed) WithinCall(c Call) (done func()) {
	outer, before := f.call, f.added
	f.call = &c
	return func() {
		if f.added == before && c.Name != "" {
			e := format.Entry{Kind: format.CallEntry, About: c.Name, Text: f.subjectOf(c), Outcome: format.Succeeded}
			if c.Failed {
				why := c.told()
				e.Outcome, e.Output = format.Failed, phrase.Start(f.mask(cmp.Or(Between(why, "tool_use_error"), why)),
					200)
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
			if text := value.String(); (names || isName("path") && c.Written() == nil) && !value.IsObject() &&
				text != "" {
				if inside, ok := f.projectPath(text); ok && filepath.IsAbs(text) {
					text = inside
				}
				named := key.Str + ": " // a secret may be known only by its name
				parts = append(parts, phrase.Start(strings.TrimPrefix(f.mask(named+text), named), longest))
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
