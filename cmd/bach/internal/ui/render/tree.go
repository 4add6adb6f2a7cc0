package render

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A node is a line of the state tree. Its lead is short and never cut.
type node struct {
	lead     []cell
	text     string // safe
	children []node
}

func branch(name string, children []node) node {
	return node{lead: []cell{{name, bold}}, children: children}
}

// counted is a branch that says how many children it has.
func counted(name string, children []node) node {
	n := branch(name, children)
	n.lead = append(n.lead, cell{fmt.Sprintf("(%d)", len(children)), dim})
	return n
}

// fields makes a node of each label and value, leaving out empty values.
func fields(pairs ...string) (nodes []node) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			label := cell{fmt.Sprintf("%-7s", pairs[i]), dim}
			nodes = append(nodes, node{lead: []cell{label}, text: phrase.Safe(pairs[i+1])})
		}
	}
	return nodes
}

func (p *Page) draw(nodes []node, indent string) {
	for i, n := range nodes {
		fork, below := "├─ ", "│  "
		if i == len(nodes)-1 {
			fork, below = "└─ ", "   "
		}
		used, words := len([]rune(indent+fork)), make([]string, 0, len(n.lead)+1)
		for _, c := range n.lead {
			used, words = used+width(c.text)+1, append(words, p.paint(c.color, c.text))
		}
		if n.text != "" {
			words = append(words, p.clip(n.text, used))
		}
		p.WriteString(p.paint(dim, indent+fork) + strings.Join(words, " ") + "\n")
		p.draw(n.children, indent+below)
	}
}

// Snapshot adds the state tree of a snapshot.
func (p *Page) Snapshot(row format.Row, snap *format.Snapshot) {
	lead := fmt.Sprintf("Snapshot %d", row.ID)
	p.Linef("%s", strings.TrimSpace(p.paint(cyan, lead)+"  "+p.paint(bold, p.clip(subject(snap.Header), len(lead)+2))))
	tree := append(p.sessionNodes(snap), counted("Open tasks", taskNodes(snap.OpenTasks)))
	if done := snap.Summary.DoneTasks; len(done) > 0 {
		tree = append(tree, counted("Recently finished", taskNodes(done)))
	}
	var notes, files []node
	for _, n := range snap.Memory {
		notes = append(notes, node{text: phrase.Handed(n.Handed, phrase.Safe(n.Content))})
	}
	for _, f := range snap.Files {
		files = append(files, node{text: phrase.Safe(f.Path)})
		if f.Missing {
			files[len(files)-1].text += " (did not exist)"
		}
	}
	tree = append(tree, counted("Recent memory", notes), counted("Active files", files))
	tree = append(tree, changeNodes(snap.Summary.Changes)...)
	p.draw(append(tree, branch("Metadata", p.metadata(row, snap))), "")
}

// sessionNodes always has the session that saved, even if it recorded nothing.
func (p *Page) sessionNodes(snap *format.Snapshot) []node {
	nodes := []node{{lead: []cell{{"Session", bold}}, text: phrase.ShortSession(snap.SessionID)}}
	for _, x := range snap.Summary.Sessions {
		details := fields("agent", x.Host, "branch", x.Branch, "goal", phrase.Handed(x.Handed, x.Goal),
			"prompt", lastPrompt(x), "reply", x.Reply)
		if x.ID == snap.SessionID {
			nodes[0].children = details
		} else {
			nodes = append(nodes, node{[]cell{{"Other session", bold}}, phrase.ShortSession(x.ID), details})
		}
	}
	return nodes
}

func taskNodes(tasks []format.Task) (nodes []node) {
	digits, letters := 0, 0
	for _, t := range tasks {
		digits, letters = max(digits, len(fmt.Sprint(t.ID))), max(letters, len(t.Status))
	}
	for _, t := range tasks {
		status := statusCell(t)
		status.text = fmt.Sprintf("%-*s", letters, status.text)
		lead := []cell{{fmt.Sprintf("%*d", digits, t.ID), cyan}, {string(t.Priority), yellow}, status}
		n := node{lead: lead, text: phrase.Handed(t.Handed, phrase.Title(t))}
		if t.Description != "" && t.Open() {
			n.children = []node{{text: phrase.Safe(t.Description)}}
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (p *Page) metadata(row format.Row, snap *format.Snapshot) []node {
	var tokens, git, parent string
	if snap.Tokens != nil {
		tokens = fmt.Sprint(*snap.Tokens)
	}
	if snap.Summary.Git != nil {
		git = phrase.Place(*snap.Summary.Git)
	}
	if !snap.Parent.IsZero() {
		parent = snap.Parent.Short()
	}
	return fields("saved", p.when(snap.CreatedAt), "type", string(snap.Type),
		"machine", snap.Origin, "notes", snap.Notes,
		"tokens", tokens, "git", git, "hash", row.Hash.String(), "parent", parent)
}

// lastPrompt returns "" where the last prompt is the goal.
func lastPrompt(x format.Session) string {
	if n := len(x.Prompts); n > 0 && x.Prompts[n-1] != x.Goal {
		return x.Prompts[n-1]
	}
	return ""
}
