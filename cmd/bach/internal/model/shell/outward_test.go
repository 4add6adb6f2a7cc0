package shell

import "testing"

func TestOutwardActsAreCounted(t *testing.T) {
	for line, want := range map[string]int{
		"git push origin main":            1,
		"git -C app -c a=b push":          1,
		"npx wrangler deploy":             1,
		"gh pr create --fill":             1,
		"gh api -X DELETE repos/a/b":      1,
		"make && git push && npm publish": 2,
		"git stash push":                  0,
		"git push --dry-run":              0,
		"gh pr view 1":                    0,
		"gh api repos/a/b":                0,
		"echo git push":                   0,
		"git commit -m 'before git push'": 0,
		"git":                             0,
	} {
		if got := len(Parse(line).Outward()); got != want {
			t.Errorf("%s has %d outward acts, want %d", line, got, want)
		}
	}
}
