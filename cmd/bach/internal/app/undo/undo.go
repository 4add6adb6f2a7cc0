// Package undo lists the journal, and takes back a loss, a step, a turn, or all that came after a point.
package undo

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Request says what to take back. The zero Request is for the last loss.
type Request struct {
	Point     string   // a checkpoint; for a rewind, also a snapshot's REF
	Turn      bool     // the acting session's latest turn that changed files
	Files     []string // as typed; none for all
	Conflicts bool     // write git's markers
	Diff      bool     // also return the patch
}

// A Result is the outcome of an undo or a rewind.
type Result struct {
	Point     string           `json:"point,omitempty"`
	Files     []string         `json:"files"`
	Undo      string           `json:"undo"` // the checkpoint that has the files as they were
	Left      []format.LeftOut `json:"left_out"`
	Conflicts []string         `json:"conflicts,omitempty"`
	Turns     int              `json:"turns,omitzero"`    // how many were taken back
	Tasks     int              `json:"tasks,omitzero"`    // that are as they were again
	Snapshot  *format.Row      `json:"snapshot,omitzero"` // loaded with the files
	Patch     *string          `json:"patch,omitzero"`
	Recommit  []string         `json:"recommit,omitempty"` // the git commands that make dropped commits commits again
	Sessions  []string         `json:"sessions,omitempty"` // whose changes a rewind takes back
	Commits   []string         `json:"commits,omitempty"`  // whose changes it reverts

	Step       *Row     `json:"-"` // what an undo takes back
	Reloaded   bool     `json:"-"` // a snapshot has replaced the tasks and notes
	IsLoss     bool     `json:"-"` // it brings back only what that step lost
	Missing    []string `json:"-"` // those of Left that should have come back
	Top        string   `json:"-"` // the work tree's root, if Patch has files outside the working directory
	Withheld   []string `json:"-"` // the private files that Patch lacks
	Deleted    []string `json:"-"` // committed files that the step has removed too, and that stay so
	Whose      []string `json:"-"` // Sessions in words, and whoever else has written the files
	Retry      string   `json:"-"` // the command that writes markers into the files that conflict
	Instead    string   `json:"-"` // the command that replaces those which take no markers
	HasWayBack bool     `json:"-"` // Undo cancels something
}

// A run is one undo or rewind, with the journal locked and up to date.
type run struct {
	Result
	req Request
	roster
	journal *journal.Journal
	only    journal.Request
}

func begin(p *project.Project, req Request) (*run, error) {
	only, err := inWorkTree(p, req.Files)
	if err != nil {
		return nil, err
	}
	j, err := p.Journal(project.ToWrite, project.LongGitTimeout)
	if err != nil {
		return nil, err
	}
	if err := j.Look(); err != nil {
		j.Close()
		return nil, err
	}
	if point := j.Interrupted(""); point != 0 && req.Point != point.String() {
		p.Options.Warnf("an earlier command did not finish writing files; bach rewind %s makes them as they were before it", point)
	}
	return &run{req: req, roster: rosterOf(p), journal: j,
		only: journal.Request{Only: j.Respell(only), Markers: req.Conflicts}}, nil
}

func inWorkTree(p *project.Project, typed []string) (paths []string, err error) {
	for _, path := range typed {
		name, inside := worktree.Tree{Root: p.GitRoot}.Rel(p.Abs(path))
		if !inside && name != "." && p.GitRoot != "" {
			return nil, fmt.Errorf("--file %s is outside the work tree %s", path, p.GitRoot)
		}
		paths = append(paths, name)
	}
	return paths, nil
}

// Undo brings back the next loss, or takes back one step or one turn.
func Undo(p *project.Project, req Request) (Result, error) {
	r, err := begin(p, req)
	if err != nil {
		return Result{}, err
	}
	var turn *journal.Record
	if req.Point == "" && !req.Turn {
		err = r.bringBackLoss()
	} else {
		turn, err = r.takeBack()
	}
	if r.journal.Close(); err == nil && turn != nil {
		err = r.takeBackWords(span{to: *turn, oneTurn: true}, format.Hash{})
	}
	return r.Result, err
}

func (r *run) bringBackLoss() error {
	plan, err := r.journal.PlanUndo(r.only)
	if errors.Is(err, journal.ErrNoLoss) {
		return r.nothingToUndo()
	} else if err != nil {
		return err
	}
	loss := plan.Loss
	r.IsLoss, r.Deleted, r.Step = true, plan.StillDeleted, r.rowOf(journal.Record{Point: loss.Point, At: loss.At,
		Author: loss.Author, Dropped: loss.Dropped})
	r.Retry = r.command("bach undo --conflicts", plan, journal.Conflicting)
	if loss.Dropped == nil {
		r.Instead = r.command("bach rewind "+(loss.Point-1).String(), plan, journal.Unmergeable)
	}
	return r.carry(plan, "bach undo", false)
}

func (r *run) nothingToUndo() error {
	const text = "there is nothing to undo: %w"
	err := journal.ErrNoLoss
	if len(r.req.Files) > 0 {
		return fmt.Errorf(text+" to that file; %s lists its changes", err, r.withFiles("bach rewind", r.only.Only[:1]))
	}
	if turns := r.journal.Turns(); len(turns) > 0 {
		return fmt.Errorf(text+"; bach undo --turn takes back the latest turn that changed files, "+
			"and bach rewind lists them all", err)
	}
	return fmt.Errorf(text+", and no turn has changed files that bach undo --turn could take back; "+
		"bach rewind lists the checkpoints, and with --file those of an ignored file", err)
}

