package project

import (
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/format"
)

// Lately is what happened where there was nobody to tell, kept for bach status. It is
// written without a lock or a flush: losing some of it costs no work.
type Lately struct {
	Problem *HookProblem `json:"hook_problem,omitzero"`
	// Ignored is kept apart, so that it hides no real problem.
	Ignored *HookProblem `json:"unknown_event,omitzero"`
	Sync    SyncStatus   `json:"sync,omitzero"`
	Spare   uint64       `json:"spare_blobs,omitzero"` // see [store.Tally]
}

// A HookProblem is something that went wrong in a hook.
type HookProblem struct {
	Host string      `json:"host"`
	At   format.Time `json:"at"`
	Text string      `json:"text"`
}

// Lately leaves out the problems that are too old to mention.
func (p *Project) Lately() (l Lately) {
	const life = 7 * 24 * time.Hour
	if json.Unmarshal(upgrade.Lately(p.Independent().Home.Dir()), &l) != nil {
		return Lately{}
	}
	for _, problem := range []**HookProblem{&l.Problem, &l.Ignored} {
		if *problem != nil && p.Now().Sub((*problem).At) > life {
			*problem = nil
		}
	}
	return l
}

// Note changes what bach status tells. If that fails, there is nowhere left to say so.
func (p *Project) Note(change func(*Lately)) {
	l := p.Lately()
	change(&l)
	if data, err := format.Marshal(l); err == nil && p.Home.Exists {
		p.Independent().Home.Dir().File(disk.Lately).WriteUnflushed(p.Home.Masked(data))
	}
}
