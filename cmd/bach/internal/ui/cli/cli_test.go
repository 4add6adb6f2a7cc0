package cli

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestExamplesParseAsTheirCommands(t *testing.T) {
	for _, c := range commands() {
		line, ok := strings.CutPrefix(c.example, "bach ")
		if !ok || c.name == "version" {
			continue
		}
		line, _, _ = strings.Cut(line, " < ")
		words, rest := split(regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1))
		if err := parse(c.grammar(), new(globals), rest); err != nil || strings.Join(words, " ") != c.name {
			t.Errorf("%s: %v, %v", c.example, words, err)
		}
	}
}

func TestBareCommandsNeedNoParsing(t *testing.T) {
	for _, c := range commands() {
		if parsed := c.grammar(); c.bare && (parse(parsed, new(globals), nil) != nil || !reflect.DeepEqual(parsed, c.grammar())) {
			t.Errorf("%s: no arguments give %+v", c.name, parsed)
		}
	}
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range commands() {
		parser, _ := newParser(c.grammar(), new(globals))
		if !strings.Contains(string(manual), "`"+c.name) {
			t.Errorf("the manual lacks %s", c.name)
		}
		for _, flag := range parser.Model.Flags {
			if !strings.Contains(string(manual), "--"+flag.Name) {
				t.Errorf("the manual lacks --%s of %s", flag.Name, c.name)
			}
		}
	}
}
