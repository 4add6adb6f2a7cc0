package secret

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	fake := strings.Repeat("Ab1", 12)
	for _, secret := range []string{
		"sk-proj-" + fake, "sk_live_" + fake, "ghp_" + fake, "github_pat_" + fake, "glpat-" + fake, "xoxb-" + fake, "AIza" + fake,
		"npm_" + fake, "hf_" + fake, "AKIA" + strings.Repeat("AB12", 4), "eyJ" + fake + "." + fake + "." + fake, "Bearer " + fake,
		"postgres://app:" + fake + "@db/x", `"api_key": "` + fake + `"`, "AWS_SECRET_ACCESS_KEY=" + fake,
		"-----BEGIN OPENSSH PRIVATE KEY-----\n" + fake + "\n-----END OPENSSH PRIVATE KEY-----",
	} {
		if got := Mask("use " + secret + " now"); strings.Contains(strings.ToUpper(got), "AB1") || !strings.HasSuffix(got, " now") {
			t.Errorf("Mask(%q) = %q", secret, got)
		}
	}
	for _, text := range []string{
		"commit 2c26b46b68ffc68ff99b453c1d30413413422d70", "123e4567-e89b-12d3-a456-426614174000",
		"token = nextToken()", "max_tokens: 100000000", "the task-list-is-not-a-secret-at-all", "http://localhost:8080/a@b",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}
