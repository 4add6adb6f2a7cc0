package mcp

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

func (s *server) addTools() {
	add(s, tool{
		Name: "resume", Title: "Resume earlier work",
		Description: "Call this first, at the start of a session or when asked to continue. " +
			"It tells where earlier sessions of any agent left this project: " +
			"the request, where it stopped, the checks, the open tasks and what the user said.",
	}, s.resume)
	add(s, tool{
		Name: "save", Title: "Save where the work stands",
		Description: "Call this after each step and before you stop. It records where the work stands, " +
			"so that another agent can carry on without asking the user anything.",
	}, s.save)
	add(s, tool{
		Name: "search", Title: "Search earlier work", Hints: hints{ReadOnly: true},
		Description: "Find words in this project's earlier sessions, tasks and notes.",
	}, search)
	add(s, tool{
		Name: "trail", Title: "Look into a session", Hints: hints{ReadOnly: true},
		Description: "List the numbered steps of an earlier session, or print one step whole, with its tool's output.",
	}, showTrail)
	add(s, tool{
		Name: "note", Title: "Keep a note",
		Description: "Keep a finding or a decision that later sessions are to be told.",
	}, note)
	add(s, tool{
		Name: "task", Title: "Keep tasks",
		Description: "Add, list, start or finish tasks that outlast this session.",
	}, task)
}

type resumeArgs struct {
	ID text `json:"id,omitempty" help:"The ID of a piece of work that a briefing named. By default the one that leads."`
	dirArg
}

func (s *server) resume(p *project.Project, args resumeArgs) (string, error) {
	facts, err := resume.Resume(p, resume.Request{Session: string(args.ID)})
	if errors.Is(err, capture.ErrNone) { // there may still be tasks and notes
		facts, err = briefing.Brief(p, "")
	}
	if err != nil {
		return "", err
	}
	facts.ForTools = true
	briefing := brief.Write(*facts, brief.FullBudget)
	if !strings.HasPrefix(briefing, phrase.BriefingTitle) {
		briefing = "Nothing is recorded here yet. " + briefing
	}
	if lead := facts.Story.Lead(); lead != nil {
		briefing += s.visit(p).tell(cmp.Or(facts.Story.Piece, &work.Summary{ID: lead.ID}).ID)
	}
	return briefing, nil
}

// tell notes that a chat has been told of a piece, and returns the line that gives it the ID.
func (v *visit) tell(piece string) string {
	if !slices.Contains(v.told, piece) {
		v.told = append(v.told, piece)
	}
	return fmt.Sprintf("To save progress on this work, give `save` the id %q.\n", phrase.ShortSession(piece))
}

type saveArgs struct {
	Request  text `json:"request" help:"What the user has asked for, with their corrections, in their own words where you can."`
	Progress text `json:"progress" help:"What is done, what was found or ruled out, how the checks stand, and what comes next."`
	ID       text `json:"id,omitempty" help:"The id that resume or save has answered with in this chat. Leave it out for other work."`
	dirArg
}

func (s *server) save(p *project.Project, args saveArgs) (string, error) {
	request, err := cleanText(p, "request", args.Request)
	if err != nil {
		return "", err
	}
	progress, err := cleanText(p, "progress", args.Progress)
	if err != nil {
		return "", err
	}
	v := s.visit(p)
	saved, err := hook.SaveProgress(p, hook.Progress{
		Piece: strings.TrimSpace(string(args.ID)), Told: v.told, Sessions: v.sessions, NewSession: newSession(),
		Request: request, Progress: progress,
	})
	if err != nil {
		return "", err
	}
	v.sessions[saved.Piece] = saved.Session
	return fmt.Sprintf("Saved as snapshot %d.\n", saved.Row.ID) + v.tell(saved.Piece), nil
}

// newSession returns an ID in the form of a UUID, as hosts use, so that it is shortened as theirs are.
func newSession() string {
	id := make([]byte, 16)
	rand.Read(id) // it never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// cleanText checks an argument and returns it as it is to be stored. A model wrote it, so it is masked as a
// host's words are.
func cleanText(p *project.Project, name string, argument text) (string, error) {
	text := string(argument)
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s is missing or empty", name)
	}
	if err := format.CheckText(name, text); err != nil {
		return "", err
	}
	return strings.TrimSpace(secret.Mask(p.Home.Rules.Text(text))), nil
}

type searchArgs struct {
	Text   text `json:"text,omitempty" help:"Words, in any order and any case, or a commit's hash."`
	Since  text `json:"since,omitempty" help:"Only since an age (2h, 3d), a day (tuesday) or a date."`
	Until  text `json:"until,omitempty" help:"Only until then."`
	Output flag `json:"output,omitempty" help:"Also search the tools' output."`
	dirArg
}

