package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Transcript finds a session's transcript, which may have moved, or says why it cannot be read on demand. discovered
// comes from [DiscoverOnce].
func Transcript(p *project.Project, x session.Session, discovered func() []host.Found) (host.Found, error) {
	h, err := hosts.Named(x.Host)
	switch {
	case x.Handed, x.Host == session.MCP, x.Host == session.CLI:
		return host.Found{}, errNotHere
	case p.Home.Rules.Silences(x.ID):
		return host.Found{}, errors.New("this session is redacted")
	case !p.Enabled() || IsSwitchedOff() || IsOff(p, x.ID, x.Transcript):
		return host.Found{}, errors.New("bach is off, or was during this session, so it does not read the transcript")
	case err == nil && x.Transcript != "" && !p.ForeignState() && (host.Exists(x.Transcript) || h.Export != nil):
		return host.Found{Host: h, ID: x.ID, Path: x.Transcript}, nil
	}
	found := discovered()
	if i := slices.IndexFunc(found, func(f host.Found) bool { return f.ID == x.ID }); i >= 0 {
		return found[i], nil
	}
	return host.Found{}, errNotHere
}

// DiscoverOnce returns a function that looks for the project's transcripts at its first call, if there is one. Finding
// none is no error here.
func DiscoverOnce(p *project.Project) func() []host.Found {
	return sync.OnceValue(func() []host.Found {
		found, _ := Discover(p)
		return found
	})
}

var errNotHere = errors.New("the agent's transcript was not found on this machine")

// IsSwitchedOff reports whether BACH_OFF is set.
func IsSwitchedOff() bool {
	return !slices.Contains([]string{"", "0", "false", "no"}, strings.ToLower(os.Getenv("BACH_OFF")))
}

// Reveal shows the items of a transcript to see, as [host.Host.Reveal] does.
func Reveal(p *project.Project, f host.Found, needle string, see func(trail.Item, host.Detail) bool) error {
	setting := Setting(p)
	setting.Dir, setting.Moved, setting.Now = f.Dir, f.Moved, 0
	return f.Host.Reveal(f.Path, needle, setting, see)
}

// IsStep reports whether an item of a transcript is a step for sure. A key alone is not enough for a step that was
// read from the transcript: that may have been replaced, and hosts use keys again.
func IsStep(step, it trail.Item) bool {
	sameKey := step.Ref != "" && step.Ref == it.Ref
	sameEnd := (step.Outcome == format.Unfinished) == (it.Outcome == format.Unfinished) // a job's start has its key too
	return (step.At == it.At || sameKey && (it.At == 0 || !step.Read)) && sameEnd && trail.SameStep(step, it)
}

var plainWords = phrase.Pattern(`[A-Za-z0-9 ,.]{16,60}`)

// DetailOf returns what a transcript has of a step.
func DetailOf(p *project.Project, f host.Found, step trail.Item) (detail host.Detail, err error) {
	needle := step.Ref
	if !host.HasOutput(step.Entry) { // any JSON has these words as they are
		needle = plainWords().FindString(step.Text[:min(len(step.Text), 400)])
	} else if host.IsPoll(step.Entry) { // its own rows do not say which command has printed this
		needle = ""
	}
	for _, needle := range slices.Compact([]string{needle, ""}) { // first the rows that have it, and then all
		var all []host.Detail
		err := Reveal(p, f, needle, func(it trail.Item, d host.Detail) bool {
			if !IsStep(step, it) {
				return true
			}
			all = append(all, d)
			mayHaveTwin := step.At != it.At || step.Ref == "" && host.HasOutput(step.Entry)
			return mayHaveTwin
		})
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return detail, errNotHere
		case len(all) == 1:
			return all[0], nil
		case len(all) > 1:
			return detail, errors.New("the agent's transcript has several steps that cannot be told from this one")
		case err != nil:
			return detail, fmt.Errorf("read %s: %w", f.Path, err)
		}
	}
	return detail, fmt.Errorf("the agent's transcript, %s, does not have this step; it may have been changed", f.Path)
}
