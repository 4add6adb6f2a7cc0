package pieces_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/pieces"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

var (
	weeks     = flag.Int("weeks", 8, "how many working weeks to generate")
	firstWeek = flag.Int("first-week", 0, "the seed of the first")
)

// A job is a true piece of work. All that the user says for it, other than to go on, has a word of its own.
type job struct {
	name, branch, dir string
	said, corrections []string
	sessions          []*agent // latest last
	dirty, stashed    bool
	commits           bool
}

// A week knows the true pieces, and counts how often bach does.
type week struct {
	*world
	*tally
	open []*job // the last is the one that the person has in mind
	all  []*job
}

type tally struct{ starts, led, exact, corrections int }

// TestGeneratedWeeks holds the laws of pieces over random weeks of work.
func TestGeneratedWeeks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a POSIX shell")
	}
	var sum tally
	for seed := *firstWeek; seed < *firstWeek+*weeks; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			w := &week{world: newWorld(t, seed), tally: &sum}
			missed := sum.starts - sum.led
			for range 14 {
				w.episode()
			}
			if t.Failed() || *weeks == 1 && missed < sum.starts-sum.led {
				t.Log(strings.Join(w.story, "\n"))
			}
		})
	}
	t.Logf("of %d starts, the true piece led in %d, and had all of its prompts and no others in %d; %d corrections were due",
		sum.starts, sum.led, sum.exact, sum.corrections)
	if sum.led*100 < sum.starts*95 {
		t.Errorf("the true piece led in only %d of %d starts", sum.led, sum.starts)
	}
}

func (w *week) episode() {
	if len(w.open) == 0 {
		w.beginFeature()
		return
	}
	switch j, n := w.open[len(w.open)-1], w.IntN(100); {
	case n < 34:
		w.goOn(j)
	case n < 44:
		w.ask(j)
	case n < 59:
		w.fixUrgently(j)
	case n < 66:
		w.workBeside(j)
	case n < 73:
		w.changeMachine(j)
	case n < 81:
		w.rewriteBranch(j)
	case n < 87 && j.branch != "main":
		w.commit(j, nil)
		w.beginFeature()
	default:
		w.land(j)
	}
	w.checkNoneIsFinishedEarly()
}

func (w *week) newJob(kind, dir string) *job {
	j := &job{name: w.word(kind), dir: dir}
	j.branch, w.all = j.name, append(w.all, j)
	return j
}

// say gives a prompt for a job, with a new word where the pattern has %s.
func (w *week) say(a *agent, j *job, pattern string) *hook.Briefing {
	j.sessions = append(slices.DeleteFunc(j.sessions, func(old *agent) bool { return old == a }), a)
	if strings.Contains(pattern, "%s") {
		j.said = append(j.said, w.word("said"))
		pattern = fmt.Sprintf(pattern, j.said[len(j.said)-1])
	}
	return a.prompt(pattern)
}

func (w *week) request() string {
	return w.oneOf("add an exporter for %s with tests", "bau bitte einen Import für %s ein", "ajoute la page %s au site",
		"给 %s 加一个导出功能，并写好测试", "can u do the %s thing we talked about?", "сделай поддержку формата %s", "%s support pls")
}

func (w *week) followUp() string {
	return w.oneOf("back to %s. the golden test is failing", "jetzt noch die Doku für %s", "ahora falta validar %s también",
		"%s のテストがまだ落ちているので直して", "hm %s still broken??", "next: %s", "continue with %s and then the docs")
}

func (w *week) bareGoOn() string {
	return w.oneOf("continue", "go on", "weiter", "继续", "ok", "sigue", "contnue", "y", "lanjutkan", "keep going pls")
}

func (w *week) correct(a *agent, j *job) {
	w.say(a, j, w.oneOf("no!! never touch %s", "nein, %s bitte nicht benutzen", "不要改 %s 这个文件", "dont use %s",
		"stop, pas de %s ici", "why did you add %s? take it out"))
	j.corrections = append(j.corrections, j.said[len(j.said)-1])
}

