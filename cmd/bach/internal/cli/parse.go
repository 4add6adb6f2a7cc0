package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/hosts"
)

// newParser builds the grammar of one command alone: that of all of them would
// add a third to the time of a call.
func newParser(grammar runner, g *globals) (*kong.Kong, error) {
	return kong.New(grammar, kong.Name("bach"), kong.Embed(g), kong.NoDefaultHelp(),
		kong.Vars{"hosts": strings.Join(hosts.Names(), ", ")}, kong.WithHyphenPrefixedParameters(true))
}

func parse(grammar runner, g *globals, args []string) error {
	for _, arg := range args {
		if !utf8.ValidString(arg) { // kong would replace the bytes without a word
			return fmt.Errorf("%.40q is not valid UTF-8", arg)
		}
	}
	parser, err := newParser(grammar, g)
	if err != nil {
		return err
	}
	if _, err = parser.Parse(protectProse(parser.Model.Node, args)); err == nil {
		return nil
	}
	text := err.Error()
	if strings.HasPrefix(text, "unknown flag") && !strings.Contains(text, "did you mean \"--") {
		text, _, _ = strings.Cut(text, ", did you mean")
		text += " (text that starts with a dash goes after --)"
	}
	for _, arg := range parser.Model.Positional {
		text = strings.Replace(text, arg.Summary(), strings.ToUpper(arg.Name), 1)
	}
	return errors.New(strings.Replace(text, "a valid 64 bit int", "a number", 1))
}

// protectProse moves text such as "- first point" behind a --, where it is a
// command's only argument. No flag has a space in its name.
func protectProse(model *kong.Node, args []string) []string {
	if len(model.Positional) != 1 || model.Positional[0].IsSlice() || slices.Contains(args, "--") {
		return args
	}
	for i := 0; i < len(args); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		if flag := flagNamed(model, args[i]); flag != nil && !flag.IsBool() {
			i++
		} else if strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n") && flagNamed(model, name[:2]) == nil {
			return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
		}
	}
	return args
}

func flagNamed(model *kong.Node, word string) *kong.Flag {
	for _, flag := range model.Flags {
		if word == "--"+flag.Name || flag.Short != 0 && word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}
