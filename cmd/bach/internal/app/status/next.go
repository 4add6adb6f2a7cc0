package status

import (
	"fmt"
	"os/exec"
	"slices"
	"time"

	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// Next returns the one command that most needs typing, and what for. Both are empty if there is nothing to do.
func (status Report) Next() (purpose, command string) {
	losses := status.News.Losses
	switch {
	case len(losses) > 0 && losses[0].Next && len(losses[0].Back) > 0:
		return "see what was lost, before bach undo brings it back", "bach undo --diff"
	case status.Backup != "":
		return "bring back the snapshots, tasks and notes of a .bach that was removed", "bach sync " + phrase.Quoted(status.Backup)
	case status.Fork != nil:
		return "join work that has arrived with what is here", fmt.Sprintf("bach snapshot load %d --merge",
			status.Fork.ID)
	case status.Edits.Due() && len(status.Edits.Conflicts)+len(status.Edits.Obstacle) > 0:
		return "see what keeps the carried edits from coming here", "bach brief"
	case status.Edits.Due():
		return "bring the carried edits here", status.Edits.Commands()
	case len(status.Work) > 0 && status.Work[0].State == work.Running:
		return "see what the agent is doing", "bach trail --last 10"
	case len(status.Work) > 0:
		return "carry on", status.CarryOn()
	case status.Request != "" || len(status.State.Work) > 0:
		return "list the finished work", "bach work --all"
	}
	return "", ""
}

// CarryOn returns the command that goes on with the leading piece: in its own agent, unless that has hit a usage limit
// or is not installed.
func (status Report) CarryOn() string {
	var usable []string
	for _, h := range hosts.All() {
		isLimited := func(s work.Summary) bool {
			return s.Host == h.Name && s.Stop == format.UsageLimit && (s.ResetsAt == 0 || s.ResetsAt > format.At(time.Now()))
		}
		if _, err := exec.LookPath(h.Program()); err == nil && !slices.ContainsFunc(status.Work, isLimited) {
			usable = append(usable, h.Name)
		}
	}
	switch {
	case len(usable) == 0 || len(status.Work) == 0:
		return "bach resume"
	case slices.Contains(usable, status.Work[0].Host):
		return "bach resume --in " + status.Work[0].Host
	}
	return "bach resume --in " + usable[0]
}
