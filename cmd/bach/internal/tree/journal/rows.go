package journal

import (
	"bach/cmd/bach/internal/tree/edits"
)

// A Row is a record as it is listed.
type Row struct {
	Record
	Files          []string // that it changed, without the ignored ones
	Added, Removed int      // lines
	Lost           []string
	Untold         bool // all that it lost is minor
}

// shown returns the files of a step's row.
func (s step) shown() []string {
	return filter(s.Changed, func(name string) bool { return !s.isIgnored(name) && !isFolder(name) })
}

// Rows returns the prompts and the steps that changed files, oldest first. With paths, it returns only the rows at
// which a file at or below one of them changed, ignored or not. If newest is not 0, only so many have their lines
// counted.
func (j *Journal) Rows(only []string, newest int) (rows []Row) {
	var steps []step
	for s := range j.steps() {
		row := Row{Record: s.Record, Files: s.shown(), Untold: len(s.Lost) > 0}
		for _, name := range names(s.Lost) {
			if rank := s.Lost[name].Rank; rank != Incidental && (len(only) == 0 || within(only, name)) {
				row.Lost, row.Untold = append(row.Lost, name), row.Untold && rank != ""
			}
		}
		isMark := s.Kind == Prompt || s.Kind == WayBack || len(s.Snapshots) > 0 || s.Moved || s.Gap || s.Point == 1
		if len(only) > 0 {
			row.Files, isMark = filter(s.Changed, func(name string) bool { return within(only, name) }), false
		}
		if isMark || len(row.Files)+len(row.Lost) > 0 {
			rows, steps = append(rows, row), append(steps, s)
		}
	}
	from, read := 0, j.reader(true)
	if newest > 0 {
		from = max(0, len(rows)-newest)
	}
	for i := from; i < len(rows); i++ {
		for _, name := range rows[i].Files {
			read.want(name, steps[i].before[name], steps[i].after[name])
		}
	}
	for i := from; i < len(rows); i++ {
		for _, name := range rows[i].Files {
			before, heldBefore := read.file(name, steps[i].before[name])
			after, heldAfter := read.file(name, steps[i].after[name])
			if heldBefore && heldAfter && !before.IsBinary() && !after.IsBinary() {
				was, is := exactLines(withoutCR(before)), exactLines(withoutCR(after))
				rows[i].Added, rows[i].Removed = rows[i].Added+is.minus(was).count(), rows[i].Removed+was.minus(is).count()
			}
		}
	}
	return rows
}

func withoutCR(f *edits.File) *edits.File { return &edits.File{Data: withLF(f.Bytes())} }
