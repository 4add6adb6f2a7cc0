package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
)

func TestCuttingLeavesNoPartOfASecret(t *testing.T) {
	padding := strings.Repeat("ü", session.MaxCaptured-12)
	key := " ghp_" + strings.Repeat("Z", 36) + " "
	for _, got := range []string{capture(padding + key + padding), ending(padding + key + padding)} {
		if strings.Contains(got, "Z") || utf8.RuneCountInString(got) != session.MaxCaptured {
			t.Errorf("got %q", got)
		}
	}
}

func TestTranscripts(t *testing.T) {
	const (
		call   = `{"type":"assistant","sessionId":"s","cwd":"/p/sub","message":{"usage":{"input_tokens":%d},"content":[{"type":"tool_use","id":"%[1]d","name":%q,"input":%s}]}}` + "\n"
		result = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%d","is_error":%v,"content":%q}]}}` + "\n"
	)
	for name, c := range map[string]struct{ rows, want string }{
		"claude: a huge line, failures, unknown rows and a torn end": {
			fmt.Sprintf(call, 1, "Write", `{"file_path":"/p/sub/a.go"}`) + fmt.Sprintf(call, 2, "Edit", `{"file_path":"/p/failed.go"}`) +
				fmt.Sprintf(result, 2, true, "") + fmt.Sprintf(result, 1, false, strings.Repeat("x", 15<<20)) + "{\"type\":\"novel\"}\nnot JSON\n" +
				`{"type":"user","message":{"content":[{"type":"text","text":"goal"}]}}` + "\n" +
				`{"type":"assistant","message":{"usage":{"input_tokens":99}`,
			"claude s goal [sub/a.go] [] 2",
		},
		"codex: an older version, elsewhere": {
			`{"type":"session_meta","payload":{"id":"s","cwd":"/other"}}
			{"type":"event_msg","payload":{"type":"user_message","message":"goal"}}
			{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","call_id":"1","input":"*** Update File: a\n*** Move to: b\n+*** Add File: c"}}
			{"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"1","output":"Success. Updated the following files"}}
			{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"input_tokens":5}}}}
			{"type":"event_msg","payload":{"type":"token_count","info":null}}`,
			"codex s goal [b a] [] 5",
		},
		"gemini: the tracker": {
			`{"sessionId":"s","projectHash":"h"}
			{"id":"1","type":"user","content":"goal"}
			{"id":"2","type":"gemini","tokens":{"input":7},"toolCalls":[` +
				`{"id":"a","name":"tracker_create_task","status":"success","args":{"title":"t"},"result":[{"functionResponse":{"response":{"output":"Created task k1: t"}}}]},` +
				`{"id":"b","name":"tracker_update_task","status":"success","args":{"id":"k1","status":"blocked"}},` +
				`{"id":"c","name":"write_file","status":"scheduled","args":{"file_path":"never"}}]}`,
			"gemini s goal [] [t:blocked] 7",
		},
	} {
		s, _, err := ReadTranscript(strings.NewReader(c.rows), worktree.Tree{Root: "/p"}, 1)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var files, tasks []string
		for _, f := range s.Files {
			files = append(files, f.Path)
		}
		for _, task := range s.Tasks {
			tasks = append(tasks, task.Title+":"+string(task.Status))
		}
		x := s.Sessions[0]
		if got := fmt.Sprintln(x.Host, x.ID, x.Goal, files, tasks, *x.Tokens); got != c.want+"\n" {
			t.Errorf("%s: %s", name, got)
		}
		path := filepath.Join(t.TempDir(), "transcript")
		os.WriteFile(path, []byte(c.rows), 0o600)
		if tokens := Tokens(x.Host, path); tokens == nil || *tokens != *x.Tokens {
			t.Errorf("%s: the tail gives other tokens: %v", name, tokens)
		}
	}
}
