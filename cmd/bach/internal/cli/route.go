package cli

import (
	"slices"
	"strings"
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
		case arg == "--json", arg == "--help", arg == "-h", len(words) == 0 && arg != "--" && strings.HasPrefix(arg, "-"):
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
		if c.name == name || c.isDefault && c.group() == name {
			return c, nil
		}
	}
	if !isGroup(words[0]) {
		return command{}, usagef("unknown command %q%s; see bach help", name, suggest(name, ""))
	}
	if len(words) == 1 {
		return command{}, usagef("%s needs a command: %s", name, strings.Join(choices(name), " or "))
	}
	return command{}, usagef("unknown command %q%s; see bach help %s", name, suggest(words[1], words[0]), words[0])
}

// suggest returns a clause that offers what a mistyped word in a group may have
// meant, or "".
func suggest(word, group string) string {
	best, least := "", min(len(word)/3+1, 2)+1
	for _, choice := range choices(group) {
		d := distance(strings.ToLower(word), choice)
		if len(word) > 2 && strings.HasPrefix(choice, word) {
			d = min(d, 1)
		}
		if d < least {
			best, least = strings.TrimSpace(group+" "+choice), d
		}
	}
	for _, c := range commands() {
		if c.name == word || slices.Contains(c.synonyms(), word) && (group == "" || group == c.group()) {
			best = c.name
			break
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean \"bach " + best + "\"?)"
}

// distance counts the edits between two short words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
