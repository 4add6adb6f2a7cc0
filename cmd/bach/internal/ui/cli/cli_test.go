package cli

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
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

func TestAges(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "3d": 72 * time.Hour, "2w": 336 * time.Hour, "-1h": -1, "3": -1, "999999d": -1} {
		if got, ok := parseAge(text); ok != (want >= 0) || ok && got != want {
			t.Errorf("parseAge(%s) = %v, %v", text, got, ok)
		}
	}
}
