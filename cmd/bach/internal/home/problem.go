package home

import (
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"bach/format"
)

// A HookProblem is the last thing that went wrong in a hook, which has nobody
// to tell at the time.
type HookProblem struct {
	Host string      `json:"host"`
	At   format.Time `json:"at"`
	Text string      `json:"text"`
}

// problemLife is how long a problem is worth mentioning.
const problemLife = 7 * 24 * time.Hour

func (h *Home) problemPath() string { return h.file("hook-problem.json") }

// Report keeps a problem for bach status. It needs no lock, and if it fails
// there is nowhere left to say so.
func (h *Home) Report(host, text string, now format.Time) {
	if data, err := format.Marshal(HookProblem{host, now, text}); err == nil && h.Exists {
		h.write(h.Disk.Unflushed(), h.problemPath(), data)
	}
}

// Problem returns the last problem, unless it is old.
func (h *Home) Problem(now format.Time) *HookProblem {
	var problem HookProblem
	data, err := os.ReadFile(h.problemPath())
	if err != nil || json.Unmarshal(data, &problem) != nil || now.Sub(problem.At) > problemLife {
		return nil
	}
	return &problem
}

// ForgetProblem marks the last problem as dealt with.
func (h *Home) ForgetProblem() error { return h.Disk.Remove(h.problemPath()) }
