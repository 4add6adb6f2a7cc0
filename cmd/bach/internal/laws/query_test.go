//go:build unix

package laws

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/format/durable"
)

// This is tried with a piece that git shows to be merged, and a session that has stopped in mid-turn.
func TestAQueryChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	w.sh("git add -A; git commit -qm all; git switch -q main; git merge -q on-some-text")
	w.hook("first", "Stop", "last_assistant_message", "Done.")
	w.hook("cut", "UserPromptSubmit", "prompt", "Now mend the parser please")
	for _, opts := range []txn.Options{{}, {Audience: txn.ToPerson, AllLines: true}} {
		must(0, txn.View(must(w.project(durable.Disk{})), opts, func(tx *txn.Tx) error {
			before := must(format.Marshal(tx.State))
			for name, query := range map[string]func(){
				"Summaries": func() { tx.Board().Ranked(tx.Board().Summaries(), "") },
				"Story":     func() { tx.Story(work.Viewer{Session: "cut"}) },
				"Leading":   func() { tx.Board().Leading() },
				"Unsaved":   func() { tx.Unsaved() },
				"Gather":    func() { briefing.Gather(tx, briefing.Request{Viewer: "cut", Newcomer: true}) },
				"News":      func() { travel.ClassifyArrivals(tx, must(tx.Store())) },
			} {
				if query(); !bytes.Equal(before, must(format.Marshal(tx.State))) {
					t.Fatalf("%s changes the state", name)
				}
			}
			return nil
		}))
	}
}

func TestAPromptWithAutomaticSyncReadsEachRuleOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	w.bach("redact", "some-text")
	w.bach("sync", "../cloud", "--auto")
	time.Sleep(50 * time.Millisecond) // a folder that has only just changed is read again
	var reads atomic.Int64
	p := must(w.project(durable.Disk{Fault: func(step durable.Step, path string) error {
		if step == durable.Read && strings.Contains(path, "redact") && strings.HasSuffix(path, ".json") {
			reads.Add(1)
		}
		return nil
	}}))
	must(hook.Record(p, session.Event{Kind: session.Prompt, Host: "claude", Session: "first"}))
	if reads.Load() != 1 {
		t.Errorf("the one rule was read %d times", reads.Load())
	}
}
