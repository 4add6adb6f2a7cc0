package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/hosts"
)

// newParser builds the grammar of one command alone: that of all of them would
// add a third to the time of a call.
func newParser(grammar runner, g *globals, more ...kong.Option) (*kong.Kong, error) {
	return kong.New(grammar, append(more, kong.Embed(g), kong.NoDefaultHelp(), kong.WithHyphenPrefixedParameters(true),
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeNumber)), kong.Vars{"hosts": strings.Join(hosts.Names(), ", ")})...)
}

func parse(grammar runner, g *globals, args []string) error {
	parser, err := newParser(grammar, g)
	if err == nil {
		args, err = vet(parser.Model.Node, args)
	}
	if err == nil {
		_, err = parser.Parse(args)
	}
	return err
}

// vet catches what kong would take without a word: bytes that it would replace, and
// a flag whose value is missing. It also moves text such as "- first point" behind
// a --, since no flag has a space in its name.
func vet(model *kong.Node, args []string) ([]string, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return nil, fmt.Errorf("%.40q is not valid UTF-8", args[i])
	}
	var flags, words []string
	for i := 0; i < len(args); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		switch flag := flagNamed(model, args[i]); {
		case args[i] == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case flag != nil && !flag.IsBool():
			if i+1 == len(args) || strings.HasPrefix(args[i+1], "--") && flagNamed(model, args[i+1]) != nil {
				return nil, fmt.Errorf("%s needs a value", args[i])
			}
			flags, i = append(flags, args[i], args[i+1]), i+1
		case len(name) < 2 || name[0] != '-' || strings.ContainsAny(name, " \n") && flagNamed(model, name[:2]) == nil:
			words = append(words, args[i])
		default:
			flags = append(flags, args[i])
		}
	}
	if len(words) == 0 {
		return flags, nil
	}
	return slices.Concat(flags, []string{"--"}, words), nil
}

func flagNamed(model *kong.Node, word string) *kong.Flag {
	for _, flag := range model.Flags {
		if word == "--"+flag.Name || flag.Short != 0 && word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}
