package copilot

import (
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// anyKey is the LIKE pattern that matches every task's key.
const anyKey = "%"

// rowsWhere returns an item for each row or group of rows that a condition picks,
// or false if the condition is too complex to interpret.
func rowsWhere(condition clause) (rows []session.Item, ok bool) {
	if inner, ok := condition.inside(); ok {
		condition = inner
	}
	if len(condition) == 0 {
		return []session.Item{{Key: anyKey, Where: new(session.TaskFilter)}}, true
	}
	for _, alternative := range condition.split("or") {
		var p conjunction
		for _, comparison := range alternative.split("and") {
			if !p.narrow(comparison) {
				return nil, false
			}
		}
		rows = append(rows, p.rows()...)
	}
	return rows, true
}

// A conjunction is the filter that comparisons joined by AND make up.
type conjunction struct {
	keys    []string
	pattern bool // the keys are for LIKE
	where   session.TaskFilter
}

func (p *conjunction) narrow(comparison clause) bool {
	values, like, negated := compared(comparison)
	if len(values) == 0 {
		return false
	}
	switch column := comparison[0].name(); {
	case column == "id" && negated && !like:
		p.where.Except = append(p.where.Except, values...)
	case column == "id" && !negated && p.keys == nil:
		p.keys, p.pattern = values, like
	case column == "title" && !negated && len(values) == 1 && p.where.Title == "":
		p.where.Title = values[0]
	case column == "status" && !like && p.where.Statuses == nil:
		all := []format.Status{format.Pending, format.InProgress, format.Blocked, format.Done}
		p.where.Statuses = slices.DeleteFunc(all, func(s format.Status) bool {
			return negated == slices.ContainsFunc(values, func(word string) bool { return host.StatusOf(word) == s })
		})
		return len(p.where.Statuses) > 0
	default:
		return false
	}
	return true
}

// compared returns the literals that a column is compared with, and how.
func compared(comparison clause) (values []string, like, negated bool) {
	rest := comparison[1:]
	negated = rest.starts("not")
	if negated {
		rest = rest[1:]
	}
	if len(rest) < 2 {
		return nil, false, false
	}
	if list, ok := rest[1:].values(); ok && rest.starts("in") {
		return list, false, negated
	}
	like, unequal := rest.starts("like"), rest.starts("!=") || rest.starts("<>")
	if value, ok := rest[1:].value(); ok && (like || unequal || rest.starts("=") || rest.starts("==")) {
		return []string{value}, like, negated || unequal
	}
	return nil, false, false
}

func (p *conjunction) rows() (rows []session.Item) {
	if p.keys == nil {
		p.keys, p.pattern = []string{anyKey}, true
	}
	for _, key := range p.keys {
		row := session.Item{Key: key}
		if where := p.where; p.pattern || where.Title != "" || where.Statuses != nil || where.Except != nil {
			row.Where = &where
		}
		rows = append(rows, row)
	}
	return rows
}
