package home

import (
	"cmp"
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

const (
	problemName = "hook-problem.json"
	unknownName = "unknown-event.json"
)

// Report keeps a problem for bach status. It needs no lock, and if it fails
// there is nowhere left to say so.
func (h *Home) Report(host, text string, now format.Time) {
	h.keep(problemName, HookProblem{host, now, text})
}

// ReportUnknown is Report for an event that bach has ignored, which hides no real problem.
func (h *Home) ReportUnknown(host, event string, now format.Time) {
	h.keep(unknownName, HookProblem{host, now, event})
}

func (h *Home) keep(name string, problem HookProblem) {
	if data, err := format.Marshal(problem); err == nil && h.Exists {
		h.write(h.Disk.Unflushed(), h.file(name), data)
	}
}

// Problem returns the last problem, unless it is old.
func (h *Home) Problem(now format.Time) *HookProblem { return h.recent(problemName, now) }

// Unknown returns the last event that was ignored, unless it is old.
func (h *Home) Unknown(now format.Time) *HookProblem { return h.recent(unknownName, now) }

func (h *Home) recent(name string, now format.Time) *HookProblem {
	var problem HookProblem
	data, err := os.ReadFile(h.file(name))
	if err != nil || json.Unmarshal(data, &problem) != nil || now.Sub(problem.At) > problemLife {
		return nil
	}
	return &problem
}

// ForgetProblems marks them as dealt with.
func (h *Home) ForgetProblems() error {
	return cmp.Or(h.Disk.Remove(h.file(problemName)), h.Disk.Remove(h.file(unknownName)))
}
