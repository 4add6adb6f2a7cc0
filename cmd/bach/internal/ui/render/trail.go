package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// Trail adds a session's steps, and its record if they are all of them.
func (p *Page) Trail(x status.TrailView) {
	if len(x.Trail) == x.Steps {
		p.field("Session", phrase.ShortSession(x.ID))
		p.field("Agent", x.Host)
		p.field("Branch", x.Branch)
		p.field("Began", p.when(x.StartedAt))
		p.field("Ended", p.when(x.EndedAt))
		p.field("Continues", phrase.ShortSession(x.Continues))
	}
	if x.Handed {
		p.field("From", "another person's hand-off")
	}
	for _, e := range x.Trail {
		e.Handed = e.Handed || x.Handed
		label, text, color := describeEntry(e)
		clock := "     "
		if e.At != 0 {
			clock = e.At.Local().Format("15:04")
		}
		clock = fmt.Sprintf("%*d  %s", len(strconv.Itoa(x.Steps)), e.Step, clock)
		if e.Kind == format.PromptEntry && !e.MidTurn && p.Len() > 0 {
			p.Linef("")
		}
		lead := fmt.Sprintf("%-10s ", label)
		if e.Kind == format.PromptEntry {
			color += ";" + bold // it heads a turn
		}
		p.hang(p.paint(dim, clock+" ")+p.paint(color, lead), len(clock+" "+lead), text)
		if e.Output != "" {
			for _, line := range phrase.Lines(e.Output) {
				p.Linef("%s %s", p.paint(dim, fmt.Sprintf("%*s", len(clock), "|")), line)
			}
		}
	}
	if x.Notice != "" {
		p.Linef("%s", p.paint(yellow, phrase.Safe(x.Notice)))
	}
	if x.Unfinished {
		p.Linef("%s", p.paint(yellow, "The last turn was cut off, or is still running."))
	}
}

func describeEntry(e format.Entry) (label, text string, color ink) {
	joined := func(lines ...string) string {
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	}
	switch e.Kind {
	case format.PromptEntry, format.HostEntry:
		if e.Handed {
			return "sender", e.Text, green
		}
		if e.About == format.Saved { // in the agent's words
			return "request", e.Text, green
		}
		return "user", e.Text, green
	case format.AnswerEntry:
		return "answer", joined(e.About, "→ "+e.Text), green
	case format.RejectionEntry:
		if e.Text != "" {
			e.Text = "→ " + e.Text
		}
		return "rejected", joined(e.About, e.Text), green
	case format.InterruptEntry:
		return "interrupt", cmp.Or(e.About, "by a person"), green
	case format.ReplyEntry:
		return "agent", e.Text, bold
	case format.PlanEntry:
		return "plan", joined("("+string(e.Outcome)+")", e.Text), bold
	case format.CommandEntry:
		color = cyan
		if trail.WentWrong(e) {
			color = red
		}
		return "command", e.Text + "  (" + phrase.Result(e) + ")", color
	case format.CallEntry:
		if trail.WentWrong(e) {
			return "tool", strings.TrimSpace(e.About+" "+e.Text) + "  (" + phrase.Result(e) + ")", red
		}
		return "tool", strings.TrimSpace(e.About + " " + e.Text), cyan
	case format.EditEntry:
		return "edit", e.Path + phrase.LinesChanged(e.Added, e.Removed), cyan
	case format.InstructionEntry:
		return "expanded", e.Text, green
	case format.ReportEntry:
		if e.Outcome == format.Unfinished {
			e.Text = "(started)"
		}
		return "subagent", joined(e.About, e.Text), bold
	case format.ActEntry:
		return "act", joined(e.About, e.Text), yellow
	case format.RewoundEntry:
		if e.Until != 0 {
			return "undo", "the turn of " + (e.Back + 1).Local().Format(time.DateTime) + " was taken back", yellow
		}
		return "rewind", "all after " + e.Back.Local().Format(time.DateTime) + " was taken back", yellow
	case format.CommitEntry:
		return "commit", e.Commit + " " + e.Text, yellow
	case format.StopEntry:
		return "stop", joined(phrase.Stop(e), e.Text), dim
	}
	return phrase.Safe(string(e.Kind)), cmp.Or(e.Path, e.Text), cyan
}
