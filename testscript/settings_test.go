package testscript

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// oddVariables are set for bach and for the scripts' own git.
var oddVariables = []string{
	"LANGUAGE=de", "LC_ALL=C.UTF-8", "GIT_LITERAL_PATHSPECS=1", "GIT_DIFF_OPTS=-u9", "GIT_EXTERNAL_DIFF=true", "GIT_PAGER=false",
}

func TestScriptsUnderOddSettings(t *testing.T) {
	params := scriptParams(t)
	for _, name := range []string{
		"apply_merges", "apply_never_drops", "arrive", "arrive_handoff", "arrive_obstacles", "git_carries", "leaving",
		"remote", "undo", "undo_losses", "undo_no_loss", "undo_turn",
	} {
		params.Files = append(params.Files, filepath.Join("testdata", "script", name+".txtar"))
	}
	plain := params.Setup
	params.Setup = func(env *testscript.Env) error {
		dir := filepath.Join(env.WorkDir, ".home", ".config", "git")
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "odd-settings"))); err != nil {
			return err
		}
		env.Vars = append(env.Vars, oddVariables...)
		return plain(env)
	}
	testscript.Run(t, params)
}
