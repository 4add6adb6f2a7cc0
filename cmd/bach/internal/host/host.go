// Package host holds what all agent hosts have in common. It parses hook payloads and reads transcripts
// incrementally. Each host's own package interprets them, and reports what happened by calling a [Feed].
//
// Text leaves this package with secrets masked and truncated. Payloads and rows (the JSON values of a
// transcript, usually one a line) are queried with gjson rather than decoded, because most of their bytes are
// file contents that bach has no use for.
package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/session"
)

// A Host is one agent program.
type Host struct {
	Name  string // as typed on the command line
	Title string
	// Executable is the name of its program, where that is not Name.
	Executable string
	// Folder returns where it keeps the user's settings, which its own environment variable may override.
	Folder func() string
	// Launch returns the arguments that start it interactively, with a first prompt and further arguments of
	// the user's.
	Launch func(prompt string, args []string) []string

	// Reopen is the argument that, with a session's ID, makes it go on with that session, if one is known.
	Reopen string
	// WakesUp means that it goes on by itself when a usage limit is lifted, and that a hook can stop that.
	WakesUp bool
	Setup

	// ProjectVar names the variable in which a hook finds the launch directory.
	ProjectVar string
	// SessionVars are the environment variables that hold the session's ID in the agent's shell.
	SessionVars []string

	Hooks []Hook
	// Claims, if set, reports whether a payload that came by another host's hook file is this one's.
	Claims func(p *Payload) bool
	// Parse, if set, fills in from p.Raw what a payload does not have under Claude Code's keys.
	Parse func(p *Payload)
	// Hear, if set, sees a payload first. It may change the payload, the event and
	// the feed, or drop the event by returning false.
	Hear func(p *Payload, e *session.Event, f *Feed) bool
	// Tool records a tool call that has finished.
	Tool func(f *Feed, c Call)
	// Answer, if set, returns the hook's output for a briefing, where that is not as Claude Code's.
	Answer func(briefing string) string

	// Transcripts returns those that may be of sessions in the directory root or
	// below it, and where it has looked.
	Transcripts func(root string) (found []Found, where string)
	// NamedForID means that a transcript's name has the whole ID of its session.
	NamedForID bool
	// DirOf returns the session's working directory if a row has it. It is nil for a host whose sessions never
	// change directory.
	DirOf func(row gjson.Result) string
	// Terse means that its rows have no results, and only prompts have a time.
	Terse bool
	// SessionOf, if set, returns the ID that a transcript's path gives, where its rows have none.
	SessionOf func(path string) string
	// Export, if set, returns a transcript that is not a file, such as one in a database. It is slow, so it is
	// not called when there is a deadline, as in a hook.
	Export func(path string) ([]byte, error)
	// Owns reports whether a transcript row can only be this host's.
	Owns func(row gjson.Result) bool
	// NewReader returns a reader that has seen no row.
	NewReader func() Reader
	// Process, if set, identifies the host's process as [process.Of] does, where that is not a hook's caller.
	Process func() string
	// Alive, if set, reports whether the host's own files show a session to be open.
	Alive func(session string) bool
	// Subagents, if set, returns the transcripts of a session's subagents.
	Subagents func(transcript string) []string
}

// Setup is how a host is told to call bach. A host without a File has no hooks.
type Setup struct {
	File       string // relative to the project, with slashes
	GlobalFile string // relative to Folder
	// WholeFile, if set, returns a file that is all bach's. Otherwise bach's entries
	// go into settings that are laid out as Claude Code's.
	WholeFile func(Calling) []byte
	// Section is the key that the events are under, where that is not "hooks".
	Section   string
	Versioned bool // the file must say "version": 1
	Comments  bool // the file may have comments
	Personal  bool // File is to be kept out of git
	Bash      bool // on Windows it runs commands with bash, if that is installed
	// Appended means that the payload may come as a here-document at the end of the command.
	Appended bool
	Linked   Linked

	// Off is the setting that turns all hooks off, as KEY=VALUE. It counts in File,
	// SharedFile and the settings.json in Folder.
	Off, SharedFile string
	// Approval tells the user what the host still needs from them.
	Approval string
	// Reapproval says what follows when approved entries change or are added to.
	Reapproval string
	// Sandbox names the setting that lets the agent's commands write outside the project.
	Sandbox string
}

