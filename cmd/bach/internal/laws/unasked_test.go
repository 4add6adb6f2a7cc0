//go:build unix

package laws

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// An apply has replaced an edit, and bach has kept all uncommitted files for its undo.
func TestFilesThatNobodySentStayHere(t *testing.T) {
	t.Parallel()
	const private = "never asked to travel"
	w := newWorld(t, "some-text")
	if len(w.holding("a/.bach", private)) == 0 {
		t.Fatal("the scenario has no safety snapshot with edits")
	}
	w.bach("sync", "--remote", "origin", "--save")
	w.bach("sync", "../cloud", "--auto")
	w.bach("sync", "../b")
	for _, leaving := range []string{"cloud", "b", "a/.bach/snapshots", "a/.git/bach-remotes"} {
		if files := w.holding(leaving, private); len(files) > 0 {
			t.Errorf("it has left, by %s", files)
		}
	}
	w.bach("snapshot", "apply", gjson.Get(w.bach("snapshot", "list", "--all", "--json"), `#(notes%"The edits before*").id`).Raw)
	if strings.Contains(w.sh("cat shared.txt"), "and in b") {
		t.Error("the safety snapshot does not undo the apply")
	}
}

// dryRuns has arguments for each command that takes --dry-run.
var dryRuns = map[string][][]string{
	"resume": {{}, {"../work.tar.zst"}}, "handoff": {{}, {"-o", "../other.tar.zst"}}, "redact": {{"some-text"}, {"--from", "first"}},
	"sync": {{"../cloud"}, {"../new", "--with-changes"}, {"--remote", "origin"}, {"../b", "--auto"}}, "undo": {{}}, "rewind": {{"c1"}},
	"snapshot load": {{"from b"}}, "snapshot apply": {{"from b"}}, "snapshot delete": {{"from b"}}, "snapshot trash": {{"--empty"}},
	"snapshot prune": {{"--keep-last", "1"}}, "task delete": {{"3"}}, "task done": {{"3"}}, "memory delete": {{"1"}},
	"check": {{"--repair"}}, "task edit": {{"3", "--title", "x"}}, "task priority": {{"3", "P1"}}, "memory clear": {{}},
	"hooks install": {{"claude"}, {"codex", "--global"}}, "hooks uninstall": {{"claude"}}, "work done": {{"first"}},
}

// This is tried in a project that has something to mend and to replay, and in a clone that has no .bach.
func TestADryRunChangesNoFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+( [a-z]+)?)  `).FindAllStringSubmatch(w.bach("help", "all"), -1) {
		if strings.Contains(w.bach(strings.Fields("help "+match[1])...), "  --dry-run") {
			names = append(names, match[1])
		}
	}
	if slices.Sort(names); !slices.Equal(names, slices.Sorted(maps.Keys(dryRuns))) {
		t.Errorf("those that take --dry-run are %q", names)
	}
	w.edit("first", "unreplayed.txt", "more")
	w.sh(`git clone -q ../origin.git ../c; rm .bach/stamp .bach/snapshots/index.json`)
	before := w.digest(".")
	for name, lists := range dryRuns {
		for _, args := range lists {
			args = slices.Concat(strings.Fields(name), args, []string{"--dry-run"})
			w.bach(args...)
			w.in("c").try(args...)
			after := w.digest(".")
			if changed := differing(before, after); len(changed) > 0 {
				t.Errorf("%s changes %s", args, changed)
			}
			before = after
		}
	}
	if preview := w.in("c").bach("resume", "../work.tar.zst", "--dry-run"); !strings.Contains(preview, "Begin with") {
		t.Errorf("without a .bach the preview is %s", preview)
	}
}