// takeBack returns the prompt of the turn whose words are to be taken back too, if any.
func (r *run) takeBack() (*journal.Record, error) {
	point, isPoint := parsePoint(r.req.Point)
	if !isPoint && !r.req.Turn {
		return nil, fmt.Errorf("%q is no checkpoint such as c12; bach rewind lists them", r.req.Point)
	}
	if r.req.Turn {
		var err error
		if point, err = r.latestTurn(); err != nil {
			return nil, err
		}
	}
	plan, step, err := r.journal.PlanTakeBack(point, r.only)
	if err != nil {
		return nil, err
	}
	withWords := step.Kind == journal.Prompt && len(r.only.Only) == 0 && !plan.CanBeRetried()
	r.Point, r.Step = point.String(), r.rowOf(step)
	if retry := "bach undo " + point.String() + " --conflicts"; r.command(retry, plan, journal.Conflicting) != "" {
		r.Retry = r.withFiles(retry, r.only.Only)
	}
	before := point - 1
	if step.Kind == journal.Prompt {
		before = point
	}
	if len(plan.Dropped) == 0 {
		r.Instead = r.command("bach rewind "+before.String(), plan, journal.Unmergeable)
	}
	if err := r.carry(plan, "bach undo "+point.String(), withWords); err != nil || !withWords {
		return nil, err
	}
	return &step, nil
}

// latestTurn returns the acting session's latest turn that changed files, or else anybody's, if that is plain.
func (r *run) latestTurn() (journal.Point, error) {
	turns, acting := r.journal.Turns(), r.actingSession()
	if acting != "" {
		turns = slices.DeleteFunc(turns, func(t journal.Turn) bool { return !isSession(t.Session, acting) })
	}
	if len(turns) == 0 && acting != "" {
		return 0, fmt.Errorf("session %s has no turn that changed files; bach rewind lists the turns", acting)
	} else if len(turns) == 0 {
		return 0, errors.New("no turn has changed files; bach rewind lists the checkpoints")
	}
	var choices []string
	var sessions []string
	for _, t := range turns {
		if !slices.Contains(sessions, t.Session) && (len(sessions) == 0 || t.Overlaps(turns[0])) {
			sessions = append(sessions, t.Session)
			choices = append(choices, fmt.Sprintf("bach undo %s for %s, %q", t.Point, r.who(t.Session), t.About))
		}
	}
	if len(choices) > 1 {
		return 0, fmt.Errorf("nothing was changed, as the latest turns overlap; choose %s",
			strings.Join(choices, ", or "))
	}
	if moved := r.journal.MovedAfter(turns[0]); moved != nil {
		return 0, fmt.Errorf("nothing was changed, as a later turn has run %q, which only git can take back; "+
			"for the turn before, %s", moved.About, choices[0])
	}
	return turns[0].Point, nil
}

func isSession(id, typed string) bool { return id == typed || phrase.ShortSession(id) == typed }

// carry fills in the result from a plan, and writes the files. withWords says that words may be taken back too.
func (r *run) carry(plan *journal.Plan, command string, withWords bool) error {
	r.Files, r.Conflicts, r.Missing = plan.Files(), plan.Conflicts, plan.Missing()
	for _, left := range plan.Left {
		r.Left = append(r.Left, left.LeftOut)
	}
	for _, d := range plan.Dropped {
		if command := r.journal.Recommit(d); command != "" {
			r.Recommit = append(r.Recommit, command)
		}
	}
	if r.req.Diff {
		patch, withheld, err := plan.Diff(r.only.Only)
		if r.Patch, r.Withheld = &patch, withheld; err != nil {
			return err
		}
		if slices.ContainsFunc(r.Files, func(name string) bool {
			_, inside := worktree.Below(r.project.Dir, filepath.Join(r.project.GitRoot, name))
			return !inside
		}) {
			r.Top = r.project.GitRoot
		}
	}
	for _, log := range plan.StaleDatabaseLogs() {
		r.project.Options.Warnf("%s belongs to the later state of its database, and SQLite would apply it to "+
			"the restored one; move it away before you open that", log)
	}
	wayBack, err := plan.Carry(command, withWords)
	r.Undo, r.HasWayBack = wayBack.String(), len(r.Files) > 0
	return err
}

// command returns a command for those of a plan's files that are left for one reason, or "" if there are none.
func (r *run) command(command string, plan *journal.Plan, reason string) string {
	var names []string
	for _, left := range plan.Left {
		if left.Reason == reason {
			names = append(names, left.Path)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return r.withFiles(command, names)
}

func (r *run) withFiles(command string, names []string) string {
	for _, name := range names {
		typed, _ := filepath.Rel(r.project.Dir, filepath.Join(r.project.GitRoot, name)) // both are absolute
		if strings.IndexAny(typed, "-~") == 0 {
			typed = "./" + typed
		}
		command += " --file " + phrase.Quoted(filepath.ToSlash(typed))
	}
	return command
}

func parsePoint(text string) (journal.Point, bool) {
	digits, marked := strings.CutPrefix(text, "c")
	n, err := strconv.ParseUint(digits, 10, 31)
	return journal.Point(n), marked && err == nil && len(text) < 8 // a longer one is a hash prefix
}
