package render

import "strings"

// A cell is safe text in one colour.
type cell struct {
	text  string
	color ink
}

// A column says how its cells are laid out.
type column struct {
	title string
	right bool
	// While the last column is cramped, the columns with a dropOrder above 0 are dropped, highest first.
	dropOrder int
}

const (
	gutter  = "  "
	cramped = 24 // cells
)

// table aligns the rows, and on a terminal cuts the last column to fit.
func (p *Page) table(columns []column, rows [][]cell) {
	header := make([]cell, len(columns))
	for i, c := range columns {
		header[i] = cell{c.title, dim}
	}
	rows = append([][]cell{header}, rows...)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], width(c.text))
		}
	}
	last := len(columns) - 1
	used := p.makeRoom(columns, widths)
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row[:last] {
			switch pad := strings.Repeat(" ", max(0, widths[i]-width(c.text))); {
			case widths[i] == 0:
			case columns[i].right:
				line.WriteString(pad + p.paint(c.color, c.text) + gutter)
			default:
				line.WriteString(p.paint(c.color, c.text) + pad + gutter)
			}
		}
		text := line.String()
		if row[last].text == "" {
			text = strings.TrimRight(text, " ")
		}
		p.WriteString(text + p.paint(row[last].color, p.clip(row[last].text, used)) + "\n")
	}
}

// makeRoom zeroes the widths of the columns to drop, and returns the cells used
// before the last column.
func (p *Page) makeRoom(columns []column, widths []int) int {
	last := len(columns) - 1
	for {
		used, drop := 0, -1
		for i, w := range widths[:last] {
			if w == 0 {
				continue
			}
			used += w + len(gutter)
			if columns[i].dropOrder > 0 && (drop < 0 || columns[i].dropOrder > columns[drop].dropOrder) {
				drop = i
			}
		}
		if p.Width == 0 || drop < 0 || used+min(widths[last], cramped) <= p.Width {
			return used
		}
		widths[drop] = 0
	}
}
