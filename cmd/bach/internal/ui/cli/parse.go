package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/host/hosts"
)

// newParser builds the grammar of one command alone: that of all of them would
// add a third to the time of a call.
func newParser(grammar runner, g *globals, more ...kong.Option) (*kong.Kong, error) {
	return kong.New(grammar, append(more, kong.Embed(g), kong.NoDefaultHelp(),
		kong.WithHyphenPrefixedParameters(true), kong.KindMapper(reflect.Int, kong.MapperFunc(decodeNumber)),
		kong.Vars{"hosts": strings.Join(hosts.Names(), ", ")})...)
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

// vet catches what kong would accept silently: bytes that it would replace, a
// flag whose value is missing, and unquoted text that a flag would take words from. It
// also moves text such as "- first point" behind a --, since no flag has a space in its name.
func vet(model *kong.Node, args []string) ([]string, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return nil, fmt.Errorf("%.40q is not valid UTF-8", args[i])
	}
	var flags, words []string
	var last *kong.Flag // the last flag since the previous word
	quoted := false     // that flag's value was plainly one argument
	for i := 0; i < len(args); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		switch flag := flagNamed(model, args[i]); {
		case args[i] == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case flag != nil && !flag.IsBool():
			if i+1 == len(args) || flagNamed(model, args[i+1]) != nil {
				return nil, fmt.Errorf("%s needs a value; one that is spelt like a flag goes as --%s=VALUE",
					args[i], flag.Name)
			}
			flags, last, quoted = append(flags, args[i], args[i+1]), flag, strings.Contains(args[i+1], " ")
			i++
		case len(name) < 2 || name[0] != '-' || strings.ContainsAny(name, " \n") && flagNamed(model, name[:2]) == nil:
			more := i+1 < len(args) && !strings.HasPrefix(args[i+1], "-")
			if last != nil && joinsWords(model) && (len(words) > 0 || more && !quoted && last.PlaceHolder == "TEXT") {
				return nil, fmt.Errorf("it is not clear which words go with --%s; put the text in quotes", last.Name)
			}
			words, last = append(words, args[i]), nil
		case name[1] != '-' && flagNamed(model, name[:2]) == nil:
			return nil, fmt.Errorf("unknown flag %s; anything else that starts with a dash goes after --", name)
		default:
			flags, last, quoted = append(flags, args[i]), flagNamed(model, name), true
		}
	}
	if len(words) == 0 {
		return flags, nil
	}
	return slices.Concat(flags, []string{"--"}, words), nil
}

// joinsWords reports whether a command takes its arguments as one text.
func joinsWords(model *kong.Node) bool {
	return len(model.Positional) == 1 && model.Positional[0].Tag.Has("text")
}

func flagNamed(model *kong.Node, word string) *kong.Flag {
	for _, flag := range model.Flags {
		if word == "--"+flag.Name || flag.Short != 0 && word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}
