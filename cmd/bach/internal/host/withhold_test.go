package host

import (
	"testing"

	"bach/format"
)

func TestOutputThatMayHaveCredentialsIsWithheld(t *testing.T) {
	withheld := func(command, output string) bool {
		return Detail{entry: format.Entry{Kind: format.CommandEntry, Text: command}, output: output}.whyWithheld() != ""
	}
	for _, command := range []string{
		"cat .env.local", "head ./.env*", "sudo env -0", "export -p | sort", "declare -p DB", "echo $DB_URL", "ps eww",
		"docker compose config", "docker exec web printenv", "gh auth token", "aws configure get key", "cat /run/secrets/db",
		`node -e "console.log(process.env)"`, "cat /proc/1/environ", "jq . service-account.json", "bash -c env", "cd ~/.kube && cat config",
		"cat secrets && go test ./secrets/...", "make test TOKEN=$(cat /run/secrets/db)", "pytest --conf /run/secrets/db",
		"pytest --conf secrets", `git commit -m "$(cat secrets)"`,
	} {
		if !withheld(command, "x") {
			t.Errorf("%s is shown", command)
		}
	}
	for _, output := range []string{".env:2:DB=x", ".env\n2:DB=x", "+++ b/.env\n+DB=x", "AAA=1\nBBB=2\nCCC=3\n"} {
		if !withheld("./look", output) {
			t.Errorf("%q is shown", output)
		}
	}
	for _, command := range []string{"go test ./...", "export A=1; make", "env A=1 make", "cat .env.example", "echo $HOME", "ps aux", "grep process.env a.js",
		"go test ./internal/secret", `git commit -m "Reject expired credentials"`,
		"git commit -m \"$(cat <<'EOF'\nReject expired credentials\nEOF\n)\""} {
		if withheld(command, "ok") {
			t.Errorf("%s is withheld", command)
		}
	}
	for command, want := range map[string]bool{"source .env && go test": true, "cat .env; go test": false} {
		if got := (Detail{entry: format.Entry{Kind: format.CommandEntry, Text: command}}).mayKeep(); got != want {
			t.Errorf("%s: kept is %t", command, got)
		}
	}
}
