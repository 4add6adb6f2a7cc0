package app

import (
	"os"
	"path/filepath"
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

func (p *Project) problemPath() string { return filepath.Join(p.Home, "hook-problem.json") }

// Report keeps a problem for bach status. It needs no lock, and if it fails
// there is nowhere left to say so.
func (p *Project) Report(host, text string) {
	if data, err := format.Marshal(HookProblem{host, p.now(), text}); err == nil && p.Exists {
		p.opts.Disk.WriteFile(p.problemPath(), data)
	}
}

func (p *Project) hookProblem() *HookProblem {
	var problem HookProblem
	data, err := os.ReadFile(p.problemPath())
	if err != nil || json.Unmarshal(data, &problem) != nil || p.now().Sub(problem.At) > problemLife {
		return nil
	}
	return &problem
}
