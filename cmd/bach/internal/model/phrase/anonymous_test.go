//go:build unix

package phrase

import "testing"

func TestTheHomeFolderIsTakenOutInEverySpelling(t *testing.T) {
	without := Anonymiser("/home/carol smith/app", "laptop-2", "/home/carol smith")
	for text, want := range map[string]string{
		"cat /home/carol smith/notes /home/carol smith/app/x": "cat ~/notes ./x",
		"http://localhost/@fs/home/carol%20smith/x":           "http://localhost/@fs~/x",
		`"\/home\/carol smith\/x" /home/carol\ smith`:         `"~\/x" ~`,
		"projects/-home-carol-smith-app":                      "projects/-home-app",
		"on Laptop-2.":                                        "on [machine].",
		"/home/carol smithson":                                "/home/carol smithson",
	} {
		if got := without(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAFolderWhoseNameIsNotUTF8IsTakenOut(t *testing.T) {
	without := Anonymiser("/srv/caf\xe9", "laptop-2", "/home/jos\xe9")
	if got := without("cat /srv/caf\xe9/x /home/jos\xe9/y"); got != "cat ./x ~/y" {
		t.Errorf("got %q", got)
	}
}
