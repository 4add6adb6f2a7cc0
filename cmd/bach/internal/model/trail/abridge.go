package trail

import (
	"math"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// How much of a trail's tail a briefing uses in full.
const (
	recentTurns   = 8
	recentEntries = 600
)

// Abridge returns as much of a trail as a briefing could use: its tail, and an outline of the rest.
func Abridge(entries []format.Entry) []format.Entry {
	entries = WithoutRewound(entries)
	from := len(entries)
	for turns := 0; from > max(0, len(entries)-recentEntries) && turns < recentTurns; from-- {
		if OpensTurn(entries[from-1]) {
			turns++
		}
	}
	return append(outline(entries[:from]), entries[from:]...)
}

// HasRewound reports whether a rewind or an undo has taken back any of a trail.
func HasRewound(entries []format.Entry) bool {
	return slices.ContainsFunc(entries, func(e format.Entry) bool { return e.Kind == format.RewoundEntry })
}

// WithoutRewound returns the entries that no rewind has taken back. Commits stay, as they do in git.
func WithoutRewound(entries []format.Entry) (kept []format.Entry) {
	if !HasRewound(entries) {
		return entries
	}
	back := format.Time(math.MaxInt64)
	var turns []format.Entry // the rewinds of one turn alone
	for _, e := range slices.Backward(entries) {
		inTurn := func(turn format.Entry) bool { return turn.Back < e.At && e.At <= turn.Until }
		switch {
		case e.Kind == format.CommitEntry:
		case e.At > back: // which cancels a rewind too
			continue
		case e.Kind == format.RewoundEntry && e.Until != 0:
			turns = append(turns, e)
		case e.Kind == format.RewoundEntry:
			back = e.Back
		case slices.ContainsFunc(turns, inTurn):
			continue
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	return kept
}

// outline keeps the user's messages, the commits, and the latest plan, edit, check and so on for each
// subject. It is incremental: outlining an outline plus later entries gives the outline of the whole trail.
func outline(entries []format.Entry) (kept []format.Entry) {
	const oldWords, oldProposal = 2000, 800 // bytes
	const oldReports = 6
	type thing struct {
		kind  format.EntryKind
		which string
	}
	seen := map[thing]bool{}
	// The loop runs backward, so the first entry seen for a key is the latest.
	latest := func(kind format.EntryKind, which string) bool {
		again := seen[thing{kind, which}]
		seen[thing{kind, which}] = true
		return !again
	}
	first, answer, reports := slices.IndexFunc(entries, FromUser), "", 0
	for i, e := range slices.Backward(entries) {
		keep := FromUser(e) || e.Kind == format.CommitEntry || e.Kind == format.RewoundEntry
		switch e.Kind {
		case format.PromptEntry:
			latestRequest := !e.MidTurn && !seen[thing{kind: e.Kind}] && StatesRequest(e.Text) && latest(e.Kind, "")
			if !latestRequest && i != first {
				e.Text = phrase.Shorten(e.Text, oldWords)
			}
		case format.ReplyEntry: // a reply is kept if a short prompt answered it, as it explains that prompt
			keep = latest(e.Kind, "")
			if !keep && answer != "" {
				if keep = true; Chosen(answer, e.Text) == "" {
					e.Text = phrase.ShortenToEnd(e.Text, oldProposal)
				}
			}
			keep = keep || i+1 < len(entries) && entries[i+1].Kind == format.CommandEntry &&
				Command(entries[i+1]).Discards()
		case format.PlanEntry, format.CompactionEntry, format.EditEntry, format.SkillEntry:
			keep = latest(e.Kind, e.Path)
		case format.InstructionEntry:
			keep, e.Text = latest(e.Kind, textPrefix(e.Text)), phrase.Shorten(e.Text, oldWords)
		case format.ReportEntry:
			keep = latest(e.Kind, e.About) && reports < oldReports
			if keep {
				reports++
			}
		case format.ActEntry:
			keep = latest(e.Kind, e.About+e.Text)
		case format.CommandEntry:
			line := Command(e)
			check, acts := line.Check(), line.Outward()
			latestCheck := check != "" && latest(e.Kind, check+"\x00"+line.Dir()+"\x00"+e.Dir)
			latestAct := len(acts) > 0 && latest(format.ActEntry, acts[0].Text)
			latestWrite := line.Writes() && latest(e.Kind, "")
			keep = latestCheck || latestAct || latestWrite || line.Discards()
		}
		if keep {
			kept = append(kept, e)
		}
		if OpensTurn(e) || e.Kind == format.ReplyEntry {
			if answer = ""; e.Kind == format.PromptEntry && IsThin(e.Text) && !AsksToGoOn(e.Text) {
				answer = e.Text
			}
		}
	}
	slices.Reverse(kept)
	return kept
}