// Linked says which hooks file a host reads in a linked work tree: its own, the main checkout's, or both.
type Linked int

// The files that count in a linked work tree.
const (
	OwnFile Linked = iota
	BothFiles
	MainFile // the main checkout's, if the work tree has the file's folder
)

// Calling says how a file is to call bach.
type Calling struct {
	Program     string // its path
	CommandLine string // the whole hook, for a shell
	Global      bool   // the hook takes --global
}

// Program returns the name of the program that starts it.
func (h *Host) Program() string { return cmp.Or(h.Executable, h.Name) }

// Registered returns the hooks that bach asks for.
func (h *Host) Registered() []Hook {
	return slices.DeleteFunc(slices.Clone(h.Hooks), func(hk Hook) bool { return hk.Timeout == 0 })
}

// FolderOf returns the folder that an environment variable names, or else one in the user's home folder.
func FolderOf(variable string, inHome ...string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(Home(), filepath.Join(inHome...))
}

// Home returns the user's home folder. Without one it returns a path that has no files below it, so that
// a host's folder is never taken to be in the working directory.
func Home() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	return os.DevNull
}

// PromptLast is the Launch of a host that takes the prompt as its argument.
func PromptLast(prompt string, args []string) []string {
	if len(args) == 0 {
		return []string{prompt}
	}
	return append(slices.Clip(args), "--", prompt) // or a flag that takes a list would take it too
}

// Interactive is the Launch of a host that takes the prompt with -i.
func Interactive(prompt string, args []string) []string {
	return append(slices.Clip(args), "-i", prompt)
}

// A Hook is an event that bach understands.
type Hook struct {
	Event   string
	Kind    session.Kind // session.Tool stands for all tool calls
	Matcher string
	Timeout int  // in the host's unit; 0 if bach understands the event but does not register for it
	Flat    bool // its entries stand in the event's list itself, not in groups
}

// UsualHooks returns the events of Claude Code, which others have copied. The matchers
// pick the shell tools, the tools that edit files, and those that edit files or tasks.
func UsualHooks(timeout int, shells, writers, editors string) []Hook {
	return []Hook{
		{Event: "SessionStart", Kind: session.Start, Timeout: timeout},
		{Event: "UserPromptSubmit", Kind: session.Prompt, Timeout: timeout},
		{Event: "PreToolUse", Kind: session.Shell, Timeout: timeout, Matcher: shells},
		{Event: "PreToolUse", Kind: session.Editing, Timeout: timeout, Matcher: writers},
		{Event: "PostToolUse", Kind: session.Tool, Timeout: timeout, Matcher: editors},
		{Event: "Stop", Kind: session.Reply, Timeout: timeout},
		{Event: "StopFailure", Kind: session.Halt, Timeout: timeout},
		{Event: "PreCompact", Kind: session.Compact, Timeout: timeout},
		{Event: "SessionEnd", Kind: session.End, Timeout: timeout},
		{Event: "PostToolUseFailure", Kind: session.Tool},
		{Event: "PostCompact", Kind: session.Tool},
	}
}

// A Reader tells a feed what the rows of a transcript mean. It is stored as JSON in the cursor between
// readings, unmasked, so its exported fields must hold no text of the conversation.
type Reader interface {
	Row(f *Feed, row gjson.Result)
}

// TextOf joins the text of a message whose content is a string or a list of parts.
func TextOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	content.ForEach(func(_, part gjson.Result) bool {
		if text := part.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
		return true
	})
	return strings.Join(texts, "\n")
}

// PatchedPaths reads the headers of a patch in OpenAI's format. Lines of content
// cannot pass for one, as they start with a space, a plus or a minus.
func PatchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		if header, ok := strings.CutPrefix(line, "*** "); ok {
			switch verb, path, _ := strings.Cut(header, ": "); verb {
			case "Add File", "Update File", "Delete File", "Move to":
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

func (h *Host) hasHook(kind session.Kind) bool {
	return slices.ContainsFunc(h.Hooks, func(hk Hook) bool { return hk.Kind == kind })
}
