package main

import (
	"fmt"
	"os"
)

// pieces measures a start, and bach work, by how many sessions there have been.
func (b bench) pieces() {
	var starts []*operation
	var dir string
	for _, sessions := range []int{20, 1000} {
		dir = b.repository(fmt.Sprint("pieces", sessions))
		b.run(b.call(dir, "init"))
		for n := range sessions {
			if n%2 == 0 {
				b.run(git(dir, "switch", "-qc", fmt.Sprint("piece", n/2), "main"))
			}
			hook := func(event, fields string) {
				c := b.hookOf(fmt.Sprint("s", n), dir, event, fields)
				b.run(c)
				check(os.Remove(c.stdin))
			}
			hook("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, sentence(20)))
			hook("PostToolUse", `"tool_name":"Edit","tool_input":{"file_path":"main.go"}`)
			hook("Stop", fmt.Sprintf(`"last_assistant_message":%q`, sentence(60)))
			hook("SessionEnd", `"reason":"exit"`)
		}
		starts = append(starts, &operation{calls: []call{b.hookOf("next", dir, "SessionStart", `"source":"startup"`)}})
	}
	work, gitLog := &operation{calls: []call{b.call(dir, "work")}}, &operation{calls: []call{git(dir, "log", "-20")}}
	b.alternate(append(starts, work, gitLog))
	header("With 1,000 sessions in 500 pieces", "Result")
	row("a session's start", starts[1].ms()+", "+starts[1].against(starts[0])+" that with 10 pieces")
	row("`bach work`", work.ms()+", "+work.against(gitLog)+" `git log -20`")
}
