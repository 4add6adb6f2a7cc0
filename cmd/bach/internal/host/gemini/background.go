package gemini

import (
	"strconv"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// heldProcess begins the ID under which a background command waits for its result.
const heldProcess = "pid:"

var (
	startedAs = phrase.Pattern(`PID: (\d+)`)
	exitedAs  = phrase.Pattern("(?s)^(\\d+)\\] EXITED: `.*`(?: \\(Exit Code: (-?\\d+)\\))?( \\(Signal: )?")
)

func background(f *host.Feed, c host.Call, output string) {
	f.Background(c.ID, c.Arg("command"))
	if pid := startedAs().FindStringSubmatch(output); pid != nil {
		c.ID = heldProcess + pid[1]
		f.Keep(c, format.Entry{})
	}
}

// listed records the commands that a list of processes shows to be over. Nothing else has their exit codes.
func listed(f *host.Feed, list string) {
	for _, process := range strings.Split(list, "- [PID ") {
		m := exitedAs().FindStringSubmatch(process)
		if m == nil {
			continue
		}
		c, held := f.End(heldProcess + m[1])
		if !held {
			continue
		}
		outcome := format.Unknown
		exit, err := strconv.Atoi(m[2])
		if signalled := m[3] != ""; signalled {
			outcome = format.Failed
		} else if err == nil {
			outcome = host.Exited(exit)
		}
		f.SetCommandDir(directory(c))
		f.Ran("", c.Arg("command"), outcome, exit, "")
	}
}
