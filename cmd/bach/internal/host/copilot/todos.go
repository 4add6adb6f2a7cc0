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
		if list, ok := stored(sessionFile(f.ID, "session.db")); ok {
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
	if c.Failed { // those before the bad one stand
		_, rest, _ := strings.Cut(c.Output, "\nCompleted ")
		count, _, _ := strings.Cut(rest, " ")
		done, _ := strconv.ParseUint(count, 10, 16)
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

// stored returns the changes that make the task list what the database has, if sqlite3 can tell.
func stored(path string) (e effect, ok bool) {
	const (
		patience = 300 * time.Millisecond
		query    = `SELECT json_group_array(json_object('id', coalesce(id, title), 'title', title, 'description', description, 'status', status,
			'needs', json((SELECT json_group_array(depends_on) FROM todo_deps WHERE todo_id = todos.id)))) FROM todos`
	)
	if !host.Exists(path) {
		return e, false
	}
	path, _ = filepath.Abs(path) // or it could pass for an option
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sqlite3", "-batch", "-readonly", "-init", os.DevNull, path, query)
	cmd.WaitDelay = patience / 6
	out, err := cmd.Output()
	rows := gjson.ParseBytes(out)
	if err != nil || !rows.IsArray() {
		return e, false
	}
	e.add(session.UpdateTask, session.Item{Key: anyKey, Removed: true, Where: &session.TaskFilter{Except: host.Keys(rows.Get("#.id"))}})
	for _, row := range rows.Array() {
		e.put(host.Task(row.Get("id").String(), row, "title"))
	}
	for _, row := range rows.Get("#(needs.#>0)#").Array() {
		e.add(session.UpdateTask, session.Item{Key: row.Get("id").String(), WaitsFor: host.Keys(row.Get("needs"))})
	}
	return e, true
}
