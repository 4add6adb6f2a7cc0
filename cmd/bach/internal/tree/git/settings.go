package git

import (
	"slices"
	"strconv"
	"strings"
)

// A Setting is a key of git's configuration, as git prints it, with one of its values.
type Setting struct{ Key, Value string }

// Settings are all of a configuration, in the order in which git reads them.
type Settings []Setting

// Settings asks git for its configuration. Options may name one file.
func (r Run) Settings(options ...string) (all Settings, err error) {
	out, err := r.Output(append([]string{"config", "-z", "--list"}, options...)...)
	for entry := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		if key, value, valued := strings.Cut(entry, "\n"); valued {
			all = append(all, Setting{key, value})
		} else if key != "" {
			all = append(all, Setting{key, "true"})
		}
	}
	return all, err
}

// All returns the values of a key, whose section and name are in lower case.
func (s Settings) All(key string) (values []string) {
	for _, setting := range s {
		if setting.Key == key {
			values = append(values, setting.Value)
		}
	}
	return values
}

// Get returns the value that counts, or "".
func (s Settings) Get(key string) string {
	values := append([]string{""}, s.All(key)...)
	return values[len(values)-1]
}

// IsFalse reports whether a key is set, and false.
func (s Settings) IsFalse(key string) bool {
	value := strings.ToLower(s.Get(key))
	number, notNumber := strconv.ParseInt(strings.TrimRight(value, "kmg"), 0, 64)
	return len(s.All(key)) > 0 && (slices.Contains([]string{"", "false", "no", "off"}, value) || notNumber == nil && number == 0)
}

// IsTrue reports whether a key is set, and not false.
func (s Settings) IsTrue(key string) bool { return len(s.All(key)) > 0 && !s.IsFalse(key) }

// Named returns the settings whose keys are SECTION.ANYTHING.NAME, each with only ANYTHING as its key.
func (s Settings) Named(section, name string) (found Settings) {
	for _, setting := range s {
		rest, inSection := strings.CutPrefix(setting.Key, section+".")
		if middle, named := strings.CutSuffix(rest, "."+name); inSection && named {
			found = append(found, Setting{middle, setting.Value})
		}
	}
	return found
}

// NoHooks returns the settings, as KEY=VALUE, that keep git from running any of the user's hooks: those in a
// folder, and those that the configuration defines.
func (s Settings) NoHooks() []string {
	off := []string{"core.hooksPath=/dev/null", "core.fsmonitor=false"}
	for _, hook := range s.Named("hook", "event") {
		off = append(off, "hook."+hook.Key+".enabled=false")
	}
	return off
}
