package hosts_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

var sessions = flag.String("sessions", "", "transcripts of Claude Code whose briefings are checked too, as a pattern")

var (
	quotedLine = regexp.MustCompile(`^- (.*?): "(.*)"( \(whole: .*\))?$|^- ()"(.*)"( \(whole: .*\))?$`)
	pointer    = regexp.MustCompile("`bach trail (\\S+) --step (\\d+)`")
	stepNumber = regexp.MustCompile(`^\[(\d+)\] `)
	cutMark    = regexp.MustCompile(`\[…\]|…`)
)

// A quotation is stored text in a briefing, with the words around it.
type quotation struct{ label, text string }

func quotationsOf(briefing string) (all []quotation) {
	label := ""
	for line := range strings.Lines(strings.ReplaceAll(briefing, `<\/`, "</")) {
		line = strings.TrimSuffix(line, "\n")
		text, isQuoted := strings.CutPrefix(line, "  > ")
		if first, ok := strings.CutPrefix(line, "- > "); ok {
			label, text, isQuoted, all = "", first, true, append(all, quotation{})
		}
		switch m := quotedLine.FindStringSubmatch(line); {
		case isQuoted:
			all[len(all)-1].text += text + "\n"
		case m != nil:
			all = append(all, quotation{m[1] + m[3] + m[6], m[2] + m[5]})
		default:
			label = strings.TrimPrefix(line, "- ")
			all = append(all, quotation{label: label})
		}
	}
	return all
}

func plain(text string) string {
	return strings.Join(strings.Fields(strings.Join(phrase.Lines(text), " ")), " ")
}

// isIn reports whether the runs of a quotation are in a text, in their order.
func (q quotation) isIn(text string) bool {
	text = plain(text)
	for _, run := range cutMark.Split(q.text, -1) {
		for line := range strings.Lines(run) { // blank lines and rules are left out
			_, rest, found := strings.Cut(text, plain(line))
			if text = rest; !found {
				return false
			}
		}
	}
	return true
}

// mayBeOf reports whether a label attributes its quotation to an entry.
func (q quotation) mayBeOf(e format.Entry) bool {
	label := regexp.MustCompile("`` .*? ``|`.*?`|\".*\"").ReplaceAllString(q.label, "")
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(label, word) })
	}
	switch {
	case says("output", "failed"):
		return e.Output != ""
	case says("subagent"):
		return e.Kind == format.ReportEntry
	case says("summary"):
		return e.Kind == format.CompactionEntry
	case says("stands for"):
		return e.Kind == format.InstructionEntry
	case says("agent's", "gent said"):
		return e.Kind == format.ReplyEntry
	case says("pproved plan", "The plan", "headings"):
		return e.Kind == format.PlanEntry
	}
	return trail.FromUser(e)
}

// checkQuotations holds the briefing's laws: each quotation is in the source that it is attributed to, each cut is
// marked, and each pointer prints what was cut.
func checkQuotations(t *testing.T, p *project.Project, transcript string) (quoted, pointed int) {
	facts := must(briefing.Brief(p, ""))
	if facts.Story.Lead() == nil {
		return 0, 0
	}
	entries := must(status.Trail(p, status.TrailQuery{Session: facts.Story.Lead().ID})).Trail
	whole := map[int]format.Entry{}
	for _, budget := range []int{900, 1500, 2500, brief.FullBudget} {
		for _, q := range quotationsOf(brief.Write(*facts, budget)) {
			if q.text == "" || strings.HasPrefix(q.label, "Task ") || strings.HasPrefix(q.label, "Note") {
				continue
			}
			quoted++
			sources := slices.DeleteFunc(slices.Clone(entries), func(e format.Entry) bool {
				number := stepNumber.FindStringSubmatch(q.label)
				return !q.mayBeOf(e) || number != nil && number[1] != strconv.Itoa(e.Step) || !q.isIn(e.Text) && !q.isIn(e.Output)
			})
			isWhole := func(e format.Entry) bool { return plain(e.Text) == plain(q.text) || plain(e.Output) == plain(q.text) }
			isCut := !slices.ContainsFunc(sources, isWhole)
			if len(sources) == 0 || isCut && !cutMark.MatchString(q.text) {
				t.Errorf("%s: in %d bytes, this is not its source, whole or with marks: %+v", transcript, budget, q)
			}
			m := pointer.FindStringSubmatch(q.label)
			if m == nil {
				if isCut && len(q.text) > 100 && !strings.Contains(q.label, "headings") {
					t.Errorf("%s: in %d bytes, this is cut and has no pointer: %+v", transcript, budget, q)
				}
				continue
			}
			pointed++
			step := must(strconv.Atoi(m[2]))
			if whole[step].Step == 0 {
				whole[step] = must(status.Trail(p, status.TrailQuery{Session: m[1], Step: step})).Trail[0]
			}
			if e := whole[step]; !q.isIn(e.Text) && !q.isIn(e.Output) && e.Output != "" == q.mayBeOf(format.Entry{Output: "x"}) {
				t.Errorf("%s: %s prints %+v, and not %+v", transcript, m[0], e, q)
			}
		}
	}
	return quoted, pointed
}

