package worktree

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/git"
)

// Git runs git in the tree's root and returns its output. It reaches no other repository.
func (t Tree) Git(r git.Run, args ...string) (string, error) { return t.start(r, args)() }

// git starts git, and returns the function that waits for its output.
func (t Tree) git(limit time.Duration, args ...string) (wait func() (string, error)) {
	return t.start(git.Run{Limit: limit}, args)
}

func (t Tree) start(r git.Run, args []string) (wait func() (string, error)) {
	if t.GitRoot == "" {
		return func() (string, error) { return "", errors.ErrUnsupported }
	}
	return t.bounded(r).Start(args...)
}

func (t Tree) bounded(r git.Run) git.Run {
	if !t.Deadline.IsZero() {
		const grace = 300 * time.Millisecond
		r.Limit = min(r.Limit, time.Until(t.Deadline)+grace)
	}
	// A partial clone would fetch what it lacks.
	r.Dir, r.Env = t.Root, slices.Concat([]string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}, r.Env)
	return r
}

// Remembering returns a tree that, with its copies, asks git for its settings only once.
func (t Tree) Remembering() Tree {
	t.settings = cmp.Or(t.settings, new(sync.Map))
	return t
}

// Settings returns git's configuration for the repository.
func (t Tree) Settings() git.Settings {
	all, _ := t.rememberedSettings() // see CheckSettings
	return all
}

// CheckSettings returns an error if git could not be asked for them.
func (t Tree) CheckSettings() error {
	_, err := t.rememberedSettings()
	return err
}

func (t Tree) rememberedSettings() (git.Settings, error) {
	ask, _ := t.Remembering().settings.LoadOrStore(t.GitRoot, sync.OnceValues(t.askSettings))
	return ask.(func() (git.Settings, error))()
}

func (t Tree) askSettings() (git.Settings, error) {
	if t.GitRoot == "" {
		return nil, nil
	}
	limit := time.Minute
	if !t.Deadline.IsZero() {
		limit = 400 * time.Millisecond
	}
	run, own := git.Run{Dir: t.Root, Limit: limit}, filepath.Join(CommonDir(t.GitRoot), "config")
	all, err := run.Settings()
	if err == nil && all.Get("core.repositoryformatversion") == "" { // git passes over another user's repository
		local, _ := run.Settings("--file", own, "--includes") // there may be none
		all = append(all, local...)
	}
	// git is missing or slow. That bach is switched off must still be obeyed.
	if err != nil {
		home, _ := os.UserHomeDir() // without one, git has no global configuration either
		for _, path := range []string{filepath.Join(home, ".gitconfig"), own} {
			if text, _ := os.ReadFile(path); switchedOff().Match(text) {
				all = append(all, git.Setting{Key: "bach.enabled", Value: "false"})
			}
		}
	}
	return all, err
}

var switchedOff = phrase.Pattern(`(?i)\[bach\][^[]*\benabled\s*=\s*"?(false|no|off|0)\b`)
