package codex

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

// delegates reports whether a call gives a subagent a job. It is held until the subagent has reported.
func delegates(call host.Call) bool {
	return call.Name == "spawn_agent" || call.Name == "send_input" || call.Name == "followup_task"
}

// jobOf prefers a job's name, as the versions that have one may encrypt the message.
func jobOf(call host.Call) string {
	if call.Name == "followup_task" {
		return path.Base(target(call))
	}
	text := cmp.Or(call.Arg("message"), host.TextOf(call.Input.Get("items")))
	message, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return cmp.Or(call.Arg("task_name"), message)
}

// target returns the subagent that a call names, by ID or by path.
func target(call host.Call) string {
	return cmp.Or(call.Arg("target"), call.Arg("id"), call.Arg("task_name"))
}

// delegated reads whether a subagent took its job. A refusal is plain text, not JSON.
func (c *reader) delegated(f *host.Feed, call host.Call, output string) {
	if output != "" && !gjson.Valid(output) {
		f.End(call.ID)
	} else if agent := gjson.Get(output, "agent_id").Str; agent != "" {
		if c.Agents == nil {
			c.Agents = map[string]string{}
		}
		c.Agents[strings.Clone(agent)] = strings.Clone(call.ID)
	}
}

// asked reads what the model learned by waiting for subagents or closing one.
func (c *reader) asked(f *host.Feed, call host.Call, output string) {
	if call.Name == "close_agent" {
		text := cmp.Or(gjson.Get(output, "previous_status.completed").Str, gjson.Get(output, "status.completed").Str)
		c.report(f, target(call), text)
		return
	}
	gjson.Get(output, "status").ForEach(func(agent, status gjson.Result) bool {
		c.status(f, agent.Str, status)
		return true
	})
}

func (c *reader) status(f *host.Feed, agent string, status gjson.Result) {
	if status.IsObject() || status.Str == "shutdown" || status.Str == "not_found" {
		c.report(f, agent, status.Get("completed").Str)
	}
}

// report ends a subagent's jobs. Codex repeats a report in up to three rows; only the first finds a job.
func (c *reader) report(f *host.Feed, agent, text string) {
	its := func(call host.Call) bool {
		return delegates(call) && (call.ID == c.Agents[agent] || path.Base(target(call)) == path.Base(agent))
	}
	call, held := f.EndFirst(its)
	if held && text != "" {
		f.Report(call.ID, jobOf(call), withoutDirectives(text))
	}
	for held {
		_, held = f.EndFirst(its)
	}
	delete(c.Agents, agent)
}
