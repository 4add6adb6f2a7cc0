package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/session"
	"bach/format/durable"
)

// A group is an entry under an event in a hooks file.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []command `json:"hooks"`
}

type command struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// commandLine answers for a bach that is not on PATH: the shell's exit code 127
// would block Gemini's turn, and its complaint be taken for the hook's answer.
func (h *Host) commandLine() string {
	if runtime.GOOS == "windows" { // where the shells share no way to say that
		return "bach hook " + h.Name
	}
	return "bach hook " + h.Name + " 2>/dev/null || echo {}"
}

// ours reports whether an entry runs bach's hook, also by a path of the user's.
func (h *Host) ours(entry gjson.Result) bool {
	words := strings.Fields(entry.Get("command").Str)
	return len(words) >= 3 && strings.TrimSuffix(filepath.Base(words[0]), ".exe") == "bach" &&
		words[1] == "hook" && words[2] == h.Name
}

// Settings is a host's hooks file, to be edited in memory and then saved.
// Everything that is not bach's keeps its value and its order.
type Settings struct {
	Path string

	host     *Host
	was, doc string
}

// Settings reads the host's hooks file in the project at root. It need not exist.
func (h *Host) Settings(root string) (*Settings, error) {
	s := &Settings{Path: filepath.Join(root, filepath.FromSlash(h.File)), host: h}
	data, err := os.ReadFile(s.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.doc = cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF")), "{}")
	s.was = s.doc
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("%s is left untouched: %w", s.Path, err)
	}
	return s, nil
}

func (s *Settings) check() error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](json.Unmarshal([]byte(s.doc), new(jsontext.Value))); ok {
		line := 1 + strings.Count(s.doc[:syntax.ByteOffset], "\n")
		return fmt.Errorf("it is not plain JSON (line %d: %w); mend it and try again", line, syntax.Err)
	}
	if hooks := gjson.Get(s.doc, "hooks"); s.doc[0] != '{' || hooks.Type != gjson.Null && !hooks.IsObject() {
		return errors.New(`it must be an object, and so must its "hooks"`)
	}
	for _, hk := range s.host.registered() {
		if groups := s.groups(hk); groups.Exists() && !groups.IsArray() {
			return fmt.Errorf("hooks.%s must be a list", hk.Event)
		}
	}
	return nil
}

func (s *Settings) groups(hk Hook) gjson.Result { return gjson.Get(s.doc, "hooks."+hk.Event) }

func (s *Settings) has(hk Hook) bool {
	return slices.ContainsFunc(s.groups(hk).Array(), func(g gjson.Result) bool {
		return slices.ContainsFunc(g.Get("hooks").Array(), s.host.ours)
	})
}

// Wired reports whether the hooks that bach cannot do without are there.
func (s *Settings) Wired() bool {
	return !slices.ContainsFunc(s.host.registered(), func(hk Hook) bool { return !s.has(hk) && hk.Kind != session.Halt })
}

// Changed reports whether Save has anything to do.
func (s *Settings) Changed() bool { return s.doc != s.was }

// Install appends the hooks that are not there. It moves and changes no entry,
// as that would revoke Codex's approval of it.
func (s *Settings) Install() (err error) {
	for _, hk := range s.host.registered() {
		if s.has(hk) {
			continue
		}
		entry, _ := json.Marshal(group{hk.Matcher, []command{{"command", s.host.commandLine(), hk.Timeout}}}) // always encodes
		if s.doc, err = sjson.SetRaw(s.doc, "hooks."+hk.Event+".-1", string(entry)); err != nil {
			return err
		}
	}
	return nil
}

// Uninstall removes bach's hooks, and whatever held nothing else.
func (s *Settings) Uninstall() (err error) {
	for _, hk := range s.host.registered() {
		for g, entry := range slices.Backward(s.groups(hk).Array()) {
			entries := entry.Get("hooks").Array()
			for i := len(entries) - 1; i >= 0 && err == nil; i-- {
				if s.host.ours(entries[i]) {
					err = s.remove(hk.Event, g, i)
				}
			}
		}
	}
	return err
}

func (s *Settings) remove(event string, g, i int) (err error) {
	inEvent := "hooks." + event
	inGroup := fmt.Sprintf("%s.%d", inEvent, g)
	path := fmt.Sprintf("%s.hooks.%d", inGroup, i)
	switch {
	case gjson.Get(s.doc, inGroup+".hooks.#").Int() > 1:
	case gjson.Get(s.doc, inEvent+".#").Int() > 1:
		path = inGroup
	case len(gjson.Get(s.doc, "hooks").Map()) > 1:
		path = inEvent
	default:
		path = "hooks"
	}
	s.doc, err = sjson.Delete(s.doc, path)
	return err
}

// Save writes the file with the indentation and permissions that it had, through
// a symbolic link if it is one. A file that is left empty is removed.
func (s *Settings) Save(disk durable.Disk) error {
	if !s.Changed() {
		return nil
	}
	path, mode := s.Path, fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if len(gjson.Parse(s.doc).Map()) == 0 && path == s.Path {
		err := disk.Remove(path)
		os.Remove(filepath.Dir(path)) // only goes if it is empty
		return err
	}
	_, second, _ := strings.Cut(s.was, "\n")
	indent := cmp.Or(second[:len(second)-len(strings.TrimLeft(second, " \t"))], "  ")
	out := jsontext.Value(s.doc)
	if err := out.Indent(jsontext.WithIndent(indent)); err != nil {
		return err
	}
	if err := cmp.Or(disk.Batch().MkdirAll(filepath.Dir(path)), disk.WriteFile(path, append(out, '\n'))); err != nil {
		return err
	}
	os.Chmod(path, mode) // some file systems have no modes
	return nil
}

func (h *Host) registered() []Hook {
	return slices.DeleteFunc(slices.Clone(h.Hooks), func(hk Hook) bool { return hk.Timeout == 0 })
}

// Started reports whether any of bach's hooks is there.
func (s *Settings) Started() bool { return slices.ContainsFunc(s.host.registered(), s.has) }
