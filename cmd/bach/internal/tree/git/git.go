// Package git runs git. No other package starts it, so the user's language, environment and settings for display
// change nothing that bach reads.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/base/parallel"
)

// A Run says how git is to be run.
type Run struct {
	Dir    string
	Limit  time.Duration
	Env    []string // added to the environment
	Config []string // settings as KEY=VALUE
	Stdin  string
	Input  io.Reader // if set, it is read in place of Stdin
	Stdout io.Writer // if set, it takes the output
}

// fixed are the settings that would change what git prints or packs, with the values that bach reads.
var fixed = []string{
	"color.ui=false", "color.diff=false", "i18n.logOutputEncoding=UTF-8",
	"log.showSignature=false", "log.showRoot=true", "log.follow=false", "log.diffMerges=separate",
	"diff.relative=false", "diff.ignoreSubmodules=none", "diff.orderFile=/dev/null",
	"pack.useBitmaps=false", "pack.allowPackReuse=false", "apply.ignoreWhitespace=false",
}

// dropped are the variables that would point git at another repository, as when a git hook runs bach, or change
// what a path or a diff means.
var dropped = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_CONFIG", "GIT_ATTR_SOURCE", "GIT_DIFF_OPTS",
	"GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS",
	"GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT", "GIT_REDIRECT_STDOUT", "GIT_REDIRECT_STDERR",
}

func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		tracesHere := strings.HasPrefix(name, "GIT_TRACE") && !strings.ContainsAny(value, `/\`)
		return tracesHere || slices.Contains(dropped, name)
	})
	return append(env, "LANGUAGE=en") // unlike LC_ALL, it leaves the user's filters their locale
}

// An Error is a run of git that failed.
type Error struct {
	Command string // its first word
	Said    string // all that it printed on standard error
	Err     error  // an [exec.ExitError], or [context.DeadlineExceeded]
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	cause, _, _ := strings.Cut(e.Said, "\n")
	return fmt.Sprintf("git %s: %v", strings.TrimSpace(e.Command+" "+cause), e.Err)
}

// ExitCode returns that of a run which failed, or 0 if git did not get so far.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// Output runs git, and returns what it prints.
func (r Run) Output(args ...string) (string, error) { return r.Start(args...)() }

// Start starts git, and returns the function that waits for its output.
func (r Run) Start(args ...string) (wait func() (string, error)) {
	options := []string{"--no-optional-locks", "-C", cmp.Or(r.Dir, ".")}
	for _, setting := range slices.Concat(fixed, r.Config) {
		options = append(options, "-c", setting)
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.Limit)
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var out, said strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = append(environment(), r.Env...), r.Input, &said
	if r.Stdin != "" {
		cmd.Stdin = strings.NewReader(r.Stdin)
	}
	// git starts now, or the caller's wait for a lock would use up its time limit.
	ended := parallel.Go(start(ctx, cmd, cmp.Or[io.Writer](r.Stdout, &out)))
	return func() (string, error) {
		defer cancel()
		if err := ended(); err != nil {
			return out.String(), &Error{commandOf(args), said.String(), cmp.Or(ctx.Err(), err)}
		}
		return out.String(), nil
	}
}

// commandOf returns the first argument that is no option of git's own.
func commandOf(args []string) string {
	for len(args) > 2 && (args[0] == "-c" || args[0] == "-C") {
		args = args[2:]
	}
	return args[0]
}

// start starts a command that was made with ctx. Its finish succeeds only if out has all that it printed.
// A child of git, such as ssh or a file watcher, may keep standard error open, so only that has a
// timeout. One on standard output would truncate it when the machine is busy.
func start(ctx context.Context, cmd *exec.Cmd, out io.Writer) (finish func() error) {
	cmd.WaitDelay = 50 * time.Millisecond
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	return func() error {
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
}

// The oldest git that bach works with is the first that can be told to pass over the user's settings.
const oldestMajor, oldestMinor = 2, 32

// CheckVersion returns an error if git is missing or too old.
func CheckVersion() error {
	out, err := Run{Limit: time.Minute}.Output("version")
	if err != nil {
		return err
	}
	var major, minor int
	version := strings.TrimSpace(strings.TrimPrefix(out, "git version "))
	fmt.Sscanf(version, "%d.%d", &major, &minor) // one that cannot be read is given its chance
	if major > 0 && cmp.Or(major-oldestMajor, minor-oldestMinor) < 0 {
		return fmt.Errorf("this needs git %d.%d or later, and the git on PATH is %s", oldestMajor, oldestMinor, version)
	}
	return nil
}
