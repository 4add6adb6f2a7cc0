package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
)

// bach fetches and pushes with a repository of its own, in which the remote is named "it". git runs in the root of
// the work tree and with the user's settings, so that it reaches whatever plain git does.

// IsNamed reports whether a repository has a remote of that name.
func IsNamed(t worktree.Tree, name string) bool { return t.Settings().Get("remote."+name+".url") != "" }

// IsPath reports whether git takes an address for a directory.
func IsPath(t worktree.Tree, address string) bool {
	isAlias := func(s git.Setting) bool { return strings.HasPrefix(address, s.Value) }
	before, _, colon := strings.Cut(address, ":")
	isDrive := len(before) == 1 && runtime.GOOS == "windows"
	return (!colon || isDrive || strings.ContainsAny(before, `/\`)) &&
		!slices.ContainsFunc(t.Settings().Named("url", "insteadof"), isAlias)
}

// addresses returns where git fetches from, given the name of one of the user's remotes or an address, and where
// it may push to.
func addresses(t worktree.Tree, target string) (fetch string, push []string) {
	s := t.Settings()
	fetch, push = append(s.All("remote."+target+".url"), target)[0], s.All("remote."+target+".pushurl")
	if slices.Contains(push, fetch) {
		push = []string{fetch}
	}
	if IsPath(t, fetch) && !filepath.IsAbs(fetch) && !strings.HasPrefix(fetch, "~") {
		fetch = filepath.Join(t.GitRoot, fetch)
	}
	return fetch, push
}

// overrides keep the user's settings from adding to a push or a fetch, or from keeping what bach has dropped.
var overrides = []string{
	"push.gpgSign=false", "push.followTags=false", "push.recurseSubmodules=no", "push.pushOption=",
	"fetch.recurseSubmodules=no", "fetch.pruneTags=false", "fetch.writeCommitGraph=false",
	"core.logAllRefUpdates=false", "gc.autoDetach=false", "maintenance.autoDetach=false", "init.defaultRefFormat=files",
}

// ownSettings matches the keys that describe the user's repository, and say nothing of how a remote is reached.
var ownSettings = phrase.Pattern(`^(extensions|remote|branch|submodule|include|includeif|hook|index|core)\.`)

// configure sets how git is run: as in the user's repository, with what only that one's configuration says.
func (r *Remote) configure(t worktree.Tree, target, address string) {
	r.run = git.Run{Dir: t.GitRoot, Limit: r.Limit, Config: slices.Concat(t.Settings().NoHooks(), overrides)}
	r.run.Env = []string{"GIT_DIR=" + r.repository(), "GIT_CONFIG_COUNT=0"}
	// Some keys add up, so none is given twice. Without an answer, all are given.
	known, _ := r.run.Settings()
	for _, s := range t.Settings() {
		isTransport := slices.Contains([]string{"core.sshcommand", "core.askpass", "core.gitproxy"}, s.Key)
		key, ofTarget := strings.CutPrefix(s.Key, "remote."+target+".")
		switch i := slices.Index(known, s); {
		case ofTarget && slices.Contains([]string{"proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs"}, key):
			r.settings = append(r.settings, git.Setting{Key: "remote.it." + key, Value: s.Value})
		case i >= 0:
			known = slices.Delete(known, i, i+1)
		case isTransport || !ownSettings().MatchString(s.Key):
			r.settings = append(r.settings, s)
		}
	}
	r.settings = append(r.settings, git.Setting{Key: "remote.it.url", Value: address})
	if r.Unattended {
		r.run.Env = append(r.run.Env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=",
			"SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
		r.run.Config = append(r.run.Config, "core.askPass=", "credential.interactive=false")
	}
}

// git runs git in bach's repository, and returns its output.
func (r *Remote) git(args ...string) (string, error) {
	var out strings.Builder
	err := r.pipe(nil, &out, args...)
	return out.String(), err
}

// pipe passes the settings in variables, where other users cannot read them.
func (r *Remote) pipe(in io.Reader, out io.Writer, args ...string) error {
	run, settings := r.run, r.settings
	if r.pushTo != "" {
		settings = append(slices.Clip(settings), git.Setting{Key: "remote.it.pushurl", Value: r.pushTo})
	}
	run.Input, run.Stdout = in, out
	run.Env = append(slices.Clip(run.Env), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, s := range settings {
		run.Env = append(run.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.Value))
	}
	_, err := run.Output(args...)
	failure, failed := errors.AsType[*git.Error](err)
	switch {
	case !failed:
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it does not answer: git %s took longer than %v", args[0], r.Limit)
	}
	said := strings.Join(strings.Fields(secret.Mask(failure.Said)), " ")
	return refusal{args[0], cmp.Or(said, failure.Err.Error())}
}

// A refusal is all that git said when it failed, with any password masked.
type refusal struct{ command, said string }

func (r refusal) Error() string { return "git " + r.command + ": " + phrase.Shorten(r.said, 400) }

// saidBy returns all that git said with an error, or "".
func saidBy(err error) string {
	r, _ := errors.AsType[refusal](err)
	return r.said
}
