package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/base/parallel"
)

// GitEnv returns the environment without the variables that would point git at another
// repository, as when bach is run by a git hook.
func GitEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
			"GIT_NAMESPACE", "GIT_PREFIX", "GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
		}, name)
	})
}

// A Run says how git is to be run.
type Run struct {
	Limit  time.Duration
	Env    []string // added to the environment
	Stdin  string
	Stdout io.Writer // if set, it takes the output
	Config []string  // settings as KEY=VALUE
}

// Git runs git in the tree's root and returns its output.
func (t Tree) Git(r Run, args ...string) (string, error) { return t.start(r, args)() }

// git starts git, and returns the function that waits for its output.
func (t Tree) git(limit time.Duration, args ...string) (wait func() (string, error)) {
	return t.start(Run{Limit: limit}, args)
}

func (t Tree) start(r Run, args []string) (wait func() (string, error)) {
	if t.GitRoot == "" {
		return func() (string, error) { return "", errors.ErrUnsupported }
	}
	if !t.Deadline.IsZero() {
		const grace = 300 * time.Millisecond
		r.Limit = min(r.Limit, time.Until(t.Deadline)+grace)
	}
	options := []string{"--no-optional-locks", "-C", t.Root}
	for _, setting := range r.Config {
		options = append(options, "-c", setting)
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.Limit)
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var out, complaint strings.Builder
	// A partial clone would fetch what it lacks.
	cmd.Env = slices.Concat(GitEnv(), []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}, r.Env)
	cmd.Stderr = &complaint
	if r.Stdin != "" {
		cmd.Stdin = strings.NewReader(r.Stdin)
	}
	// git starts now, or the caller's wait for a lock would use up its time limit.
	ended := parallel.Go(func() error { return Output(ctx, cmd, cmp.Or[io.Writer](r.Stdout, &out)) })
	return func() (string, error) {
		defer cancel()
		if err := ended(); err != nil {
			cause, _, _ := strings.Cut(complaint.String(), "\n")
			return out.String(), fmt.Errorf("git %s: %w", strings.TrimSpace(args[0]+" "+cause), cmp.Or(ctx.Err(), err))
		}
		return out.String(), nil
	}
}

// Output runs a command that was made with ctx, and succeeds only if out has all that it printed.
// A child of git, such as ssh or a file watcher, may keep standard error open, so only that has a
// timeout. One on standard output would truncate it when the machine is busy.
func Output(ctx context.Context, cmd *exec.Cmd, out io.Writer) error {
	cmd.WaitDelay = 50 * time.Millisecond
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { printed.Close() })()
	_, unread := io.Copy(out, printed)
	printed.Close() // or a command that has more to print would never end
	if err = cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmp.Or(unread, err)
}

// ConfigIsFalse reports whether section.key is false in git's configuration. It
// starts git only if a file has that section, or includes another.
func (t Tree) ConfigIsFalse(section, key string, limit time.Duration) bool {
	if t.GitRoot == "" {
		return false
	}
	home, _ := os.UserHomeDir() // without one, git has no global configuration either
	files := []string{
		filepath.Join(CommonDir(t.GitRoot), "config"), filepath.Join(GitDir(t.GitRoot), "config.worktree"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
	}
	var all []byte
	for _, path := range files {
		text, _ := os.ReadFile(path) // most of them do not exist
		all = append(append(all, bytes.ToLower(text)...), '\n')
	}
	if !bytes.Contains(all, []byte("["+section)) && !bytes.Contains(all, []byte("[include")) {
		return false
	}
	if out, err := t.git(limit, "config", "--type=bool", section+"."+key)(); err == nil {
		return strings.TrimSpace(out) == "false"
	}
	// git is missing or slow, or will not read the repository's settings. The setting must still be obeyed.
	return regexp.MustCompile(`\[` + section + `\][^[]*\b` + key + `\s*=\s*"?(false|no|off|0)\b`).Match(all)
}
