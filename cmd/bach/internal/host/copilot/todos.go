package copilot

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

// todos records what a call of the sql tool did to the task list. A hook and the
// transcript must agree on that, so it goes by the statements. Where they leave a
// doubt it asks the database, and reports whether that answered.
func todos(f *host.Feed, c host.Call) (asked bool) {
	if database := c.Arg("database"); database != "" && database != "session" {
		return false
	}
	e := effectOf(c)
	if e.unsure {
		if list, ok := readDatabase(sessionFile(f.ID, "session.db")); ok {
			e, asked = list, true
		}
	}
	for _, change := range e.changes {
		f.Change(change.Kind, change.Items...)
	}
	return asked
}

func effectOf(c host.Call) (e effect) {
	statements := lex(c.Arg("query")).split(";")
	if c.Failed { // the statements before the bad one took effect
		_, rest, _ := strings.Cut(c.Output, "\nCompleted ")
		count, _, _ := strings.Cut(rest, " ")
		done, _ := strconv.ParseUint(count, 10, 16) // 0 if the output has no count: none was completed
		statements = statements[:min(int(done), len(statements))]
	}
	for _, statement := range statements {
		if statement.starts("rollback") {
			return effect{unsure: true}
		}
		e.statement(statement)
	}
	return e
}

// readDatabase returns the changes that make the task list match the database, or false if sqlite3 fails.
func readDatabase(path string) (e effect, ok bool) {
	const (
		timeout = 300 * time.Millisecond
		query   = `SELECT json_group_array(json_object('id', coalesce(id, title), 'title', title, ` +
			`'description', description, 'status', status,
			'needs', json((SELECT json_group_array(depends_on) FROM todo_deps WHERE todo_id = todos.id)))) FROM todos`
	)
	if !host.Exists(path) {
		return e, false
	}
	path, _ = filepath.Abs(path) // or it could pass for an option; on an error it is "", and the query fails
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sqlite3", "-batch", "-readonly", "-init", os.DevNull, path, query)
	cmd.WaitDelay = timeout / 6
	out, err := cmd.Output()
	rows := gjson.ParseBytes(out)
	if err != nil || !rows.IsArray() {
		return e, false
	}
	gone := &session.TaskFilter{Except: host.Keys(rows.Get("#.id"))}
	e.add(session.UpdateTask, session.Item{Key: anyKey, Removed: true, Where: gone})
	for _, row := range rows.Array() {
		e.upsert(host.Task(row.Get("id").String(), row, "title"))
	}
	for _, row := range rows.Get("#(needs.#>0)#").Array() {
		e.add(session.UpdateTask, session.Item{Key: row.Get("id").String(), WaitsFor: host.Keys(row.Get("needs"))})
	}
	return e, true
}
