package project

import (
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/format"
)

// Diagnostics is what happened in hooks and background syncs, kept for bach status. It is
// written without a lock or a flush: losing some of it costs no work.
type Diagnostics struct {
	Problem *HookProblem `json:"hook_problem,omitzero"`
	// Ignored is kept apart, so that it hides no real problem.
	Ignored      *HookProblem `json:"unknown_event,omitzero"`
	Sync         SyncStatus   `json:"sync,omitzero"`
	BlobChecksum uint64       `json:"spare_blobs,omitzero"` // see [store.Tally]
}

// A HookProblem is something that went wrong in a hook.
type HookProblem struct {
	Host string      `json:"host"`
	At   format.Time `json:"at"`
	Text string      `json:"text"`
}

// Diagnostics reads the diagnostics, without the problems that are too old to mention.
func (p *Project) Diagnostics() (d Diagnostics) {
	const life = 7 * 24 * time.Hour
	if json.Unmarshal(upgrade.Diagnostics(p.Independent().Home.Dir()), &d) != nil {
		return Diagnostics{}
	}
	for _, problem := range []**HookProblem{&d.Problem, &d.Ignored} {
		if *problem != nil && p.Now().Sub((*problem).At) > life {
			*problem = nil
		}
	}
	return d
}

// UpdateDiagnostics changes the diagnostics. If that fails, there is nowhere left to report it.
func (p *Project) UpdateDiagnostics(change func(*Diagnostics)) {
	d := p.Diagnostics()
	change(&d)
	if data, err := format.Marshal(d); err == nil && p.Home.Exists {
		p.Independent().Home.Dir().File(disk.Diagnostics).WriteUnflushed(p.Home.Masked(data))
	}
}
