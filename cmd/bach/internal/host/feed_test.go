package host

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

func newFeed(t *testing.T) *Feed {
	root := t.TempDir()
	return &Feed{setting: Setting{Tree: worktree.Tree{Root: root}, Now: 1}, dir: root}
}

func TestAnArgumentIsMaskedByItsName(t *testing.T) {
	f := newFeed(t)
	f.RecordCall(Call{Name: "forecast", Input: gjson.Parse(`{"api_key": "9f8c2b7e41d05a63c8e7f1b204d9a6e3", "issue_key": "APP-12"}`)})
	if got := f.Items[0].Text; got != "[masked] APP-12" {
		t.Errorf("the call is told as %q", got)
	}
}

func TestALaterRedactOnALineIsHiddenToo(t *testing.T) {
	f := newFeed(t)
	f.Ran("1", `grep "to redact it" README.md; bach redact --dry-run correct-horse`, format.Succeeded, 0, "")
	if got := f.Items[0].Text; strings.Contains(got, "horse") {
		t.Errorf("the command is told as %q", got)
	}
}

func TestOnlyTheProjectsOwnCommitsShowItsBranch(t *testing.T) {
	for command, want := range map[string]string{
		"git commit -am x": "work", "git -C . commit -am x": "work", "git -C ../lib commit -am x": "",
		"cd ../lib && git commit -am x": "", "git -C ~/lib commit -am x": "",
	} {
		f := newFeed(t)
		if f.Ran("1", command, format.Succeeded, 0, "[work 1a2b3c4] x"); f.Cursor.Checkout.Branch != want {
			t.Errorf("%s shows the branch %q", command, f.Cursor.Checkout.Branch)
		}
	}
}

func TestWhatIsWrittenToCredentialsIsNotKept(t *testing.T) {
	for command, want := range map[string]string{
		"echo LOGIN=plainword >>.env && go test && git commit -m x": "[masked] >>.env; go test; git commit -m x",
		"cat >.env <<E\nLOGIN=plainword\nE":                         "[masked] >.env",
		"sed -i s/a/plainword/ .npmrc":                              "[masked] >>.npmrc",
		"echo plainword >.env.example":                              "echo plainword >.env.example",
	} {
		f := newFeed(t)
		if f.Ran("1", command, format.Succeeded, 0, ""); f.Items[0].Text != want {
			t.Errorf("%q is told as %q", command, f.Items[0].Text)
		}
	}
	f := newFeed(t)
	if f.External("2", "vault", "create_secret", gjson.Result{}, "plainword"); f.Items[0].Output != "" {
		t.Errorf("the answer %q is kept", f.Items[0].Output)
	}
}
