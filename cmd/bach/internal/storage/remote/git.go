package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/worktree"
)

// transportSettings are those of the user's git configuration that say how a remote is reached.
// bach's own repository gets these and no others, so none of the user's hooks run.
const transportSettings = `^(url|http|credential|ssh|protocol|safe)\.|^core\.(sshcommand|askpass|gitproxy)$`

// A setting is a key of git's configuration, with its value.
type setting struct{ key, value string }

func settingsOf(t worktree.Tree, pattern string) (found []setting) {
	// git fails if no key matches.
	out, _ := t.Git(worktree.Run{Limit: time.Minute}, "config", "-z", "--get-regexp", pattern)
	for entry := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		if key, value, valued := strings.Cut(entry, "\n"); valued {
			found = append(found, setting{key, value})
		} else if key != "" {
			found = append(found, setting{key, "true"})
		}
	}
	return found
}

// IsNamed reports whether a repository has a remote of that name.
func IsNamed(t worktree.Tree, name string) bool {
	return slices.ContainsFunc(settingsOf(t, `^remote\.`), func(s setting) bool {
		return s.key == "remote."+name+".url"
	})
}

// IsPath reports whether git takes an address for a directory.
func IsPath(address string) bool {
	before, _, colon := strings.Cut(address, ":")
	return !colon || len(before) == 1 || strings.ContainsAny(before, `/\`)
}

// addresses returns the settings that define a remote named "it" in bach's repository, given
// the name of one of the user's remotes or an address.
func addresses(t worktree.Tree, target string) (it []setting) {
	for _, s := range settingsOf(t, `^remote\..*\.(url|pushurl|proxy|uploadpack|receivepack)$`) {
		if key, ok := strings.CutPrefix(s.key, "remote."+target+"."); ok && !strings.Contains(key, ".") {
			if strings.HasSuffix(key, "url") && IsPath(s.value) && !filepath.IsAbs(s.value) &&
				!strings.HasPrefix(s.value, "~") {
				s.value = filepath.Join(t.GitRoot, s.value)
			}
			// Of several URLs, only the first is used.
			if !slices.ContainsFunc(it, func(old setting) bool { return old.key == "remote.it."+key }) {
				it = append(it, setting{"remote.it." + key, s.value})
			}
		}
	}
	if len(it) == 0 {
		return []setting{{"remote.it.url", target}}
	}
	return it
}

// environment passes settings in variables, where other users cannot read them.
func environment(settings []setting, unattended bool) []string {
	env := append(worktree.GitEnv(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null")
	settings = append(settings, setting{"gc.autoDetach", "false"}, setting{"maintenance.autoDetach", "false"})
	if unattended {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=",
			"SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
		settings = append(settings, setting{"core.askPass", ""}, setting{"credential.interactive", "false"})
	}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}

// git runs git in bach's repository, and returns its output.
func (r *Remote) git(args ...string) (string, error) {
	var out strings.Builder
	err := r.pipe(nil, &out, args...)
	return out.String(), err
}

func (r *Remote) pipe(in io.Reader, out io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), r.Limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir", r.repository()}, args...)...)
	var complaint strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = r.env, in, &complaint
	switch err := worktree.Output(ctx, cmd, out); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it does not answer: git %s took longer than %v", args[0], r.Limit)
	default:
		said := strings.Join(strings.Fields(secret.Mask(complaint.String())), " ")
		return fmt.Errorf("git %s: %s", args[0], phrase.Shorten(cmp.Or(said, err.Error()), 400))
	}
}