func (args searchArgs) query() (q snapshot.SearchQuery, err error) {
	q = snapshot.SearchQuery{Text: string(args.Text), Output: bool(args.Output)}
	if args.Since != "" {
		q.Since, err = phrase.ParseSince(string(args.Since), time.Now())
	}
	if args.Until != "" && err == nil {
		q.Until, err = phrase.ParseUntil(string(args.Until), time.Now())
	}
	if err == nil && strings.TrimSpace(q.Text) == "" && q.Since+q.Until == 0 {
		err = errors.New("text is empty")
	} else if err == nil && q.Until != 0 && q.Until < q.Since {
		err = errors.New("until is before since")
	}
	return q, err
}

func search(p *project.Project, args searchArgs) (string, error) {
	const most = 30
	q, err := args.query()
	if err != nil {
		return "", err
	}
	matches, err := snapshot.Search(p, q)
	if err != nil || len(matches) == 0 {
		return "Nothing matches.\n", err
	}
	page := render.Page{Now: p.Now()}
	page.Matches(matches[:min(len(matches), most)], "", false)
	if len(matches) > most {
		page.Linef("%d more match; add a word to narrow it down.", len(matches)-most)
	}
	return page.String(), nil
}

type trailArgs struct {
	Session text   `json:"session,omitempty" help:"A session's ID, as a briefing or a search gave it. By default the one that the briefing leads with."`
	Step    number `json:"step,omitempty" help:"Only this step, whole, with its output."`
	Last    number `json:"last,omitempty" help:"Only so many of the last steps. By default 100."`
	Grep    text   `json:"grep,omitempty" help:"Only the steps that have this text."`
	dirArg
}

func showTrail(p *project.Project, args trailArgs) (string, error) {
	const byDefault = 100
	q := status.TrailQuery{Session: string(args.Session), Step: int(args.Step), Last: cmp.Or(int(args.Last), byDefault),
		Grep: string(args.Grep)}
	view, err := status.Trail(p, q)
	page := render.Page{Now: p.Now()}
	if left := view.Steps - len(view.Trail); left > 0 && args.Step+args.Last == 0 && args.Grep == "" {
		page.Linef("%s before these; last gives more.", phrase.Count(left, "step"))
	}
	if args.Grep != "" && len(view.Trail) == q.Last {
		page.Linef("Earlier steps may match too; last gives more.")
	}
	page.Trail(view)
	return page.String(), err
}

type noteArgs struct {
	Text text `json:"text" help:"The note."`
	dirArg
}

func note(p *project.Project, args noteArgs) (string, error) {
	text, err := cleanText(p, "text", args.Text)
	if err != nil {
		return "", err
	}
	note, err := items.AddNote(p, text)
	return fmt.Sprintf("Added note %d.\n", note.ID), err
}

type taskArgs struct {
	Action text   `json:"action" help:"One of add, list, start and done."`
	Title  text   `json:"title,omitempty" help:"For add: what is to be done."`
	ID     number `json:"id,omitempty" help:"For start and done: the task's number."`
	dirArg
}

func task(p *project.Project, args taskArgs) (_ string, err error) {
	page := &render.Page{Now: p.Now()}
	switch args.Action {
	case "add":
		err = addTask(p, page, args.Title)
	case "list":
		err = listTasks(p, page)
	case "start":
		err = moveTask(p, page, int(args.ID), format.InProgress, "Started")
	case "done":
		err = moveTask(p, page, int(args.ID), format.Done, "Finished")
	default:
		err = fmt.Errorf("action %q is not one of add, list, start and done", args.Action)
	}
	return page.String(), err
}

func addTask(p *project.Project, page *render.Page, argument text) error {
	title, err := cleanText(p, "title", argument)
	if err != nil {
		return err
	}
	added, err := items.AddTask(p, format.Task{Title: title})
	page.TaskLine("Added", added)
	return err
}

func listTasks(p *project.Project, page *render.Page) error {
	all, err := items.Tasks(p)
	open := slices.DeleteFunc(all, func(t items.Task) bool { return !t.Open() })
	if len(open) == 0 {
		page.Linef("No task is open.")
	} else {
		page.Tasks(open)
	}
	return err
}

func moveTask(p *project.Project, page *render.Page, id int, status format.Status, did string) error {
	if id == 0 {
		return errors.New("id is missing; the action list gives the tasks' numbers")
	}
	sel := session.Selection{IDs: []int{id}}
	moved, err := items.ChangeTasks(p, sel, func(s *session.State, tasks []format.Task, now format.Time) error {
		return s.Move(tasks, status, "", now)
	})
	for _, t := range moved {
		page.TaskLine(did, t)
	}
	return err
}
