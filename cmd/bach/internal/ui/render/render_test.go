package render

import (
	"strings"
	"testing"

	"bach/cmd/bach/internal/app/items"
	"bach/format"
)

func TestTableFitsTheTerminal(t *testing.T) {
	var rows []format.Row
	for _, text := range []string{"plain", "日本語", "👩‍💻🇪🇸", "e\u0301"} {
		h := format.Header{Type: format.Manual, Origin: text, Name: "|" + strings.Repeat(text, 60)}
		rows = append(rows, format.Row{Header: h, Hash: format.Hash{1}})
	}
	for _, cells := range []int{40, 61, 80, 0} {
		p := Page{Width: cells}
		p.Rows(rows)
		lines := strings.Split(strings.TrimSuffix(p.String(), "\n"), "\n")
		for _, line := range lines[1:] {
			before, _, _ := strings.Cut(line, "|")
			if width(before) != strings.Index(lines[0], "ABOUT") || cells > 0 && width(line) > cells || cells == 0 && strings.Contains(line, "…") {
				t.Errorf("at width %d:\n%s", cells, &p)
			}
		}
	}
}

func TestColourOnlyWhenAsked(t *testing.T) {
	for _, color := range []bool{true, false} {
		p := Page{Color: color}
		if p.Tasks([]items.Task{{Task: format.Task{ID: 1, Title: "\x1b[31m"}}}); strings.Contains(p.String(), "\x1b") != color {
			t.Errorf("colour %v: %q", color, &p)
		}
	}
}

func TestABriefingIsWrappedAtWordsOnATerminalOnly(t *testing.T) {
	const text = "## Request\n- The user said: one two three four five six seven\n  > eight nine ten eleven twelve thirteen\n- https://example.invalid/a/very/long/address/that/stays/whole\n"
	const want = "\x1b[1m## Request\x1b[0m\n- The user said: one two three\n  four five six seven\n  > eight nine ten eleven\n  > twelve thirteen\n- https://example.invalid/a/very/long/address/that/stays/whole\n"
	var pipe Page
	terminal := Page{Width: 30, Color: true}
	pipe.Briefing(text)
	terminal.Briefing(text)
	if pipe.String() != text || terminal.String() != want {
		t.Errorf("a pipe gets\n%s\nand a terminal\n%s", &pipe, &terminal)
	}
}
