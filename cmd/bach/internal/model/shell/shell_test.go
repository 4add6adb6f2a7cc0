package shell

import (
	"strings"
	"testing"
)

func TestChecks(t *testing.T) {
	for line, want := range map[string]string{
		"pnpm --filter e2e add zod":                                 "",
		"cd web && CI=1 pnpm --filter api test:unit 2>&1 | tail -5": "CI=1 pnpm --filter api test:unit", "go vet ./... && go test ./...": "go vet ./... && go test ./...",
		"sh test.sh": "sh test.sh", "timeout 60 python -m pytest -x": "timeout 60 python -m pytest -x", "./scripts/run_tests.sh": "./scripts/run_tests.sh",
		`git commit -m "go test passes; make check too"`: "", "cat <<'EOF' >x\nnpm test\nEOF": "", "npm install jest": "", "ls test": "",
		"docker compose exec web pytest": "docker compose exec web pytest", "make -j8": "make -j8", "node --test": "node --test", `bash -c "pytest | tail"`: "pytest",
		"prettier --check .": "prettier --check .", `.\gradlew.bat test`: `.\gradlew.bat test`, "make clean": "", "npm ci": "", "npx playwright install": "",
		"pytest --version": "", "npm uninstall jest": "", "command -v pytest": "", "timeout 5 grep -rn pytest .": "",
		"# Let's rerun\ngo test ./... | tail": "go test ./...", "out=$(go test ./...)": "go test ./...", "if make lint; then echo ok; fi": "make lint",
		"cd . &&\npython3 -c \"print(1 << 4)\nprint(2)\"": "", "go test 'unclosed": "", "make ''": "make ''", "retry() { go test; }": "",
		"git commit -m \"$(cat <<'EOF'\nDon't \"break\nEOF\n)\" && cargo test": "cargo test",
	} {
		if got := Parse(line).Check(); got != want {
			t.Errorf("Check(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestAWiderCheckCoversANarrowerOne(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"go test ./...", "go test -v ./parse -run TestAdd"}: true, {"pytest", "rtk pytest tests/a.py -k add"}: true, {"npm test", "npm run test"}: true,
		{"go test ./parse", "go test ./..."}: false, {"go test", "go test ./parse"}: false, {"go test ./...", "go test -race ./..."}: false,
		{"make", "make test"}: false, {"make lint", "make lint test"}: false, {"npm test", "CI=1 npm test"}: false, {"go test -run A ./...", "go test ./..."}: false,
		{"go test", "go test ./..."}: false,
	} {
		if Parse(pair[0])[0].Covers(Parse(pair[1])[0]) != want {
			t.Errorf("%s covers %s: %v", pair[0], pair[1], !want)
		}
	}
}

func TestWrites(t *testing.T) {
	for line, want := range map[string]bool{
		"cd web && sed -i 's/a/b/' a.py": true, "cat > a.go <<EOF\nx\nEOF": true, "git rebase main": true, "pnpm add zod": true, "ruff check --fix .": true,
		"sed -n 1,5p a.py": false, "echo x > /tmp/note": false, "git status": false, "pytest > out.log": false, "cp a.py /tmp/": false,
	} {
		if Parse(line).Writes() != want {
			t.Errorf("Writes(%q) = %v", line, !want)
		}
	}
}

func TestHiddenExitCodes(t *testing.T) {
	for line, want := range map[string]bool{
		"cd a && go test && echo ok": false, "(cd a; go test)": false, "time go test": false, "set -o pipefail; go test | tail": false,
		"go test | tail": true, "go test; true": true, "! go test": true, "go test &": true, "echo $(go test)": true, "go test || true": true,
		"echo pipefail; go test | tail": true, `sh -c 'go test' | tail`: true,
	} {
		if Parse(line).HidesExit() != want {
			t.Errorf("HidesExit(%q) = %v", line, !want)
		}
	}
}

func TestAGistDoesWhatItsLineDid(t *testing.T) {
	gist := Parse(Parse("cd 'my app' && cat >a.go <<EOF\n" + strings.Repeat("it's long\n", 500) + "EOF\ngo test ./... 2>&1 | tail").Gist())
	if gist.Dir() != "my app" || gist.Check() != "go test ./..." || !gist.Writes() {
		t.Errorf("gist = %+v", gist)
	}
}

func TestDeepNestingIsNoCrash(t *testing.T) {
	for _, opening := range []string{"(", "$(", "{ ", "a && ", "${a:-"} {
		if line := Parse(strings.Repeat(opening, maxLine/len(opening))); len(line) > 0 {
			t.Errorf("%s gives %d commands", opening, len(line))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("cd x && go test <<EOF | tail\nEOF\n")
	f.Add("cd . &&\npython3 -c \"print(1 << 4)\nprint(2)\"")
	f.Add("A=1 bash -lc \"echo `make \\\"test\\\"` > $f\"")
	f.Fuzz(func(t *testing.T, text string) {
		line := Parse(text)
		for _, c := range line {
			if len(c.Words) == 0 || len(c.Text) > 2*len(text) {
				t.Errorf("a command is %+v", c)
			}
		}
		if line.HidesExit() && line.Check() == "" || len(line) == 0 && (line.Writes() || line.Dir() != "") || len(line.Gist()) > 3000 {
			t.Errorf("%+v", line)
		}
	})
}

func TestEditsInPlaceAreWrites(t *testing.T) {
	for line, want := range map[string]bool{
		"sed -Ei 's/a/b/' a.py": true, "sed --in-place=.bak 1d a.py": true, "perl -0pi -e 's/a/b/' a.py": true, "perl -pi.bak -e 1 a.py": true,
		"sed -En 1p input": false, "sed --silent 1p a.py": false, "perl -Ilib -Mstrict x.pl": false,
		"ruff format .": true, "uv run ruff format": true, "ruff format --check .": false, "ruff check .": false,
	} {
		if got := Parse(line); got.Writes() != want || want && got.OnlyLooks() {
			t.Errorf("%q: Writes = %v, OnlyLooks = %v", line, got.Writes(), got.OnlyLooks())
		}
	}
}

func TestWhatMayDiscard(t *testing.T) {
	for line, want := range map[string]bool{
		"git status; ls >/dev/null": false, "go test ./... | tail": false,
		"git checkout .": true, "echo >/tmp/project/a": true, "./unknown": true,
	} {
		if got := Parse(line).MayDiscard(); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}
