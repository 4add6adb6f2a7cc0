package project

import (
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/format"
)

// Diagnostics is what happened where there was nobody to tell, kept for bach status. It is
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

// Diagnostics leaves out the problems that are too old to mention.
func (p *Project) Diagnostics() (l Diagnostics) {
	const life = 7 * 24 * time.Hour
	if json.Unmarshal(upgrade.Diagnostics(p.Independent().Home.Dir()), &l) != nil {
		return Diagnostics{}
	}
	for _, problem := range []**HookProblem{&l.Problem, &l.Ignored} {
		if *problem != nil && p.Now().Sub((*problem).At) > life {
			*problem = nil
		}
	}
	return l
}

// UpdateDiagnostics changes what bach status tells. If that fails, there is nowhere left to say so.
func (p *Project) UpdateDiagnostics(change func(*Diagnostics)) {
	l := p.Diagnostics()
	change(&l)
	if data, err := format.Marshal(l); err == nil && p.Home.Exists {
		p.Independent().Home.Dir().File(disk.Lately).WriteUnflushed(p.Home.Masked(data))
	}
}
