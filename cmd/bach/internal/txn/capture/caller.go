package capture

import (
	"slices"
	"time"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/txn/project"
)

// Caller returns the transcript of the session whose agent is running bach, if there is one.
func Caller(p *project.Project) []host.Found {
	quiet := *p
	quiet.Options.Warn = nil     // other sessions' files are of no concern here
	found, _ := Discover(&quiet) // the error only says why there are none
	if i := CallerAmong(p, found); i >= 0 {
		return found[i : i+1]
	}
	return nil
}

// CallerAmong returns the index of the calling session in found, which is newest first, or -1.
// A host names the session in an environment variable. Failing that, it is the calling host's
// newest transcript, if that has only just been written to.
func CallerAmong(p *project.Project, found []host.Found) int {
	const justNow = 10 * time.Minute
	if p.Options.Getenv == nil {
		return -1
	}
	named := func(f host.Found) bool {
		return slices.ContainsFunc(f.Host.SessionVars, func(name string) bool { return p.Options.Getenv(name) == f.ID })
	}
	if i := slices.IndexFunc(found, named); i >= 0 {
		return i
	}
	i := slices.IndexFunc(found, func(f host.Found) bool { return f.Host.Name == p.Host })
	isSet := func(name string) bool { return p.Options.Getenv(name) != "" }
	if i < 0 || p.Now().Sub(found[i].UpdatedAt) > justNow || slices.ContainsFunc(found[i].Host.SessionVars, isSet) {
		return -1
	}
	return i
}
