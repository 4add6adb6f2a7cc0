package phrase

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Machine stands for this machine's name.
const Machine = "[machine]"

// Anonymiser returns a function that removes this machine's details from a text: its name, and the paths of
// the project and the user's home, which has two paths if it is behind a symbolic link.
func Anonymiser(root, machine string, homes ...string) func(string) string {
	const after = `($|[^\w.-]|\.$|\.\W)`
	type swap struct {
		pattern *regexp.Regexp
		with    string
	}
	var swaps []swap
	add := func(pattern, with string) {
		valid := string([]rune(pattern)) // regexp reads each byte of a text that is not UTF-8 as U+FFFD
		swaps = append(swaps, swap{regexp.MustCompile(valid), with})
	}
	addPath := func(path, with string) {
		if path != filepath.Dir(path) {
			add(`(^|[^\w./~-]|://|-[A-Za-z])`+regexp.QuoteMeta(path)+after, "${1}"+with+"${2}")
		}
	}
	if !slices.Contains(homes, root) {
		addPath(root, ".")
	}
	for _, path := range homes {
		addPath(path, "~")
		if strings.Count(path, string(filepath.Separator)) > 1 { // long enough not to be part of another path by chance
			escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
			spellings := []string{
				path, filepath.ToSlash(path), escaped, url.QueryEscape(path), strings.ReplaceAll(escaped, "/", "%2F"),
				strings.NewReplacer("/", `\/`, `\`, `\\`).Replace(path), strings.ReplaceAll(path, " ", `\ `),
			}
			for _, spelling := range slices.Compact(spellings) {
				add(regexp.QuoteMeta(spelling)+after, "~${1}")
			}
		}
		flat := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(path, "-") // as hosts name a project's folder
		if strings.Count(flat, "-") > 1 {
			add(`(^|[^\w-])`+flat+`\b`, "${1}-home")
		}
	}
	short, _, _ := strings.Cut(machine, ".")
	for _, name := range []string{machine, short} {
		switch quoted := regexp.QuoteMeta(name); {
		case name == "" || name == "localhost":
		case strings.ContainsAny(name, "0123456789-."):
			add(`(?i)(^|[^\w-])`+quoted+`($|[^\w-])`, "${1}"+Machine+"${2}")
		default: // an ordinary word is replaced only where it is used as a host name
			add(`(?m)(@|://|^Linux |^Darwin )`+quoted+`\b|^`+quoted+`$|\b`+quoted+`\.local\b`, "${1}"+Machine)
		}
	}
	return func(text string) string {
		for _, s := range swaps {
			for range 2 { // adjacent matches share the character between them
				text = s.pattern.ReplaceAllString(text, s.with)
			}
		}
		return text
	}
}
