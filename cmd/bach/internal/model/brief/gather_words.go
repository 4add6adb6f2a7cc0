package brief

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// short prompts, such as "use the second one", tend to answer something.
func short(prompt string) bool {
	return trail.IsThin(prompt) || utf8.RuneCountInString(prompt) < 40 ||
		!strings.Contains(prompt, " ") && strings.Contains(prompt, "://")
}

// opensSession reports whether the entry of the work at i is the first of its session.
func (d *draft) opensSession(i int) bool {
	return slices.ContainsFunc(d.Story.Chapters, func(c format.Session) bool {
		return len(c.Trail) > 0 && c.Trail[0] == d.work[i]
	})
}

func isBareCommand(prompt string) bool {
	return strings.HasPrefix(prompt, "/") && !strings.ContainsAny(prompt, " \n")
}

// isWithdrawn reports whether the user interrupted the prompt at i before the agent had taken a step.
func isWithdrawn(entries []format.Entry, i int) bool {
	return trail.OpensTurn(entries[i]) && i+1 < len(entries) && entries[i+1].Kind == format.InterruptEntry &&
		entries[i+1].About == ""
}

// withoutHalfTyped drops each prompt that the user withdrew, and then typed again at greater length.
func withoutHalfTyped(entries []format.Entry) (kept []format.Entry) {
	for i := 0; i < len(entries); i++ {
		if isWithdrawn(entries, i) && i+2 < len(entries) && trail.OpensTurn(entries[i+2]) {
			half, whole := strings.ToLower(entries[i].Text), strings.ToLower(entries[i+2].Text)
			const shortestStem = 12 // bytes, without a last word that may be mistyped
			if cut := strings.LastIndexByte(half, ' '); cut >= shortestStem && len(whole) > len(half) {
				half = half[:cut]
			}
			if strings.HasPrefix(whole, half) || trail.IsAssent(entries[i].Text) {
				i++
				continue
			}
		}
		kept = append(kept, entries[i])
	}
	return kept
}

// isEditOf reports whether a call that the user stopped, as the trail names it, was to edit a file.
func isEditOf(about, path string) bool {
	tool, file, _ := strings.Cut(about, " ")
	edits := slices.ContainsFunc([]string{"edit", "write", "patch", "replace", "create"}, func(verb string) bool {
		return strings.Contains(strings.ToLower(tool), verb)
	})
	return edits && (file == path || strings.HasSuffix(filepath.ToSlash(file), "/"+path))
}

// findRequest sets d.latest and d.request.
func (d *draft) findRequest() {
	first := slices.IndexFunc(d.work, is(format.PromptEntry))
	d.latest = max(first, d.last(len(d.work), trail.OpensTurn))
	statesRequest := func(e format.Entry) bool { return trail.OpensTurn(e) && !trail.IsThin(e.Text) }
	d.request = max(first, d.last(len(d.work), statesRequest))
}

// proposalTo returns the index of the agent's reply that the earlier prompt at i agrees to or chooses from, or -1.
func (d *draft) proposalTo(i int) int {
	replyOrPrompt := func(e format.Entry) bool { return e.Kind == format.ReplyEntry || trail.OpensTurn(e) }
	e, reply := d.work[i], d.last(i, replyOrPrompt)
	if !trail.OpensTurn(e) || reply < 0 || trail.OpensTurn(d.work[reply]) || d.work[reply].About == format.Saved ||
		isWithdrawn(d.work, i) || trail.AsksToGoOn(e.Text) || strings.HasPrefix(e.Text, "/") {
		return -1
	}
	said := d.work[reply].Text
	asked := trail.IsQuestion(said[max(0, len(said)-400):])
	if stop := trail.Ending(d.work[:i]); stop.Kind != "" && stop.Outcome != format.Finished {
		return -1
	}
	if trail.IsAssent(e.Text) || asked && short(e.Text) {
		return reply
	}
	return -1
}

// rejectionLifted reports whether what the user rejected at i was done later anyway.
func (d *draft) rejectionLifted(i int) bool {
	about := d.work[i].About
	rejected := shell.Parse(about).Outward()
	for at := i + 1; at < len(d.work); at++ {
		e := d.work[at]
		sameAct := slices.ContainsFunc(d.lines[at].Outward(), func(c shell.Command) bool {
			return slices.ContainsFunc(rejected, func(r shell.Command) bool { return r.Text == c.Text })
		})
		if e.Kind == format.CommandEntry && e.Outcome == format.Succeeded && (e.Text == about || sameAct) ||
			e.Kind == format.EditEntry && isEditOf(about, e.Path) ||
			e.Kind == format.PlanEntry && e.Outcome == format.Approved && isPlan(about) {
			return true
		}
	}
	return false
}

// answers reports whether the prompt at i needs the agent's words at reply to be understood.
func (d *draft) answers(i, reply int) bool {
	prompt, words := d.work[i].Text, d.work[reply]
	longCommand := strings.HasPrefix(prompt, "/") && len(prompt) >= 30
	if words.About == format.Saved || isWithdrawn(d.work, i) || !short(prompt) || longCommand {
		return false
	}
	if trail.Ending(d.work[:i]).Outcome == format.Finished {
		return true
	}
	// After a cut-off turn, "continue" answers nothing; that reply is where the work stopped.
	if reply+1 < i && reply == d.last(len(d.work), is(format.ReplyEntry)) {
		return false
	}
	return !d.opensSession(i) || trail.IsQuestion(words.Text)
}
