package host

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// isWrapper reports whether hosts and editors put their own text in a tag of this
// name. Users paste markup too, so an unknown tag stays.
func isWrapper(name string) bool {
	if strings.HasPrefix(name, "ide_") || strings.HasPrefix(name, "hook_") { // a web page's own tags have hyphens
		return true
	}
	name = strings.ReplaceAll(name, "_", "-")
	has := func(match func(string, string) bool, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return match(name, part) })
	}
	return has(strings.HasPrefix, "system-reminder", "system-instruction", "system-notification",
		"local-command-", "bash-std", "user-prompt-submit-hook", "turn-aborted", "current-datetime") ||
		has(strings.HasSuffix, "task-notification", "agent-notification", "session-message",
			"teammate-message", "session-context", "environment-context", "user-instructions")
}

var hookFeedback = phrase.Pattern(`^[A-Z][A-Za-z]+ hook (feedback|blocking error)[^\n]*:\s`)

// Typed returns what the user typed of a user-role message, without the text that the host added.
func Typed(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if notice, ok := strings.CutPrefix(text, "[SYSTEM NOTIFICATION"); ok {
		// Its prose ends at the tag that it introduces, or else with its paragraph.
		if at := strings.Index(notice, "\n<"); at >= 0 {
			text = notice[at:]
		} else {
			_, notice, _ = strings.Cut(strings.ReplaceAll(notice, "\r", ""), "]")
			_, text, _ = strings.Cut(strings.TrimSpace(notice), "\n\n")
		}
	}
	if hookFeedback().MatchString(text) {
		return ""
	}
	_, attached, _ := strings.Cut(text, "<system_instruction>\nThe user has attached these files")
	text = strings.TrimSpace(unwrap(text))
	attached, _, _ = strings.Cut(attached, "</")
	if strings.Contains(attached, "\n- ") { // they may be all of the request
		text += "\nAttached:" + attached[strings.Index(attached, "\n- "):]
	}
	noticeTrailers := []string{"Read the output file to retrieve the result:", "Full transcript available at:"}
	for _, trailer := range noticeTrailers {
		if strings.HasPrefix(text, trailer) {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	if strings.HasPrefix(text, "# Context from my IDE setup:") ||
		strings.HasPrefix(text, "# Files mentioned by the user:") {
		_, text, _ = strings.Cut(text, "## My request")
		_, text, _ = strings.Cut(text, ":")
	}
	return strings.TrimSpace(text)
}

// unwrap removes the wrappers that start a line or end the text. One that is
// mentioned within a sentence is the user's.
func unwrap(text string) string {
	var kept strings.Builder
	for blank := true; ; {
		before, rest, found := strings.Cut(text, "<")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		line := before[strings.LastIndexByte(before, '\n')+1:]
		blank = (blank || len(line) < len(before)) && strings.TrimSpace(line) == ""
		name := rest[:max(0, strings.IndexAny(rest[:min(len(rest), 40)], "> "))]
		if isWrapper(name) || strings.HasPrefix(rest, "channel source=") {
			after, closed := afterElement(rest, name)
			if closed && (blank || strings.TrimSpace(after) == "") ||
				!closed && strings.TrimSpace(kept.String()) == "" && !strings.HasPrefix(rest, name+"> ") {
				text = after
				continue
			}
		}
		kept.WriteByte('<')
		text, blank = rest, false
	}
}

// afterElement returns what follows a wrapper, whose content may quote its own tags. A wrapper around a third
// party's message ends only at the last closing tag, as the sender may have put one in to pass text off as the
// user's.
func afterElement(text, name string) (after string, closed bool) {
	opening, closing := "<"+name, "</"+name+">"
	if strings.HasSuffix(name, "notification") || strings.HasSuffix(name, "message") || name == "channel" {
		end := strings.LastIndex(text, closing)
		if end < 0 {
			return "", false
		}
		return text[end+len(closing):], true
	}
	_, after, closed = strings.Cut(text, closing)
	for {
		between, rest, again := strings.Cut(after, closing)
		if !again || strings.Contains(between, opening) {
			return after, closed
		}
		after = rest
	}
}

// Between returns the text of the first element of that name, or "".
func Between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside)
}

// cutPlan takes the plan out of a prompt that a host wrote to start on one.
func cutPlan(text string) (prompt, plan string) {
	first, rest, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "Implement the following plan") &&
		!strings.HasPrefix(first, "PLEASE IMPLEMENT THIS PLAN") {
		return text, ""
	}
	plan, rest, _ = strings.Cut(rest, "If you need specific details from before")
	if _, feedback, ok := strings.Cut(rest, "User feedback on this plan:"); ok {
		first += "\n" + strings.TrimSpace(feedback)
	}
	return first, plan
}

// cutBriefing removes bach's briefing from a prompt. If nothing is left, it returns [phrase.CarryOn].
func cutBriefing(text string) (prompt string, briefed bool) {
	before, rest, found := strings.Cut(text, strings.TrimSpace(phrase.BriefingTitle))
	end := strings.LastIndex(rest, strings.TrimSpace(phrase.BriefingEnd))
	if !found || end < 0 {
		return strings.TrimPrefix(text, phrase.AskFirst), false
	}
	after := rest[end+len(strings.TrimSpace(phrase.BriefingEnd)):]
	return cmp.Or(strings.TrimSpace(strings.TrimSpace(before)+after), phrase.CarryOn), true
}
