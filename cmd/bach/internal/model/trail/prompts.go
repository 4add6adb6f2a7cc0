package trail

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// assents are words that refer to what was said before instead of stating a request. They only supplement
// the length test, which works in any language.
const assents = " a again ahead all alright and approved at be can carry continue cool do done exactly fine finish " +
	"first for from go going good got great here implement is it job just keep last left let lets lgtm like " +
	"looks makes me next nice now off ok okay on one option perfect pick plan please previous proceed rest resume " +
	"right s same second sense session so sounds stopped sure task thank thanks that the then there this to try " +
	"up us was we were where with work working works yeah yep yes you "

// longestThin is the size in bytes above which a prompt is never thin.
const longestThin = 120

func wordsOf(prompt string) []string {
	return strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
}

func isAssentWord(word string) bool { return strings.Contains(assents, " "+word+" ") }

// AsksToGoOn reports whether a prompt opens by asking to go on, in one of the commoner languages.
func AsksToGoOn(prompt string) bool {
	if strings.HasPrefix(prompt, "/") {
		return false
	}
	words := wordsOf(prompt[:min(len(prompt), longestThin)])
	return resumesInEnglish(words) || resumesInAnotherLanguage(words)
}

// resumesInEnglish looks at the words around a phrase: in "the continue button" and
// "pick up scheduling" it asks for something else.
func resumesInEnglish(words []string) bool {
	greetings := []string{"could", "would", "sorry", "hi", "hey", "i", "m", "back"}
	links := []string{"and", "but", "then", "as", "what", "your", "my", "until", "if", "in"}
	saysMore := func(word string) bool { return !isAssentWord(word) && !slices.Contains(greetings, word) }
	text := " " + strings.Join(words, " ") + " "
	for phrase := range strings.SplitSeq("continue|carry on|go on|keep going|pick up|pick it up|left off|resume", "|") {
		before, after, found := strings.Cut(text, " "+phrase+" ")
		if !found || strings.HasSuffix(before, " the") || slices.ContainsFunc(strings.Fields(before), saysMore) {
			continue
		}
		next, _, _ := strings.Cut(after, " ")
		if next == "" || isAssentWord(next) || slices.Contains(links, next) ||
			phrase == "continue" && strings.HasSuffix(next, "ing") {
			return true
		}
	}
	return false
}

func resumesInAnotherLanguage(words []string) bool {
	// A space stands where a word must begin or end.
	const verbs = " continua | continúa | continuez | continuons | weiter | weitermachen | fort | reprends " +
		"| poursuis | sigue | prosegui | prossiga | verder | kontynuuj | devam | fortsätt " +
		"| продолж| продовж|继续|繼續|続き|続け|계속|이어서"
	opening := " " + strings.Join(words[:min(len(words), 5)], " ") + " "
	opensWith := func(verb string) bool { return strings.Contains(opening, verb) }
	return slices.ContainsFunc(strings.Split(verbs, "|"), opensWith)
}

// IsThin reports whether a prompt is too slight to be understood without what came
// before it: "yes", "b", "mach weiter", "继续".
func IsThin(prompt string) bool {
	if len(prompt) > longestThin || strings.HasPrefix(prompt, "/") {
		return false
	}
	words := wordsOf(prompt)
	size := len(words)
	for _, word := range words { // some scripts put no spaces between words
		dense := 0
		for _, r := range word {
			if r < utf8.RuneSelf {
				continue
			} else if unicode.Is(unicode.Han, r) {
				dense += 2
			} else if unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				dense++
			}
		}
		size += max(0, dense/4-1)
	}
	return size <= 2 || size == 3 && !IsQuestion(prompt) || size <= 9 && AsksToGoOn(prompt) ||
		!slices.ContainsFunc(words, func(word string) bool { return !isAssentWord(word) })
}

// IsAssent reports whether a prompt is thin and has no word that could be an instruction, as "no force push" has.
func IsAssent(prompt string) bool {
	words := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 && !strings.ContainsAny(prompt, "0123456789.👍👌✅") {
		return false
	}
	return IsThin(prompt) && !slices.ContainsFunc(words, func(word string) bool {
		return len(word) > 1 && !isAssentWord(word)
	})
}

// IsFiller reports whether a prompt is a few words of assent, which need not be kept or told again.
func IsFiller(prompt string) bool { return len(prompt) < 18 && IsAssent(prompt) }

// OnlyAssents is IsFiller for any entry of the user's. An answer never is one, as it comes with its question.
func OnlyAssents(e format.Entry) bool { return e.Kind != format.AnswerEntry && IsFiller(e.Text) }

// IsQuestion reports whether a prompt has a question mark, in any script.
func IsQuestion(prompt string) bool { return strings.ContainsAny(prompt, "?？؟¿") }

// StatesRequest reports whether a prompt will do as the name of the work. Three words may,
// though a briefing does not rely on them.
func StatesRequest(prompt string) bool {
	return !IsThin(prompt) || len(strings.Fields(prompt)) == 3 && !IsAssent(prompt)
}

var choice = phrase.Pattern(`(?i)^(?:option |go with |do )?\(?([1-9a-e])[.)]?(?:,? please)?[.!]?$`)

// Chosen returns the item of a reply's last list that a prompt such as "1." or "b" picks, or "".
func Chosen(prompt, reply string) string {
	picked := choice().FindStringSubmatch(prompt)
	if picked == nil {
		return ""
	}
	item := func(mark string) *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[#*\-| ]{0,6}(?:(?:option|approach) ` + mark + `\b|\(?` + mark + `[.):])`)
	}
	starts := item(picked[1]).FindAllStringIndex(reply, -1)
	if starts == nil {
		return ""
	}
	start := starts[len(starts)-1]
	kind := "[a-e]"
	if picked[1] <= "9" {
		kind = "[1-9]"
	}
	if next := item(kind).FindStringIndex(reply[start[1]:]); next != nil && next[0] > 0 {
		return strings.TrimSpace(reply[start[0] : start[1]+next[0]])
	}
	return strings.TrimSpace(reply[start[0]:])
}