// checkOutputs asks for each call's output, which must be found, and have the lines that the trail has kept of it.
func checkOutputs(t *testing.T, p *project.Project) (shown int) {
	for _, e := range must(status.Trail(p, status.TrailQuery{})).Trail {
		if !host.HasOutput(e) {
			continue
		}
		view := must(status.Trail(p, status.TrailQuery{Step: e.Step}))
		switch got := view.Trail[0]; {
		case strings.Contains(view.Notice, "keeps none"), strings.Contains(view.Notice, "no output"):
		case strings.Contains(view.Notice, "withheld") && strings.Contains(e.Text, "env |") && e.Output == "":
		case view.Notice != "" && e.Kind != format.EditEntry: // which may be a subagent's
			t.Errorf("step %d, %+v: %s", e.Step, e, view.Notice)
		case !(quotation{text: e.Output}).isIn(got.Output):
			t.Errorf("step %d has kept %q, and shows %q", e.Step, e.Output, got.Output)
		default:
			shown++
		}
	}
	return shown
}

var longWords = regexp.MustCompile(`(Add a greeting|Fix the failing add test)`)

func TestABriefingQuotesTrulyAndPointsToTheRest(t *testing.T) {
	t.Setenv("GIT_CEILING_DIRECTORIES", must(filepath.EvalSymlinks(os.TempDir())))
	t.Setenv("HOME", t.TempDir())
	quoted, pointed := 0, 0
	follow := func(tr trial, id, text string) *project.Project {
		tr.write(text)
		must(hook.Record(tr.project(), session.Event{Kind: session.Start, Host: tr.Host, Session: id, Transcript: tr.transcript}))
		return tr.project()
	}
	shown := map[string]int{}
	for _, dir := range must(filepath.Glob(*recordings)) {
		r := recording{dir: dir}
		must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &r))
		t.Run(filepath.Base(dir), func(t *testing.T) {
			tr := r.trial(t)
			p := follow(tr, tr.want.Session, longWords.ReplaceAllString(tr.file(tr.name), "$1"+strings.Repeat(", and more", 150)))
			q, n := checkQuotations(t, p, dir)
			quoted, pointed, shown[r.Host] = quoted+q, pointed+n, shown[r.Host]+checkOutputs(t, p)
		})
	}
	for _, path := range must(filepath.Glob(*sessions)) {
		tr := trial{T: t, recording: recording{Host: "claude"}, root: t.TempDir(), transcript: filepath.Join(t.TempDir(), "s.jsonl")}
		q, n := checkQuotations(t, follow(tr, "s", string(must(os.ReadFile(path)))), path)
		quoted, pointed = quoted+q, pointed+n
	}
	t.Logf("%d quotations, %d pointers; outputs shown: %v", quoted, pointed, shown)
	for name, n := range shown {
		if n == 0 && name != "cursor" {
			t.Errorf("no output of %s is shown", name)
		}
	}
	if pointed < 20 {
		t.Errorf("only %d pointers were tried", pointed)
	}
}

func TestAStepKeepsItsNumberWhenResultsComeInAnotherOrder(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	tr := trial{T: t, root: t.TempDir(), transcript: filepath.Join(t.TempDir(), "s.jsonl")}
	row := func(kind, content string) string {
		return fmt.Sprintf(`{"type":%q,"sessionId":"s","timestamp":"2026-03-03T12:00:00Z","message":{"content":%s}}`+"\n", kind, content)
	}
	text := row("user", `"Build it in three ways"`)
	for _, id := range []string{"slow", "quick", "quickest"} {
		text += row("assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":"./%[1]s"}}]`, id))
	}
	must(hook.Record(tr.project(), session.Event{Kind: session.Start, Host: "claude", Session: "s", Transcript: tr.transcript}))
	for _, id := range []string{"quickest", "quick", "slow"} {
		text += row("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":"out of %[1]s"}]`, id))
		tr.write(text)
		steps := must(status.Trail(tr.project(), status.TrailQuery{Session: "s"})).Trail
		if got := lines(steps[1:], func(e format.Entry) string { return e.Text }); got != "./slow\n./quick\n./quickest\n" {
			t.Errorf("after the result of %s, the steps are\n%s", id, got)
		}
	}
	if got := must(status.Trail(tr.project(), status.TrailQuery{Session: "s", Step: 2})).Trail[0].Output; got != "out of slow" {
		t.Errorf("step 2 has the output %q", got)
	}
}
