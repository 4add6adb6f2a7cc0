package copilot

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

const planned = "INSERT INTO todos (id, title) VALUES ('a', 'A'), ('b-1', 'B'), ('b-2', 'C'); UPDATE todos SET status = 'in_progress' WHERE id = 'a';"

// Each query runs on "A in_progress, B pending, C pending".
var queryCases = []struct {
	query, want string
	unsure      bool
}{
	{query: "-- it's next\ninsert into \"todos\" (title, `id`, created_at) values ('Don''t; stop (yet)', \"d\", datetime('now')) /* ; */", want: "A in_progress, B pending, C pending, Don't; stop (yet) pending"},
	{query: "INSERT INTO main.todos VALUES (4, 'D', NULL, 'blocked', 0, 0); UPDATE todos SET title = 'E' WHERE id = 4", want: "A in_progress, B pending, C pending, E blocked"},
	{query: "INSERT OR REPLACE INTO todos (id, title, status) VALUES ('a', 'Z', 'done'), ('d', 'D', 'done')", want: "Z done, B pending, C pending, D done"},
	{query: "INSERT OR IGNORE INTO todos (id, title) VALUES ('a', 'Z'), ('d', 'D')", want: "A in_progress, B pending, C pending, D pending"},
	{query: "INSERT INTO todos (id, title, status) VALUES ('a', 'Z', 'done'), ('d', 'D', 'blocked') ON CONFLICT(id) DO UPDATE SET status = excluded.status", want: "A done, B pending, C pending, D blocked"},
	{query: "BEGIN; UPDATE todos SET status='done', updated_at=datetime('now','utc') WHERE id IN ('a','b-2') RETURNING *; END; DELETE FROM todos WHERE id='b-1'", want: "A done, C done"},
	{query: "UPDATE todos SET status = 'done'", want: "A done, B done, C done"},
	{query: "UPDATE todos SET status = 'done' WHERE status = 'in_progress'", want: "A done, B pending, C pending"},
	{query: "UPDATE todos SET status = 'blocked' WHERE id LIKE 'b-%' AND id <> 'b-1' AND status != 'done'", want: "A in_progress, B pending, C blocked"},
	{query: "UPDATE todos SET status = 'done' WHERE (title = 'B' OR todos.id = 'a')", want: "A done, B done, C pending"},
	{query: "UPDATE todos SET status = CASE id WHEN 'a' THEN 'done' WHEN 'b-1' THEN 'in_progress' ELSE status END WHERE id IN ('a', 'b-1')", want: "A done, B in_progress, C pending"},
	{query: "UPDATE todos SET status = CASE WHEN id IN ('a', 'b-2') THEN 'done' ELSE 'blocked' END", want: "A done, B blocked, C done"},
	{query: "DELETE FROM todo_deps; DELETE FROM todos; INSERT INTO todos (id, title) VALUES ('a', 'Z')", want: "Z pending"},
	{query: "DELETE FROM todos WHERE id = 'd'; DELETE FROM todos WHERE id NOT IN ('a'); INSERT INTO todos (id, title) VALUES ('d', 'D')", want: "A in_progress, D pending"},
	{query: "SELECT * FROM todos; INSERT INTO notes (id, title) VALUES ('d', 'todos'); DELETE FROM notes WHERE id IN (SELECT id FROM todos)", want: "A in_progress, B pending, C pending"},
	{query: "UPDATE todos SET status = 'done' WHERE id = (SELECT min(id) FROM todos)", want: "A in_progress, B pending, C pending", unsure: true},
	{query: "UPDATE todos SET status = 'blocked', description = description || '!' WHERE id = 'a'", want: "A blocked, B pending, C pending", unsure: true},
	{query: "INSERT INTO todos (id, title) SELECT id, name FROM files", want: "A in_progress, B pending, C pending", unsure: true},
}

func sqlCall(query string) host.Call {
	input, _ := sjson.Set("{}", "query", query)
	return host.Call{Name: "sql", Input: gjson.Parse(input)}
}

func tasksAfter(c host.Call) string {
	var f host.Feed
	tool(&f, c)
	var s session.State
	s.Apply(session.Event{Kind: session.Tool, Host: "copilot", Session: "s", At: 1, Tasks: f.Tasks})
	var tasks []string
	for _, task := range s.Tasks {
		tasks = append(tasks, task.Title+" "+strings.Replace(string(task.Status), "completed", "done", 1))
	}
	return strings.Join(tasks, ", ")
}

func TestTasksFollowTheStatements(t *testing.T) {
	for _, c := range queryCases {
		call := sqlCall(planned + c.query)
		if got, unsure := tasksAfter(call), effectOf(call).unsure; got != c.want || unsure != c.unsure {
			t.Errorf("%s\ngives %q, unsure %v; want %q, %v", c.query, got, unsure, c.want, c.unsure)
		}
	}
}

func TestAStopWaitsForItsRowsButNotLong(t *testing.T) {
	path := filepath.Join(t.TempDir(), transcriptName)
	start := time.Now()
	if awaitRows(path, start); time.Since(start) < 100*time.Millisecond || time.Since(start) > time.Second {
		t.Errorf("it waited %v for rows that never came", time.Since(start))
	}
}

func FuzzQuery(f *testing.F) {
	for _, c := range queryCases {
		f.Add(c.query)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, change := range effectOf(sqlCall(planned + text)).changes {
			if len(change.Items) != 1 || change.Kind == session.CreateTask && change.Items[0].Where != nil {
				t.Errorf("%q gives the change %+v", text, change)
			}
		}
		tasksAfter(sqlCall(planned + text))
		if got := lex("'" + strings.ReplaceAll(text, "'", "''") + "';"); len(got) != 2 || got[0].text != text {
			t.Errorf("the literal %q is read as %+v", text, got)
		}
	})
}

func FuzzShell(f *testing.F) {
	f.Add("boom\n<shellId: 1 completed with exit code 3>", 0)
	f.Add("<command started in background with shellId: 0>", 127)
	f.Fuzz(func(t *testing.T, printed string, code int) {
		shellOf(printed)
		if s := shellOf(fmt.Sprintf("%s\n<shellId: 7 completed with exit code %d>", printed, code)); s.id != "7" || !s.exited || s.code != code {
			t.Errorf("after %q, exit code %d is read as %+v", printed, code, s)
		}
	})
}