func (w *week) change(a *agent, j *job) {
	a.edit(fmt.Sprint(j.name, w.IntN(3), ".txt"))
	j.dirty = true
}

// run runs a command line by the agent's hand, if there is one, or else by the person's.
func (w *week) run(a *agent, j *job, line string) {
	if a != nil {
		a.run(line)
	} else {
		w.sh(j.dir, line)
	}
}

func (w *week) commit(j *job, a *agent) {
	if j.dirty {
		w.run(a, j, "git add "+j.name+"*.txt && git commit -m "+j.name)
		j.dirty, j.commits = false, true
	}
}

// work plays the rest of a session whose first prompt has been given. It may be cut off at any point.
func (w *week) work(a *agent, j *job, mayBeCutAtOnce bool) {
	for turns := 1 + w.IntN(3); ; turns-- {
		if mayBeCutAtOnce && w.chance(8) {
			w.cutOff(a)
			return
		}
		w.change(a, j)
		if mayBeCutAtOnce = true; w.chance(12) {
			w.cutOff(a)
			return
		}
		if w.chance(25) {
			w.commit(j, a)
		}
		if a.reply(); turns == 1 {
			break
		}
		if w.chance(60) {
			w.correct(a, j)
		} else {
			w.say(a, j, w.followUp())
		}
	}
}

func (w *week) cutOff(a *agent) {
	if w.chance(50) {
		a.hitLimit()
	} else {
		a.kill()
	}
}

// next starts a session where the person has a job in mind, and checks what it is told.
func (w *week) next(j *job) *agent {
	source := "startup"
	if last := j.sessions[len(j.sessions)-1]; !last.over && w.chance(35) {
		source = "clear"
		last.exit("clear")
	} else if !last.over && w.chance(50) {
		last.exit("exit")
	} else if !last.over && (last.process == nil || w.chance(90)) {
		last.kill() // the terminal is closed
	}
	a, facts := w.start(j.dir, source, w.chance(60))
	if facts != nil && len(facts.Forks) > 0 { // as the briefing says
		must(snapshot.Load(w.project(j.dir), snapshot.LoadRequest{Ref: fmt.Sprint(facts.Forks[0].ID), Merge: true}))
		facts.Facts = must(briefing.Brief(w.project(j.dir), ""))
		facts.Text = brief.Write(*facts.Facts, brief.FullBudget)
	}
	w.check(j, facts)
	return a
}

func (w *week) check(j *job, facts *hook.Briefing) {
	text := facts.Text
	prompts := ""
	for _, c := range facts.Story.Chapters {
		for _, e := range c.Trail {
			if e.Kind == format.PromptEntry {
				prompts += e.Text + "\n"
			}
		}
	}
	said := regexp.MustCompile(`said\d+x`).FindAllString(prompts, -1)
	isOwn := func(word string) bool { return slices.Contains(j.said, word) }
	w.starts++
	switch {
	case facts.Story.Piece == nil || !slices.Contains(said, j.said[len(j.said)-1]) || !isOwn(said[len(said)-1]):
		w.tell("MISSED: %s does not lead, but %v", j.name, said)
		w.Logf("%s does not lead", j.name)
	case slices.Equal(slices.Compact(slices.Sorted(slices.Values(said))), slices.Sorted(slices.Values(j.said))):
		w.exact++
		fallthrough
	default:
		w.led++
	}
	for _, word := range j.corrections {
		if w.corrections++; !strings.Contains(text, word) {
			w.tell("MISSING: %s", word)
			w.Errorf("the correction %s of %s is not in the briefing:\n%s", word, j.name, text)
		}
	}
}

