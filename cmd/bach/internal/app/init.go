package app

import "fmt"

// Init makes .bach and, with git, lets the repository track the snapshots.
func (p *Project) Init(git bool) error {
	if git && p.GitRoot == "" {
		return fmt.Errorf("%s is not in a git repository; run git init first", p.Root)
	}
	if err := p.Home.Complete(); err != nil || !git {
		return err
	}
	return p.Home.Track()
}
