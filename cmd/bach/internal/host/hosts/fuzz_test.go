package hosts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Whatever a payload or a transcript holds, what is made of it fits a snapshot.
func FuzzHosts(f *testing.F) {
	for _, path := range must(filepath.Glob("../../../../../testscript/testdata/hosts/*/*.json*")) {
		rows := slices.Collect(strings.Lines(string(must(os.ReadFile(path)))))
		for i := 0; i < len(rows); i += 8 {
			if text := strings.Join(rows[i:min(i+3, len(rows))], ""); len(text) < 4000 {
				f.Add(text)
			}
		}
	}
	f.Add(`{"session_id":"s","hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"cd . &&\npython3 -c \"print(1 << 4)\nprint(2)\""}}`)
	root := f.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "COPILOT_HOME", "QWEN_HOME", "QWEN_RUNTIME_DIR", "PATH"} {
		f.Setenv(name, root)
	}
	setting := host.Setting{Tree: worktree.Tree{Root: root}, Now: 1}
	f.Fuzz(func(t *testing.T, text string) {
		for _, h := range hosts.All() {
			s := session.New(format.MainLine)
			var records []trail.Record
			if feed, err := host.Read([]*host.Host{h}, strings.NewReader(text), "t.jsonl", setting); err == nil {
				e := feed.Event("s", 1)
				s.Apply(e)
				records = append(records, e.Record)
			}
			if m, err := h.Receive(strings.NewReader(text)); err == nil {
				if e, ok := m.Event(setting, root); ok {
					s.Apply(e)
					records = append(records, e.Record)
				}
			}
			s.Touch("other", h.Name, "", 1).Goal = "Other work" // so that the rules which compare sessions run too
			s.SortSession("other")
			trails := func(session.Session) []format.Entry { return trail.Flatten(records) }
			if _, err := json.Marshal(records); err != nil {
				t.Fatalf("%s: what it said cannot be logged: %v", h.Name, err)
			}
			data, err := s.Snapshot(format.Header{Type: format.Auto}).Encode()
			if err == nil {
				_, err = format.Decode(data)
			}
			if told := brief.Write(brief.Facts{State: s, Story: work.Offline(s, trails).StoryFor(work.Viewer{})}, brief.FullBudget); err != nil || len(told) > brief.FullBudget {
				t.Fatalf("%s: %v, and %d bytes", h.Name, err, len(told))
			}
		}
	})
}