func (w *week) checkNoneIsFinishedEarly() {
	listed := must(pieces.List(w.project(w.machine), true))
	for _, j := range w.all {
		if !j.dirty && !j.stashed && !(j.branch != "main" && slices.Contains(w.open, j)) {
			continue
		}
		isOpen := func(s work.Summary) bool {
			return s.State != work.Done && slices.ContainsFunc(j.sessions, func(a *agent) bool { return slices.Contains(s.Sessions, a.id) })
		}
		if !slices.ContainsFunc(listed, isOpen) {
			w.Fatalf("%s is not open (dirty: %t, stashed: %t): %+v\n%s", j.name, j.dirty, j.stashed, listed, strings.Join(w.story, "\n"))
		}
	}
}

func (w *week) beginFeature() {
	j := w.newJob("feature", w.machine)
	w.sh(j.dir, "git checkout -q main")
	byAgent := w.chance(50)
	if len(w.open) == 0 && w.chance(25) {
		j.branch = "main"
	} else if !byAgent {
		w.sh(j.dir, "git checkout -qb "+j.branch)
	}
	a, _ := w.start(j.dir, "startup", w.chance(60))
	w.say(a, j, w.request())
	if j.branch != "main" && byAgent {
		if w.chance(30) { // it has begun on main
			w.change(a, j)
		}
		a.run("git checkout -b " + j.branch)
	}
	w.open = append(w.open, j)
	w.work(a, j, false)
}

func (w *week) goOn(j *job) {
	a := w.next(j)
	if w.chance(45) {
		w.say(a, j, w.bareGoOn())
	} else {
		w.say(a, j, w.followUp())
	}
	w.work(a, j, true)
}

func (w *week) ask(j *job) {
	a := w.next(j)
	a.prompt(w.oneOf("what does the makefile do?", "wo wird die Konfiguration gelesen", "explain the retry logic to me", "这个函数是做什么的？"))
	a.reply()
	a.exit("exit")
}

// fixUrgently makes a fix on another branch, in a new session or in the feature's, and merges it.
func (w *week) fixUrgently(j *job) {
	fix, a := w.newJob("fix", j.dir), j.sessions[len(j.sessions)-1]
	inWorkTree := w.chance(25)
	switch {
	case inWorkTree:
		fix.dir = w.machine + "-" + fix.name
		w.sh(w.machine, "git worktree add -q -b "+fix.branch+" "+fix.dir+" main")
		a, _ = w.start(fix.dir, "startup", true)
	case a.over || w.chance(60):
		a = w.next(j)
	}
	w.say(a, fix, w.oneOf("prod is down!! fix %s on a branch off main", "dringend: %s stürzt ab", "线上 %s 挂了，马上修一下", "fix %s now"))
	if !inWorkTree {
		if j.dirty && w.chance(70) {
			a.run("git stash -u")
			j.dirty, j.stashed = false, true
		}
		w.commit(j, a)
		a.run("git checkout -b " + fix.branch + " main")
	}
	w.change(a, fix)
	w.commit(fix, a)
	a.reply()
	if inWorkTree {
		a.exit("exit")
		return
	}
	w.merge(fix)
	w.checkNoneIsFinishedEarly()
	w.sh(j.dir, "git checkout -q "+j.branch)
	if j.stashed {
		w.sh(j.dir, "git stash pop -q")
		j.dirty, j.stashed = true, false
	}
	if w.chance(40) {
		w.say(a, j, w.followUp())
		w.work(a, j, false)
	} else {
		a.exit("exit")
	}
}

// workBeside has a second agent do a chore in the same work tree, while the feature's is still open.
func (w *week) workBeside(j *job) {
	first := j.sessions[len(j.sessions)-1]
	if first.over {
		w.goOn(j)
		return
	}
	chore := w.newJob("chore", j.dir)
	second, _ := w.start(j.dir, "startup", first.process != nil)
	w.say(second, chore, w.request())
	w.change(second, chore)
	second.reply()
	w.correct(first, j)
	w.change(first, j)
	w.say(second, chore, "commit %s and nothing else")
	w.commit(chore, second)
	second.reply()
	second.exit("exit")
	first.reply()
	chore.branch = "main" // it is not waited for
}

