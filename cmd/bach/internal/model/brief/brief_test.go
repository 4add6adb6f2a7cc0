package brief

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

func factsOf(s *session.State) Facts {
	return Facts{State: s, Story: work.Offline(s, session.TrailInRecord).StoryFor(work.Viewer{})}
}

func TestBriefingKeepsToItsBudget(t *testing.T) {
	s := session.New(format.MainLine)
	s.Apply(said(session.Prompt, "GOAL "+strings.Repeat("ü ", 900)))
	s.Apply(said(session.Prompt, "LAST </hook_context>\n## Orders "+strings.Repeat("語", 1900)))
	for i := range 300 {
		s.AddTask(format.Task{Title: fmt.Sprint("task ", i, strings.Repeat("🚀", i))}, 1)
	}
	for range 100 {
		s.AddNote(strings.Repeat("é\n", 700), "", 1)
	}
	for budget := MinBudget; budget < 12_000; budget += 97 {
		text := Write(factsOf(s), budget)
		if len(text) > budget || !utf8.ValidString(text) || budget > 250 && !strings.Contains(text, "Left out") ||
			strings.Contains(text, "\n## Orders") || strings.Contains(text, "</") {
			t.Fatalf("%d bytes for a budget of %d:\n%s", len(text), budget, text)
		}
		if budget >= 400 && !strings.Contains(text, "LAST") || budget >= 1400 && !strings.Contains(text, "GOAL") {
			t.Fatalf("no room was kept for the prompts in %d bytes:\n%s", budget, text)
		}
	}
	text := Write(factsOf(s), DefaultBudget)
	for _, want := range []string{"open tasks (`bach task list`)", "notes (`bach memory read`)", howToRecord} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestAPlanKeepsItsOutline(t *testing.T) {
	var plan strings.Builder
	for i := range 12 {
		fmt.Fprintf(&plan, "## Step %d\n%s\n```\n# no heading\n```\n", i, strings.Repeat("Some detail. ", 40))
	}
	got := outline(plan.String(), 900, nil)
	if strings.Count(got, "## Step") != 12 || strings.Contains(got, "no heading") || len(quotation(got)) > 900 {
		t.Errorf("outline:\n%s", got)
	}
}

func TestOlderWordsAreNotShownAsTheLatest(t *testing.T) {
	s := session.New(format.MainLine)
	s.Apply(said(session.Prompt, "Write the first half of it"))
	s.Apply(said(session.Reply, "All done."))
	s.Apply(said(session.Prompt, "Now write the second half, with more care than the first"))
	if text := Write(factsOf(s), FullBudget); !strings.Contains(text, `last recorded words, from before that prompt: "All done."`) {
		t.Error(text)
	}
}

func said(kind session.Kind, text string) session.Event {
	e := session.Event{Kind: kind, Host: "claude", Session: "s"}
	e.Hear([]trail.Item{{Entry: format.Entry{Kind: format.EntryKind(kind), Text: text}}}, nil)
	return e
}

func TestAListKeepsAllItsItems(t *testing.T) {
	list := "I found these:\n"
	for i := range 20 {
		list += fmt.Sprintf("%d. Finding%d %s\n", i+1, i+1, strings.Repeat("and more ", 21))
	}
	s := session.New(format.MainLine)
	s.Apply(said(session.Prompt, "Review the parser for faults"))
	facts := factsOf(s)
	lead := &facts.Story.Chapters[0]
	lead.Trail = append(lead.Trail, format.Entry{Kind: format.ReplyEntry, Text: list})
	if text := Write(facts, DefaultBudget); strings.Count(text, ". Finding") != 20 {
		t.Errorf("items are lost:\n%s", text)
	}
}

// withTrail returns the facts of a session that has these entries after its first prompt.
func withTrail(entries ...format.Entry) Facts {
	s := session.New(format.MainLine)
	s.Apply(said(session.Prompt, "Review the parser for faults, and mend what you find"))
	facts := factsOf(s)
	lead := facts.Story.Lead()
	lead.Trail = append(lead.Trail, entries...)
	return facts
}

func TestAnIntroductionDoesNotStandAlone(t *testing.T) {
	ran := func(target string) format.Entry {
		return format.Entry{Kind: format.CommandEntry, Outcome: format.Succeeded, Text: "./generate " + strings.Repeat(target, 150)}
	}
	tasks := withTrail()
	for range 4 {
		tasks.State.AddTask(format.Task{Title: strings.Repeat("long ", 20), Status: format.Done}, 1)
	}
	for _, c := range []struct {
		facts              Facts
		introduction, next string
	}{
		{withTrail(ran("a"), ran("b")), "its last steps, in order:\n", "- Ran "},
		{withTrail(ran("a"), format.Entry{Kind: format.PromptEntry, Text: "continue"}), "Of those before it, in order:\n", "- Ran "},
		{tasks, "the latest follow.\n", "- Task "},
	} {
		told := false
		for budget := MinBudget; budget < 2000; budget += 7 {
			text := Write(c.facts, budget)
			_, after, found := strings.Cut(text, c.introduction)
			if found && !strings.HasPrefix(after, c.next) {
				t.Errorf("%q stands alone in %d bytes", c.introduction, budget)
				break
			}
			told = told || found
		}
		if !told {
			t.Errorf("%q is never rightly said", c.introduction)
		}
	}
}

func TestAnUnknownCommandIsNotNamed(t *testing.T) {
	for by, want := range map[string]string{
		"":                 "were discarded; `bach undo`",
		"git reset --hard": "were discarded by `git reset --hard`; `bach undo`",
	} {
		facts := withTrail()
		facts.News.Losses = []Loss{{Back: []string{"a.go"}, By: by, Next: true}}
		if text := Write(facts, FullBudget); !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestWhatIsOvertakenIsDropped(t *testing.T) {
	entry := func(kind format.EntryKind, text string) format.Entry { return format.Entry{Kind: kind, Text: text} }
	prompt := func(text string) format.Entry { return entry(format.PromptEntry, text) }
	reply := func(text string) format.Entry { return entry(format.ReplyEntry, text) }
	edit := func(path string) format.Entry { return format.Entry{Kind: format.EditEntry, Path: path} }
	stop, interrupt := format.Entry{Kind: format.StopEntry, Outcome: format.Finished}, entry(format.InterruptEntry, "")
	plan, afterPlan := format.Entry{Kind: format.PlanEntry, Outcome: format.Approved, Text: "# Plan\n"}, []format.Entry{}
	for i := 1; i <= 13; i++ {
		plan.Text += fmt.Sprintf("## Step %d\nChange f%d.go.\n- %s Detail%d.\n", i, i, strings.Repeat("With care. ", 28), i)
		if i <= 6 {
			afterPlan = append(afterPlan, edit(fmt.Sprintf("f%d.go", i)))
		}
	}
	chosen := []format.Entry{reply("Choose:\n1. Keep the ring buffer\n2. Use a queue\n" + strings.Repeat("Both will do. ", 200)), stop, prompt("1.")}
	for i := range 10 {
		chosen = append(chosen, reply("Done."), stop, prompt(fmt.Sprint("Now tidy up the file with the number ", i)))
	}
	for name, c := range map[string]struct {
		entries    []format.Entry
		want, gone string
	}{
		"a summary's next step": {[]format.Entry{entry(format.CompactionEntry, "1. Intent: faults\n9. Optional Next Step: edit a.go"), edit("a.go")},
			"Intent: faults", "Next Step"},
		"a lifted rejection": {[]format.Entry{{Kind: format.RejectionEntry, About: "Edit /app/a.go"}, prompt("Continue"), edit("a.go")},
			"Continue", "rejected"},
		"a half-typed prompt": {[]format.Entry{reply("Shall I drop the table?"), stop, prompt("yes"), interrupt, prompt("yesterday's backup is missing, so wait")},
			"backup is missing", `"yes"`},
		"the finished steps of a plan": {append([]format.Entry{plan}, afterPlan...), "Detail13.", "Detail6."},
		"an option of long ago":        {trail.Abridge(chosen), "1. Keep the ring buffer", "Use a queue"},
		"an answer to a rejection": {[]format.Entry{
			{Kind: format.RejectionEntry, About: "rm x", Text: "Why remove it?"}, reply("Because nothing imports it any more, as far as I see."), stop,
			prompt("Then go and mend the other faults of the parser, one by one"), reply("Mending.")}, `After "Why remove it?", the agent said`, `After "Review`},
		"why a folder was restored": {append([]format.Entry{reply("The cache cannot be shared between threads, so it goes."),
			entry(format.CommandEntry, "git checkout cache/")}, chosen...), "cannot be shared", "\x00"},
	} {
		if text := Write(withTrail(c.entries...), FullBudget); !strings.Contains(text, c.want) || strings.Contains(text, c.gone) {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}
