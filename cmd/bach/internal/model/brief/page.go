package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// A block is a line of a briefing, with its quotation.
type block struct {
	section int
	write   func(size int) string // given the bytes that its stored text may take; never empty
	wants   []want
	kind    kind
	rank    int // the lower goes first among blocks of equal priority
	// introduces are the blocks that it announces. If none of them gets room, its text is replaced by
	// alone, which is shorter or empty.
	introduces []*block // not nil in an introduction
	alone      string

	size int
	text string // as written at size; empty while it has no room
}

// A kind is the noun that omitted blocks are counted under, and the command that shows them.
type kind struct{ noun, command string }

var (
	noKind      = kind{}
	userKind    = kind{"message", "bach trail"}
	taskKind    = kind{"open task", "bach task list"}
	noteKind    = kind{"note", "bach memory read"}
	commitKind  = kind{"commit", "git log"}
	forkKind    = kind{"other fork", "bach status"}
	lineKind    = kind{"work tree", "bach status"}
	pieceKind   = kind{"other piece", "bach work"}
	sessionKind = kind{"session", "bach sessions"}
)

// A page is the blocks that compete for room, under their headings.
type page struct {
	title     string
	onlyWords bool // the work has no trail here, only what its piece keeps
	headings  []string
	blocks    []*block
	hidden    map[kind]int // left out from the start
	closing   string
	howTo     string // the last lines, on how to record more
}

func (p *page) heading(text string) { p.headings = append(p.headings, text) }

func (p *page) add(k kind, write func(size int) string, wants ...want) *block {
	b := &block{section: len(p.headings) - 1, write: write, wants: wants, kind: k}
	p.blocks = append(p.blocks, b)
	return b
}

// fact adds a line that cannot be shortened. Stored text in it is safe already.
func (p *page) fact(w priority, text string, args ...any) *block {
	line := "- " + fmt.Sprintf(text, args...) + "\n"
	return p.add(noKind, func(int) string { return line }, want{w, 1})
}

// quote adds stored text after a label.
func (p *page) quote(k kind, label, text string, wants ...want) *block {
	return p.add(k, func(size int) string { return quoted(label, phrase.Shorten(text, size)) }, wants...)
}

func (p *page) hide(k kind, n int) {
	if n == 0 {
		return
	}
	if p.hidden == nil {
		p.hidden = map[kind]int{}
	}
	p.hidden[k] += n
}

// escape passes all that the page is going to say through a function.
func (p *page) escape(with func(string) string) {
	p.closing = with(p.closing)
	for _, b := range p.blocks {
		write := b.write
		b.write = func(size int) string { return with(write(size)) }
	}
}

// layout grants the wants in order of priority, as far as they fit.
func (p *page) layout(budget int) string {
	if len(p.blocks)+len(p.hidden) == 0 {
		return ifFits(p.howTo, budget)
	}
	closing := ifFits(p.closing+p.howTo, budget/5)
	if closing == "" {
		closing = ifFits(p.howTo, budget/5)
	}
	// Room for saying what is left out is set aside only if something is.
	text, counted := p.fill(budget, closing, 0)
	if len(text) > budget {
		text, counted = p.fill(budget, closing, min(len(counted)+40, budget/4))
	}
	if len(text) > budget {
		more := ifFits("Left out: more (`bach brief --budget 9000`).\n", budget-len(text)+len(counted))
		text = strings.Replace(text, counted, more, 1)
	}
	return text
}

func ifFits(text string, room int) string {
	if len(text) > room {
		return ""
	}
	return text
}

// fill returns the page, and its line that counts what is left out, for which reserve bytes are kept.
func (p *page) fill(budget int, closing string, reserve int) (text, counted string) {
	type grant struct {
		*block
		want
	}
	var grants []grant
	for _, b := range p.blocks {
		b.size, b.text = 0, ""
		for _, w := range b.wants {
			grants = append(grants, grant{b, w})
		}
	}
	slices.SortStableFunc(grants, func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.rank, b.rank))
	})
	used, open := len(p.title)+1+len(closing)+reserve, make([]bool, len(p.headings))
	for _, g := range grants {
		room := g.priority.limit(budget) - used
		head := 0
		if !open[g.section] {
			head = len(p.headingLine(g.section))
		}
		if room <= head {
			continue
		}
		before := len(g.text)
		if g.grow(g.want, room-head) {
			used, open[g.section] = used+head+len(g.text)-before, true
		}
	}
	var out strings.Builder
	out.WriteString(p.title)
	for _, b := range p.blocks {
		if b.text != "" && b.introducesNothing() {
			b.text = b.alone
		}
		if b.text != "" && open[b.section] {
			out.WriteString(p.headingLine(b.section))
			open[b.section] = false
		}
		out.WriteString(b.text)
	}
	counted = p.leftOut()
	return out.String() + "\n" + counted + closing, counted
}

func (b *block) introducesNothing() bool {
	return b.introduces != nil && !slices.ContainsFunc(b.introduces, func(next *block) bool { return next.text != "" })
}

func (p *page) headingLine(section int) string {
	if p.headings[section] == "" {
		return ""
	}
	return "\n## " + p.headings[section] + "\n"
}

// grow gives a block the size it wants or, if that would still be readable, the room that is left. It
// reports whether the block grew.
func (b *block) grow(w want, room int) bool {
	least := max(b.size+1, min(w.size, 160))
	if w.priority == vital {
		least = max(b.size+1, min(w.size, 24))
	}
	for size := w.size; size >= least; {
		text := b.write(size)
		over := len(text) - len(b.text) - room
		if over <= 0 {
			b.size, b.text = size, text
			return true
		}
		size = min(size, len(text)) - max(over, size/16)
	}
	return false
}

func (p *page) leftOut() string {
	var parts []string
	for _, k := range []kind{userKind, taskKind, noteKind, commitKind, forkKind, pieceKind, sessionKind, lineKind} {
		n := p.hidden[k]
		for _, b := range p.blocks {
			if b.kind == k && b.text == "" {
				n++
			}
		}
		if k == userKind && p.onlyWords {
			k.command = "bach snapshot show --json"
		}
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s (`%s`)", phrase.Count(n, k.noun), k.command))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Left out: " + strings.Join(parts, ", ") + ".\n"
}

const howToRecord = "For later sessions: `bach task add \"TITLE\"` and `bach task done ID` keep tasks; " +
	"`bach memory write \"TEXT\"` keeps a finding, and " + phrase.BriefingEnd

const howToSave = "The next session learns of this one through the tools `save`, `task` and `note`.\n"