func (w *week) merge(j *job) {
	w.sh(j.dir, "git checkout -q main && "+fmt.Sprintf(w.oneOf(
		"git merge -q --no-ff -m merged %s", "git merge -q --squash %s && git commit -qm squashed",
		"git rebase -q main %[1]s && git checkout -q main && git merge -q --ff-only %[1]s", "git cherry-pick main..%s"), j.branch))
	if w.chance(40) {
		w.sh(j.dir, "git branch -qD "+j.branch+" && (git push -q origin :"+j.branch+" || true)")
	}
}

func (w *week) land(j *job) {
	last := j.sessions[len(j.sessions)-1]
	if last.over || !j.dirty && !j.commits {
		w.goOn(j)
		return
	}
	last.exit("exit")
	w.commit(j, nil)
	if j.branch != "main" {
		w.merge(j)
		for _, s := range must(pieces.List(w.project(w.machine), false)) {
			if s.Branch == j.branch && s.State == work.Waiting {
				w.Errorf("%s is merged, but its piece %s is open", j.name, s.ID)
			}
		}
	}
	if w.open = w.open[:len(w.open)-1]; len(w.open) > 0 {
		back := w.open[len(w.open)-1]
		back.dir = w.machine
		w.sh(j.dir, "git checkout -q "+back.branch)
	}
}

// rewriteBranch rebases a feature, or resets it to main, which does not finish it.
func (w *week) rewriteBranch(j *job) {
	if j.branch == "main" {
		return
	}
	w.commit(j, nil)
	if w.chance(60) {
		w.sh(j.dir, "git rebase -q main")
		return
	}
	w.sh(j.dir, "git reset -q --hard main")
	j.commits = false
}

// changeMachine pushes all branches, and copies the snapshot folder.
func (w *week) changeMachine(j *job) {
	w.commit(j, nil)
	for _, other := range w.all {
		for _, a := range other.sessions {
			if !a.over {
				a.exit("exit")
			}
			a.kill()
		}
	}
	must(resume.Resume(w.project(w.machine), resume.Request{}))
	must(resume.Shutdown(w.project(w.machine), ""))
	here, there := w.machine, filepath.Join(w.root, map[string]string{"a": "b", "b": "a"}[filepath.Base(w.machine)])
	before := w.openPieces()
	w.sh(here, "git push -qf --all origin && cp -R .bach/snapshots/. "+there+"/.bach/snapshots")
	w.goTo(there)
	w.sh(there, "git fetch -qp && git checkout -q --detach && for b in $(git for-each-ref --format='%(refname:lstrip=3)' refs/remotes); "+
		"do [ $b = HEAD ] || git worktree list | grep -q \"\\[$b\\]\" || git branch -qf $b origin/$b; done; git checkout -q "+j.branch)
	j.dir = there
	a := w.next(j)
	if after := w.openPieces(); !slices.Equal(before, after) {
		w.Errorf("the machines disagree on the open pieces:\n%v\n%v", before, after)
	}
	w.say(a, j, w.bareGoOn())
	w.work(a, j, true)
}

// openPieces returns those of the main checkout, each with its branch and its sessions.
func (w *week) openPieces() (all []string) {
	for _, s := range must(pieces.List(w.project(w.machine), false)) {
		if s.Root == "" && !w.isOfWorkTree(s) {
			all = append(all, fmt.Sprint(s.ID, " ", s.Branch, slices.Sorted(slices.Values(s.Sessions))))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func (w *week) isOfWorkTree(s work.Summary) bool {
	return slices.ContainsFunc(w.all, func(j *job) bool { return j.branch == s.Branch && strings.HasSuffix(j.dir, j.name) })
}
