package antigravity

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

var (
	// inBrain matches a path in a conversation's own folder, on any machine.
	inBrain   = phrase.Pattern(`/\.gemini/antigravity[^/]*/brain/`)
	checkLine = phrase.Pattern(
		"(?m)^[ \t]*(?:[-*]|\\d+\\.)?[ \t]*`?\\[([ xX/])\\]`?[ \t]+(.*?)[ \t]*(?:<!--.*-->)?\r?$")
)

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// isArtifact reports whether a file is one that the agent keeps for the conversation.
func isArtifact(name string) bool { return inBrain().MatchString(slashed(name)) }

func isPlan(c host.Call) bool {
	name := path.Base(slashed(pathOf(c)))
	return isEdit(c) && isArtifact(pathOf(c)) && strings.Contains(name, "plan") && strings.HasSuffix(name, ".md")
}

func contentOf(c host.Call) string {
	return cmp.Or(c.Arg("CodeContent"), c.Arg("Content"))
}

// A replacement is one change of a file's text.
type replacement struct{ before, after string }

func replacementsOf(c host.Call) (all []replacement) {
	for _, chunk := range append(c.Input.Get("ReplacementChunks").Array(), c.Input) {
		before := cmp.Or(chunk.Get("TargetContent").Str, chunk.Get("Target").Str)
		if before != "" {
			after := cmp.Or(chunk.Get("ReplacementContent").Str, chunk.Get("Replacement").Str)
			all = append(all, replacement{before, after})
		}
	}
	return all
}

// artifact records a change to the plan or the task list.
func (r *reader) artifact(f *host.Feed, c host.Call) {
	whole, isTasks := slices.Contains(writeTools, c.Name), path.Base(slashed(pathOf(c))) == "task.md"
	switch {
	case r.Subagent:
	case isPlan(c) && whole:
		r.Revised = false
		f.Plan(contentOf(c), format.Proposed)
	case isPlan(c):
		r.revisePlan(f, replacementsOf(c))
	case isTasks && whole:
		f.Change(session.Plan, checklist(contentOf(c))...)
	case isTasks:
		for _, change := range replacementsOf(c) {
			reviseTasks(f, checklist(change.before), checklist(change.after))
		}
	}
}

// keepPlan holds a plan until a later turn approves it.
func keepPlan(f *host.Feed, c host.Call) {
	if isPlan(c) && slices.Contains(writeTools, c.Name) {
		c.ID = heldPlan
		f.Keep(c, format.Entry{})
	}
}

// takePlan returns the plan with its text as Output. That is empty if an earlier
// reading has revised it, since only the row that wrote it is read again.
func (r *reader) takePlan(f *host.Feed) host.Call {
	plan, _ := f.End(heldPlan)
	if !r.Revised {
		plan.Output = contentOf(plan)
	}
	return plan
}

func (r *reader) revisePlan(f *host.Feed, changes []replacement) {
	plan := r.takePlan(f)
	r.Revised = true
	if plan.Output == "" {
		return
	}
	for _, change := range changes {
		plan.Output = strings.Replace(plan.Output, change.before, change.after, 1)
	}
	f.Plan(plan.Output, format.Proposed)
	f.Keep(plan, format.Entry{})
}

func (r *reader) approvePlan(f *host.Feed) { f.Plan(r.takePlan(f).Output, format.Approved) }

// checklist returns the tasks in Markdown. Their titles are their keys.
func checklist(text string) (items []session.Item) {
	statuses := map[string]format.Status{
		" ": format.Pending, "/": format.InProgress, "x": format.Done, "X": format.Done,
	}
	for _, m := range checkLine().FindAllStringSubmatch(text, -1) {
		items = append(items, session.Item{Key: m[2], Title: m[2], Status: statuses[m[1]]})
	}
	return items
}

func reviseTasks(f *host.Feed, before, after []session.Item) {
	has := func(items []session.Item, key string) bool {
		return slices.ContainsFunc(items, func(it session.Item) bool { return it.Key == key })
	}
	for _, it := range before {
		if !has(after, it.Key) {
			f.Change(session.UpdateTask, session.Item{Key: it.Key, Removed: true})
		}
	}
	for _, it := range after {
		if has(before, it.Key) {
			f.Change(session.UpdateTask, it)
		} else {
			f.Change(session.CreateTask, it)
		}
	}
}
