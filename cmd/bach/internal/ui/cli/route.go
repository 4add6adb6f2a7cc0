package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// split separates the words that name a command from its arguments. The Python
// BACH's spellings, such as --snapshot, count as such words.
func split(args []string) (words, rest []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case len(words) == 0 && canonical(arg) != "":
			words = append(words, canonical(arg))
		case takesValue(arg) && i+1 < len(args):
			rest = append(rest, arg, args[i+1])
			i++
			continue
		case arg == "--json", arg == "--help", arg == "-h",
			len(words) == 0 && arg != "--" && strings.HasPrefix(arg, "-"):
			rest = append(rest, arg)
			continue
		case strings.HasPrefix(arg, "-"):
			return words, append(rest, args[i:]...)
		default:
			words = append(words, arg)
		}
		if len(words) == 2 || !isGroup(words[0]) {
			return words, append(rest, args[i+1:]...)
		}
	}
	return words, rest
}

// canonical returns the command that an older spelling stands for, or "".
func canonical(word string) string {
	switch word {
	case "--snapshot", "--task", "--memory", "--startup", "--shutdown", "--status":
		return word[2:]
	case "--mem", "mem":
		return "memory"
	case "--maintain", "maintain":
		return "check"
	}
	return ""
}

// takesValue reports whether arg is a global flag whose value is the next argument.
func takesValue(arg string) bool { return arg == "-C" || arg == "--dir" || arg == "--session" }

func wantsHelp(args []string) bool {
	if i := slices.Index(args, "--"); i >= 0 {
		args = args[:i]
	}
	return slices.Contains(args, "--help") || slices.Contains(args, "-h")
}

// strayFlag reports whether there is more than -C DIR and the like.
func strayFlag(args []string) bool {
	return len(args) > 0 && (!takesValue(args[0]) || len(args) == 1 || strayFlag(args[2:]))
}

func lookup(words []string) (command, error) {
	name := strings.Join(words, " ")
	for _, c := range commands() {
		if c.name == name || c.isDefault && c.group() == name ||
			len(words) == 2 && c.group() == words[0] && among(c.aliases, words[1]) {
			return c, nil
		}
	}
	if len(words) == 1 && isGroup(name) {
		return command{}, usagef("%s needs a command: %s", name, strings.Join(choices(name), " or "))
	}
	return command{}, unknown(words)
}

// unknown returns the error for words that name no command, with what they may have meant.
func unknown(words []string) error {
	group, word := strings.Join(words[:len(words)-1], ""), words[len(words)-1]
	for _, c := range commands() {
		meant := among(c.aliases+" "+c.guesses, word) || strings.HasSuffix(" "+c.name, " "+word)
		if (group == "" || group == c.group()) && meant {
			return usagef("unknown command %q; did you mean \"bach %s\"?", strings.Join(words, " "), c.name)
		}
	}
	var options []kong.Option
	for _, choice := range choices(group) {
		name := strings.TrimSpace("bach "+group) + " " + choice
		options = append(options, kong.DynamicCommand(name, "", "", new(struct{})))
	}
	_, err := kong.Must(new(struct{}), options...).Parse([]string{"bach " + strings.ToLower(strings.Join(words, " "))})
	return usagef("%v (see %s)", err, "bach help "+cmp.Or(group, "all"))
}

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
