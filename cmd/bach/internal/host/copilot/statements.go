package copilot

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// An effect is what SQL does to the todos, as far as its text tells.
type effect struct {
	changes []session.ListChange
	unsure  bool // the SQL may do more than changes says
}

var columnsOf = map[string][]string{
	"todos":     {"id", "title", "description", "status", "created_at", "updated_at"},
	"todo_deps": {"todo_id", "depends_on"},
}

func (e *effect) add(kind session.Kind, it session.Item) {
	e.changes = append(e.changes, session.ListChange{Kind: kind, Items: []session.Item{it}})
}

func (e *effect) statement(c clause) {
	mentioned := slices.ContainsFunc(c, func(t token) bool { return t.name() == "todos" })
	c, _, _ = c.cut("returning")
	switch {
	case c.starts("insert"), c.starts("replace"):
		e.insert(c)
	case !mentioned:
	case c.starts("update"):
		if head, rest, _ := c.cut("set"); slices.ContainsFunc(head, func(t token) bool { return t.name() == "todos" }) {
			sets, condition, _ := rest.cut("where")
			e.update(sets, e.rows(condition), nil)
		}
	case c.starts("delete", "from") && len(c) > 2 && c[2].name() == "todos",
		c.starts("drop", "table") && c[len(c)-1].name() == "todos":
		_, condition, _ := c.cut("where")
		for _, row := range e.rows(condition) {
			// With a Where, the removal applies only to a task that exists now, not to a later one of that key.
			row.Removed, row.Where = true, cmp.Or(row.Where, new(session.TaskFilter))
			e.add(session.UpdateTask, row)
		}
	case c.starts("with"):
		writes := func(t token) bool { return t.is("insert") || t.is("update") || t.is("delete") }
		e.unsure = e.unsure || slices.ContainsFunc(c, writes)
	}
}

func (e *effect) rows(condition clause) []session.Item {
	rows, ok := rowsWhere(condition)
	e.unsure = e.unsure || !ok
	return rows
}

func (e *effect) insert(c clause) {
	verb, c, _ := c.cut("into")
	if len(c) == 0 || columnsOf[c[0].name()] == nil {
		return
	}
	table := c[0].name()
	head, c, found := c[1:].cut("values")
	e.unsure = e.unsure || !found && table == "todos"
	columns := columnsOf[table]
	if named, ok := head.inside(); ok {
		columns = nil
		for _, column := range named.split(",") {
			columns = append(columns, column[0].name())
		}
	}
	tuples, conflict, _ := c.cut("on")
	for _, tuple := range tuples.split(",") {
		inner, _ := tuple.inside()
		row := map[string]string{}
		for i, part := range inner.split(",") {
			if i < len(columns) {
				row[columns[i]] = e.value(columns[i], part)
			}
		}
		if table == "todos" {
			e.insertTodo(row, verb.starts("replace") || verb.starts("insert", "or", "replace"), conflict)
		} else {
			e.add(session.UpdateTask, session.Item{Key: row["todo_id"], WaitsFor: []string{row["depends_on"]}})
		}
	}
}

func (e *effect) insertTodo(row map[string]string, replace bool, conflict clause) {
	it := session.Item{
		Key:         cmp.Or(row["id"], row["title"]),
		Title:       row["title"],
		Description: row["description"],
		Status:      cmp.Or(host.StatusOf(row["status"]), format.Pending),
	}
	if replace {
		e.upsert(it)
		return
	}
	it.IfNew = true
	if _, sets, upsert := conflict.cut("set"); upsert {
		sets, _, conditional := sets.cut("where")
		e.unsure = e.unsure || conditional
		e.update(sets, []session.Item{{Key: it.Key, Where: new(session.TaskFilter)}}, row)
	}
	e.add(session.CreateTask, it)
}

// upsert creates the task, or updates the one that has its key.
func (e *effect) upsert(it session.Item) {
	fresh := it
	fresh.IfNew = true
	e.add(session.CreateTask, fresh)
	e.add(session.UpdateTask, it)
}

// value returns "" for an expression, which leaves a field as it is.
func (e *effect) value(column string, c clause) string {
	value, ok := c.value()
	unchanged := len(c) == 1 && c[0].name() == column
	e.unsure = e.unsure || !ok && !unchanged && slices.Contains(columnsOf["todos"][:4], column)
	return value
}

// update applies assignments to rows. excluded is the row that an upsert could not insert.
func (e *effect) update(sets clause, rows []session.Item, excluded map[string]string) {
	fields := map[string]string{}
	for _, set := range sets.split(",") {
		column := set[0].name()
		switch _, value, _ := set.cut("="); {
		case column == "id":
			e.unsure = true
		case column == "status" && value.starts("case"):
			e.cases(value, rows)
		case len(value) == 1 && !value[0].literal && strings.HasPrefix(value[0].text, "excluded."):
			fields[column] = excluded[value[0].name()]
		default:
			fields[column] = e.value(column, value)
		}
	}
	for _, row := range rows {
		row.Title, row.Description, row.Status = fields["title"], fields["description"], host.StatusOf(fields["status"])
		if row.Title+row.Description != "" || row.Status != "" {
			e.add(session.UpdateTask, row)
		}
	}
}

// cases applies a CASE that chooses each row's status by its ID.
func (e *effect) cases(c clause, rows []session.Item) {
	c, _, _ = c[1:].cut("end")
	c, otherwise, hasElse := c.cut("else")
	subject, c, _ := c.cut("when")
	var named []string
	for _, arm := range c.split("when") {
		condition, result, _ := arm.cut("then")
		if len(subject) > 0 {
			condition = slices.Concat(subject, clause{{text: "="}}, condition)
		}
		for _, picked := range e.rows(condition) {
			i := slices.IndexFunc(rows, func(row session.Item) bool {
				return row.Key == picked.Key || row.Key == anyKey
			})
			if picked.Where != nil || i < 0 {
				e.unsure, hasElse = true, false
				continue
			}
			named = append(named, picked.Key)
			e.setStatus(session.Item{Key: picked.Key, Where: rows[i].Where}, result)
		}
	}
	for _, row := range rows {
		if !hasElse || e.unsure || slices.Contains(named, row.Key) {
			continue
		}
		if row.Where != nil {
			where := *row.Where
			where.Except, row.Where = slices.Concat(where.Except, named), &where
		}
		e.setStatus(row, otherwise)
	}
}

func (e *effect) setStatus(row session.Item, to clause) {
	row.Status = host.StatusOf(e.value("status", to))
	if row.Status != "" {
		e.add(session.UpdateTask, row)
	}
}
