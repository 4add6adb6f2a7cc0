//go:build unix

package laws

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/storage/store"
	"bach/format"
	"bach/format/durable"
)

// An earlier release imported a hand-off as a snapshot with an origin, and left its sessions unmarked.
func TestAnUnmarkedHandOffIsNeverToldAsTheUsers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	w.hook("theirs", "UserPromptSubmit", "prompt", "Now mend the parser please")
	w.edit("theirs", "parser.go", "mended")
	id := gjson.Get(w.bach("snapshot", "create", "--json"), "id").Raw
	const warning = "by another person"
	if told := w.bach("resume", "--dry-run", "theirs"); strings.Contains(told, warning) {
		t.Fatalf("the user's own work is told as another's:\n%s", told)
	}

	p := must(w.project(durable.Disk{}))
	handed := must(p.Get(id)).Snapshot
	handed.Line, handed.Origin = format.HandOffLine, "elsewhere"
	must(0, p.WithStore(func(st *store.Store) error {
		_, err := st.Save(handed)
		return err
	}))
	if told := w.bach("resume", "--dry-run", "theirs"); !strings.Contains(told, warning) {
		t.Errorf("it is told as the user's:\n%s", told)
	}
}
