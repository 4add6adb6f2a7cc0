package mcp

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/snapshot"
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

func (s *server) addTools(protocol *sdk.Server) {
	add(s, protocol, &sdk.Tool{
		Name: "resume", Title: "Resume earlier work",
		Description: "Call this first, at the start of a session or when asked to continue. " +
			"It tells where earlier sessions of any agent left this project: " +
			"the request, where it stopped, the checks, the open tasks and what the user said.",
	}, s.resume)
	add(s, protocol, &sdk.Tool{
		Name: "save", Title: "Save where the work stands",
		Description: "Call this after each step and before you stop. It records where the work stands, " +
			"so that another agent can carry on without asking the user anything.",
	}, s.save)
	add(s, protocol, &sdk.Tool{
		Name: "search", Title: "Search earlier work", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Find words in this project's earlier sessions, tasks and notes.",
	}, search)
	add(s, protocol, &sdk.Tool{
		Name: "note", Title: "Keep a note",
		Description: "Keep a finding or a decision that later sessions are to be told.",
	}, note)
	add(s, protocol, &sdk.Tool{
		Name: "task", Title: "Keep tasks",
		Description: "Add, list, start or finish tasks that outlast this session.",
	}, task)
}

type resumeArgs struct {
	ID string `json:"id,omitempty" jsonschema:"The ID of a piece of work that a briefing named. By default the one that leads."`
	dirArg
}

func (s *server) resume(p *project.Project, args resumeArgs) (string, error) {
	facts, err := resume.Resume(p, resume.Request{Session: args.ID})
	if errors.Is(err, capture.ErrNone) { // there may still be tasks and notes
		facts, err = briefing.Brief(p, "")
	}
	if err != nil {
		return "", err
	}
	v := s.visit(p)
	*v = visit{}
	if lead := facts.Story.Lead(); lead != nil {
		v.piece = cmp.Or(facts.Story.Piece, &work.Summary{ID: lead.ID}).ID
	}
	facts.ForTools = true
	text := brief.Write(*facts, brief.FullBudget)
	if !strings.HasPrefix(text, phrase.BriefingTitle) {
		text = "Nothing is recorded here yet. " + text
	}
	return text, nil
}

type saveArgs struct {
	Request  string `json:"request" jsonschema:"What the user has asked for, with their corrections, in their own words where you can."`
	Progress string `json:"progress" jsonschema:"What is done, what was found or ruled out, how the checks stand, and what comes next."`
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
	v.session = cmp.Or(v.session, newSession())
	report := hook.Progress{Session: v.session, Piece: v.piece, Request: request, Progress: progress}
	row, err := hook.SaveProgress(p, report)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Saved as snapshot %d.\n", row.ID), nil
}

// newSession returns an ID in the form of a UUID, as hosts use, so that it is shortened as theirs are.
func newSession() string {
	id := make([]byte, 16)
	rand.Read(id) // it never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// cleanText checks an argument and returns it as it is to be stored. A model wrote it, so it is masked as a
// host's words are.
func cleanText(p *project.Project, name, text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s is missing or empty", name)
	}
	if err := format.CheckText(name, text); err != nil {
		return "", err
	}
	return strings.TrimSpace(secret.Mask(p.Home.Rules.Text(text))), nil
}

type searchArgs struct {
	Text string `json:"text" jsonschema:"Words, in any order and any case."`
	dirArg
}

func search(p *project.Project, args searchArgs) (string, error) {
	const most = 30
	if strings.TrimSpace(args.Text) == "" {
		return "", errors.New("text is empty")
	}
	matches, err := snapshot.Search(p, args.Text, 0, false)
	if err != nil || len(matches) == 0 {
		return "Nothing matches.\n", err
	}
	page := render.Page{Now: p.Now()}
	page.Matches(matches[:min(len(matches), most)], false)
	if len(matches) > most {
		page.Linef("%d more match; add a word to narrow it down.", len(matches)-most)
	}
	return page.String(), nil
}

type noteArgs struct {
	Text string `json:"text" jsonschema:"The note."`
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
	Action string `json:"action" jsonschema:"One of add, list, start and done."`
	Title  string `json:"title,omitempty" jsonschema:"For add: what is to be done."`
	ID     int    `json:"id,omitempty" jsonschema:"For start and done: the task's number."`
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
		err = moveTask(p, page, args.ID, format.InProgress, "Started")
	case "done":
		err = moveTask(p, page, args.ID, format.Done, "Finished")
	default:
		err = fmt.Errorf("action %q is not one of add, list, start and done", args.Action)
	}
	return page.String(), err
}

func addTask(p *project.Project, page *render.Page, title string) error {
	title, err := cleanText(p, "title", title)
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
