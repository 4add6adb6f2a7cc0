package cli

import (
	"testing"

	"github.com/alecthomas/kong"
)

// BenchmarkAllGrammars is what each call would pay if kong found the command.
func BenchmarkAllGrammars(b *testing.B) {
	for b.Loop() {
		var options []kong.Option
		for _, c := range commands() {
			options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.grammar()))
		}
		if _, err := newParser(new(version), new(globals), options...); err != nil {
			b.Fatal(err)
		}
	}
}
