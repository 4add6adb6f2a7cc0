package work

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Ranked returns the open pieces, best match first, for a session that starts in a folder. It also reports
// whether the second is an equally good match.
func (b Board) Ranked(all []Summary, folder string) (open []Summary, doubtful bool) {
	open = slices.DeleteFunc(slices.Clone(all), func(s Summary) bool { return s.State == Done })
	branch := b.Branch()
	decisive := []func(Summary) bool{
		func(s Summary) bool { return !s.Piece.Scripted },
		func(s Summary) bool { return s.State != Running },
		func(s Summary) bool { return cmp.Or(s.Branch, branch) == branch },
		func(s Summary) bool {
			return s.Branch != branch && s.Piece.Left == format.Uncommitted && slices.Contains(b.LeftHere, s.ID)
		},
		func(s Summary) bool { return folder != "" && b.ofFolder(s, folder) },
	}
	slices.SortStableFunc(open, func(x, y Summary) int { return compare(x, y, append(decisive, b.freshlyCutOff)...) })
	return open, len(open) > 1 && compare(open[0], open[1], decisive...) == 0
}

// compare orders x and y by the first predicate that holds for only one of them.
func compare[T any](x, y T, merits ...func(T) bool) int {
	for _, has := range merits {
		if has(x) && !has(y) {
			return -1
		} else if has(y) && !has(x) {
			return 1
		}
	}
	return 0
}

// ofFolder reports whether a piece began in a folder, or began at the top and edited files there.
func (b Board) ofFolder(s Summary, folder string) bool {
	within := func(path string) bool { return strings.HasPrefix(path+"/", folder+"/") }
	return within(s.Piece.Folder) || s.Piece.Folder != "" && strings.HasPrefix(folder, s.Piece.Folder+"/") ||
		slices.ContainsFunc(b.Files, func(f format.File) bool {
			return within(f.Path) && f.SessionID != "" && b.PieceOf(f.SessionID, 0) == s.ID
		})
}

// freshlyCutOff reports whether a piece was cut off, and no piece that began after that has changed files.
// A mere request is also overtaken by a change in the piece that it came after.
func (b Board) freshlyCutOff(s Summary) bool {
	return s.State == CutOff && !slices.ContainsFunc(b.Work, func(later format.Piece) bool {
		overtakes := later.StartedAt > s.UpdatedAt && later.ChangedAt != 0 ||
			!isSettled(s.Piece) && later.ID == s.Piece.After && later.ChangedAt > s.UpdatedAt
		return overtakes && (s.Piece.Scripted || !later.Scripted)
	})
}

// passingQuestions returns the sessions that are not idle and belong to no piece, latest first.
func (b Board) passingQuestions() (all []session.Session) {
	for _, x := range b.Sessions {
		if x.Work == "" && !b.Idle(x) {
			all = append(all, x)
		}
	}
	return all
}

// leadingQuestion returns the passing question that leads when no piece is open, or "". A question that is
// older than the last piece never leads.
func (b Board) leadingQuestion(except string) string {
	for _, scripted := range []bool{false, true} {
		for _, x := range b.Sessions {
			if x.Work != "" && !x.Scripted {
				break
			}
			if x.Work == "" && x.ID != except && x.Scripted == scripted && (x.Goal != "" || x.Reply != "") {
				return x.ID
			}
		}
	}
	return ""
}

// RequestOf returns the request of a session's work or, if it has had no prompt, of the latest session that has.
func (b Board) RequestOf(id string) string {
	x := b.Session(id)
	if x == nil || x.Goal == "" {
		i := slices.IndexFunc(b.Sessions, func(x session.Session) bool { return x.Goal != "" })
		if i < 0 {
			return ""
		}
		x = &b.Sessions[i]
	}
	return Story{Chapters: b.chapters(cmp.Or(x.Work, x.ID), Viewer{})}.Request()
}

// Leading returns the piece or passing question that leads, as far as that is known without git.
func (b Board) Leading() *Summary {
	if open, _ := b.Ranked(b.Summaries(), ""); len(open) > 0 {
		return &open[0]
	}
	if x := b.Session(b.leadingQuestion("")); x != nil {
		return &Summary{
			ID: x.ID, Branch: x.Branch, Host: x.Host, UpdatedAt: x.UpdatedAt, Request: session.Request(x.Session),
		}
	}
	return nil
}
