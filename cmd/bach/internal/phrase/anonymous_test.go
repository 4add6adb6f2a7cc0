//go:build unix

package phrase

import "testing"

func TestTheHomeFolderIsTakenOutInEverySpelling(t *testing.T) {
	t.Setenv("HOME", "/home/carol smith")
	without := Anonymiser("/home/carol smith/app")
	for text, want := range map[string]string{
		"cat /home/carol smith/notes /home/carol smith/app/x": "cat ~/notes ./x",
		"http://localhost/@fs/home/carol%20smith/x":           "http://localhost/@fs~/x",
		`"\/home\/carol smith\/x" /home/carol\ smith`:         `"~\/x" ~`,
		"projects/-home-carol-smith-app":                      "projects/-home-app",
		"/home/carol smithson":                                "/home/carol smithson",
	} {
		if got := without(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
