package settings

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

// A group is an item under an event in a hooks file.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []command `json:"hooks"`
}

type command struct {
	Type    string `json:"type"`
	Matcher string `json:"matcher,omitempty"` // where there are no groups
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// An entry is one of bach's commands, with the group that it is in. A flat one is its own group.
type entry struct {
	invocation
	group, command *hujson.Value
}

// section returns the key that the events are under.
func (f *File) section() string { return cmp.Or(f.host.Section, "hooks") }

func (f *File) document() (*document, error) {
	d, err := parse(f.content, f.host.Comments)
	if err != nil {
		return nil, err
	}
	hooks := member(&d.root, f.section())
	if hooks != nil && hooks.Value.Kind() != '{' && hooks.Value.Kind() != 'n' {
		return nil, fmt.Errorf("its %q must be an object", f.section())
	}
	for _, hk := range f.host.Hooks {
		if groups := member(hooks, hk.Event); groups != nil && groups.Value.Kind() != '[' {
			return nil, fmt.Errorf("%s.%s must be a list", f.section(), hk.Event)
		}
	}
	return d, nil
}

func (f *File) entries(groups *hujson.Value) (all []entry) {
	for _, g := range items(groups) {
		for _, c := range append(items(member(g, "hooks")), g) {
			if parsed, ours := parseInvocation(text(member(c, "command")), f.host); ours {
				all = append(all, entry{parsed, g, c})
			}
		}
	}
	return all
}

// entryOf returns bach's entry for a hook. Two hooks may share an event, so an entry belongs to the one whose
// matcher it has, or else to the event's first.
func (f *File) entryOf(d *document, hk host.Hook) (entry, bool) {
	sharing := slices.DeleteFunc(f.host.Registered(), func(other host.Hook) bool { return other.Event != hk.Event })
	for _, e := range f.entries(member(&d.root, f.section()+"/"+hk.Event)) {
		matches := func(other host.Hook) bool { return other.Matcher == text(member(e.group, "matcher")) }
		if sharing[max(0, slices.IndexFunc(sharing, matches))] == hk {
			return e, true
		}
	}
	return entry{}, false
}

func (f *File) entriesInstallation() (s Installation) {
	d, _ := f.document() // Open has read it
	s.Wired = true
	for _, hk := range f.host.Registered() {
		e, found := f.entryOf(d, hk)
		if !found {
			s.Outdated, s.Wired = true, s.Wired && (hk.Kind == session.Halt || hk.Kind.IsPrelude())
			if hk.Kind.IsPrelude() {
				s.Lacks = cmp.Or(s.Lacks, hk.Kind)
			}
			continue
		}
		s.Started, s.Broken, s.Global = true, s.Broken || !e.runs(), s.Global || e.global
		s.Outdated = s.Outdated || f.isOutdated(e.invocation) || text(member(e.group, "matcher")) != hk.Matcher
	}
	s.Outdated = s.Outdated && s.Started
	return s
}

// isOutdated reports whether a command is in a form that bach no longer writes. The user's own never is.
func (f *File) isOutdated(c invocation) bool {
	lacksGlobal := f.global && !c.global
	return !c.custom && (!c.guarded || lacksGlobal || c.extendsPath && f.host.Reapproval == "")
}

// mayRewrite reports whether Install replaces a command. If the host would ask the user to approve the change,
// a command that works stays as it is.
func (f *File) mayRewrite(c invocation) bool {
	return !c.custom && (f.host.Reapproval == "" || f.isOutdated(c) || !c.runs() || c.moved())
}

// addEntries appends, and moves nothing: that would revoke Codex's approval.
func (f *File) addEntries() {
	d, _ := f.document() // Open has read it
	line := commandLine(f.host, f.program, f.global, runtime.GOOS)
	fresh := len(bytes.TrimSpace(f.content[len(d.bom):])) == 0
	if f.host.Versioned && member(&d.root, "version") == nil {
		d.add(&d.root, 0, "version", jsontext.Value("1"))
	}
	for _, hk := range f.host.Registered() {
		if f.update(d, hk, line) {
			continue
		}
		g := newItem(hk, line)
		list := "[" + string(g) + "]"
		hooks, event := member(&d.root, f.section()), `{"`+hk.Event+`":`+list+"}"
		if hooks != nil && hooks.Value.Kind() == 'n' {
			hooks.Value = new(hujson.Object)
		}
		switch groups := member(hooks, hk.Event); {
		case groups != nil:
			d.add(groups, 2, "", g)
		case hooks != nil:
			d.add(hooks, 1, hk.Event, jsontext.Value(list))
		default:
			d.add(&d.root, 0, f.section(), jsontext.Value(event))
		}
	}
	f.content = d.bytes()
	if fresh {
		whole := jsontext.Value(d.root.Pack())
		whole.Indent(jsontext.WithIndent(d.indent))
		f.content = append(whole, '\n')
	}
}

// newItem returns what bach adds to an event's list.
func newItem(hk host.Hook, line string) []byte {
	if hk.Flat {
		item, _ := json.Marshal(command{Type: "command", Matcher: hk.Matcher, Command: line, Timeout: hk.Timeout})
		return item
	}
	item, _ := json.Marshal(group{hk.Matcher, []command{{Type: "command", Command: line, Timeout: hk.Timeout}}})
	return item
}

// update corrects bach's entry for a hook where it stands. It reports false if there is none.
func (f *File) update(d *document, hk host.Hook, line string) bool {
	e, found := f.entryOf(d, hk)
	if !found {
		return false
	}
	if matcher := member(e.group, "matcher"); text(matcher) != hk.Matcher {
		if commands := member(e.group, "hooks"); len(items(commands)) > 1 { // the others keep theirs
			remove(commands, e.command, false)
			return false
		} else if matcher == nil {
			quoted, _ := json.Marshal(hk.Matcher) // a constant of bach's, which encodes
			d.add(e.group, 3, "matcher", quoted)
			return f.update(d, hk, line)
		}
		matcher.Value = hujson.String(hk.Matcher)
	}
	if old := member(e.command, "command"); text(old) != line && f.mayRewrite(e.invocation) {
		quoted, _ := json.Marshal(line)
		old.Value = hujson.Literal(quoted)
	}
	return true
}

func (f *File) removeEntries() {
	d, _ := f.document() // Open has read it
	for {
		e, list := f.lastEntry(d)
		if list == nil {
			return
		}
		section := member(&d.root, f.section())
		spread := bytes.Contains((hujson.Value{Value: e.group.Value}).Pack(), []byte("\n"))
		// Each container goes too if it was only there for what has just gone.
		groupSpent := e.group == e.command || remove(member(e.group, "hooks"), e.command, false)
		sectionSpent := groupSpent && remove(list, e.group, spread) && remove(section, list, spread)
		rootSpent := sectionSpent && (remove(&d.root, section, spread) || f.onlyVersion(d))
		commented := len(bytes.TrimSpace(slices.Concat(d.root.BeforeExtra, d.root.AfterExtra))) > 0
		if rootSpent && !commented {
			f.content = nil
			return
		}
		f.content = d.bytes()
	}
}

// lastEntry returns the entry to remove next, and its event's list. Entries are removed in the reverse of the
// order in which they were added.
func (f *File) lastEntry(d *document) (last entry, list *hujson.Value) {
	for _, groups := range items(member(&d.root, f.section())) {
		for _, e := range f.entries(groups) {
			if !e.compound {
				last, list = e, groups
			}
		}
	}
	return last, list
}

// onlyVersion reports whether nothing is left but the "version" that the host requires.
func (f *File) onlyVersion(d *document) bool {
	return f.host.Versioned && len(items(&d.root)) == 1 && member(&d.root, "version") != nil
}
