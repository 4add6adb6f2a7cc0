package trail

import (
	"slices"
	"strings"
	"unicode"

	"bach/format"
)

// Spoken reports whether e is the user's doing.
func Spoken(e format.Entry) bool {
	switch e.Kind {
	case format.PromptEntry, format.AnswerEntry, format.RejectionEntry, format.InterruptEntry, format.HostEntry:
		return true
	}
	return false
}

// assents are words that point at other words instead of saying something. They
// only extend the rule of length, which holds for any language.
const assents = " a again ahead all alright and approved at be can carry continue cool do done exactly fine finish first for from go " +
	"going good got great here implement is it job just keep last left let lets lgtm like looks makes me next nice now off ok okay on " +
	"one option perfect pick plan please previous proceed rest resume right s same second sense session so sounds stopped sure task " +
	"thank thanks that the then there this to try up us was we were where with work working works yeah yep yes you "

// longestThin is the size in bytes from which a prompt surely says something itself.
const longestThin = 120

func wordsOf(prompt string) []string {
	return strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

// Resumes reports whether a prompt opens by asking to go on, in one of the commoner languages.
func Resumes(prompt string) bool {
	if strings.HasPrefix(prompt, "/") {
		return false
	}
	words := wordsOf(prompt[:min(len(prompt), longestThin)])
	text := " " + strings.Join(words, " ") + " "
	for phrase := range strings.SplitSeq("continue|carry on|go on|keep going|pick up|pick it up|left off|resume", "|") {
		before, after, found := strings.Cut(text, " "+phrase+" ")
		next, _, _ := strings.Cut(after, " ")
		// In "the continue button" and "pick up scheduling" they are names.
		opens := !slices.ContainsFunc(strings.Fields(before), func(word string) bool { return !among(assents+"could would sorry hi hey i m back ", word) }) && !strings.HasSuffix(before, " the")
		if found && opens && (next == "" || among(assents+"and but then as what your my until if in ", next) || phrase == "continue" && strings.HasSuffix(next, "ing")) {
			return true
		}
	}
	opening := " " + strings.Join(words[:min(len(words), 5)], " ") + " "
	return slices.ContainsFunc(strings.Split(" continua | continúa | continuez | continuons | weiter | weitermachen | fort | reprends | poursuis | sigue | prosegui | prossiga | verder | kontynuuj | devam | fortsätt | продолж| продовж|继续|繼續|続き|続け|계속|이어서", "|"),
		func(word string) bool { return strings.Contains(opening, word) })
}

// Thin reports whether a prompt is too slight to be understood without what came
// before it: "yes", "b", "mach weiter", "继续".
func Thin(prompt string) bool {
	if len(prompt) > longestThin || strings.HasPrefix(prompt, "/") {
		return false
	}
	words := wordsOf(prompt)
	size := len(words)
	for _, word := range words { // some scripts put no spaces between words
		dense := 0
		for _, r := range word {
			if unicode.Is(unicode.Han, r) {
				dense += 2
			} else if unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				dense++
			}
		}
		size += max(0, dense/4-1)
	}
	return size <= 2 || size == 3 && !Asks(prompt) || size <= 9 && Resumes(prompt) ||
		!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(assents, " "+word+" ") })
}

// Assent reports whether a prompt is thin and has no word that could carry a
// wish of its own, as "no force push" has.
func Assent(prompt string) bool {
	words := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 && !strings.ContainsAny(prompt, "0123456789.👍👌✅") {
		return false
	}
	return Thin(prompt) && !slices.ContainsFunc(words, func(word string) bool {
		return len(word) > 1 && !strings.Contains(assents, " "+word+" ")
	})
}

// Idle reports whether a prompt is a few words of assent, which need not be kept or told again.
func Idle(prompt string) bool { return len(prompt) < 18 && Assent(prompt) }

// Asks reports whether a prompt has a question mark, in any script.
func Asks(prompt string) bool { return strings.ContainsAny(prompt, "?？؟¿") }

// Worked reports whether a session changed or planned anything.
func Worked(entries []format.Entry) bool {
	return slices.ContainsFunc(entries, func(e format.Entry) bool { return e.Kind == format.PlanEntry || Changes(e) })
}

// Changes reports whether e plainly changed the project's files.
func Changes(e format.Entry) bool {
	return e.Kind == format.EditEntry || e.Kind == format.CommitEntry || e.Kind == format.CommandEntry && Command(e).Writes()
}

// Stopped returns how the last turn ended, or "" if it has not.
func Stopped(entries []format.Entry) format.Outcome {
	end := Ending(entries)
	if end.Kind == format.InterruptEntry || end.Kind == format.RejectionEntry {
		return format.Interrupted
	}
	return end.Outcome
}

// Ending returns the entry that says how the last turn stopped: a stop, an
// interrupt or a rejection. For a turn that was cut off it returns the zero Entry.
func Ending(entries []format.Entry) format.Entry {
	for _, e := range slices.Backward(entries) {
		switch {
		case Beside(e):
		case e.Kind == format.StopEntry, e.Kind == format.InterruptEntry, e.Kind == format.RejectionEntry:
			return e
		default:
			return format.Entry{}
		}
	}
	return format.Entry{}
}

// Beside reports whether e may come after a turn has ended, without beginning another.
func Beside(e format.Entry) bool {
	switch e.Kind {
	case format.HostEntry, format.CompactionEntry, format.RewoundEntry, format.PictureEntry, format.ReportEntry:
		return true
	}
	return e.Background && e.Outcome != format.Unfinished
}

// Names reports whether a prompt will do as the name of the work. Three words may,
// though a briefing does not rely on them.
func Names(prompt string) bool {
	return !Thin(prompt) || len(strings.Fields(prompt)) == 3 && !Assent(prompt)
}
