package trail

import (
	"slices"
	"strings"
	"testing"

	"bach/format"
)

func prompted(text string, second format.Time) format.Entry {
	return format.Entry{Kind: format.PromptEntry, Text: text, At: second * 1000}
}

func replied(text string) format.Entry { return format.Entry{Kind: format.ReplyEntry, Text: text} }

func stoppedAs(how format.Outcome) format.Entry {
	return format.Entry{Kind: format.StopEntry, Outcome: how}
}

// sketch gives each entry as its text, or else as its outcome or its kind.
func sketch(entries []format.Entry) string {
	var words []string
	for _, e := range entries {
		switch {
		case e.Text != "":
			words = append(words, e.Text)
		case e.Outcome != "":
			words = append(words, string(e.Outcome))
		default:
			words = append(words, string(e.Kind))
		}
	}
	return strings.Join(words, " ")
}

func TestHooksAndTheTranscriptAddUpToOneTrail(t *testing.T) {
	one, two := Item{Entry: prompted("one", 10), Ref: "1"}, Item{Entry: prompted("two", 20), Ref: "2"}
	reply, finished := Item{Entry: replied("reply")}, Item{Entry: stoppedAs(format.Finished)}
	limit := Item{Entry: stoppedAs(format.UsageLimit)}
	command := Item{Entry: format.Entry{Kind: format.CommandEntry, Text: "ls"}}
	commit := Item{Entry: format.Entry{Kind: format.CommitEntry, Text: "commit"}}
	back := Item{Entry: format.Entry{Kind: Rewind}, Ref: "2"}
	heard := func(items ...Item) Record { return Record{Heard: items} }
	read := func(items ...Item) Record { return Record{Read: items, Cursor: &Cursor{}} }
	anew := func(items ...Item) Record { return Record{Read: items, Restart: true} }
	ahead := Record{Read: []Item{one}, Ahead: []Item{command}, Cursor: &Cursor{}}
	for _, c := range []struct {
		name    string
		records []Record
		want    string
	}{
		{"heard, then read", []Record{heard(one, reply), read(one, command, reply)}, "one ls reply"},
		{"read, then heard", []Record{read(one, command, reply), heard(one, reply)}, "one ls reply"},
		{"the transcript lags", []Record{heard(one, reply, two), read(one, command)}, "one ls reply two"},
		{"the transcript's order", []Record{heard(one, reply, command), read(one, command, reply)}, "one ls reply"},
		{"a hook comes twice", []Record{heard(one, one, reply, finished, reply, finished)}, "one reply finished"},
		{"a command runs twice", []Record{heard(one, command, command)}, "one ls ls"},
		{"read again", []Record{read(one, reply), anew(one, reply, two)}, "one reply two"},
		{"another transcript", []Record{read(one, reply), anew(two)}, "one reply two"},
		{"the more telling stop", []Record{read(one, limit, finished)}, "one usage_limit"},
		{"not finished after all", []Record{read(one, finished, command)}, "one ls"},
		{"a rewind", []Record{read(one, reply, two, command, back)}, "one reply"},
		{"a rewind that was heard", []Record{heard(one, reply, two, command, back)}, "one reply"},
		{"a rewind leaves commits", []Record{read(one, two, commit, back)}, "one commit"},
		{"a rewind of a failed turn", []Record{read(one, two, limit, back)}, "one two usage_limit"},
		{"a rewind to nowhere", []Record{read(one, reply, back)}, "one reply"},
		{"a call without a result", []Record{ahead}, "one ls"},
		{"the next reading drops it", []Record{ahead, read(reply)}, "one reply"},
		{"a base replaces all", []Record{ahead, {Base: &Trail{Items: []Item{two}, Next: 99}}}, "two"},
		{"more from elsewhere", []Record{read(one), {More: []format.Entry{two.Entry}}}, "one two"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for i := range len(c.records) + 1 {
				records := append([]Record{Fold(c.records[:i])}, c.records[i:]...)
				if got := sketch(Flatten(records)); got != c.want {
					t.Errorf("with %d records folded: got %q, want %q", i, got, c.want)
				}
			}
		})
	}
}

func TestJoinAddsTheMissingTurnsAtTheirTimes(t *testing.T) {
	const own = "one a three c"
	for _, c := range []struct {
		other []format.Entry
		want  string
	}{
		{[]format.Entry{prompted("one", 10), replied("reworded")}, own},
		{[]format.Entry{prompted("undated", 0), replied("b")}, own},
		{[]format.Entry{prompted("two", 20), replied("b"), prompted("three", 30)}, "one a two b three c"},
		{[]format.Entry{prompted("zero", 5)}, "zero one a three c"},
		{[]format.Entry{prompted("one", 10), prompted("one", 40)}, "one a three c one"},
	} {
		trail := Of([]format.Entry{prompted("one", 10), replied("a"), prompted("three", 30), replied("c")})
		if added := trail.Join(c.other); sketch(trail.Entries()) != c.want || added != (c.want != own) {
			t.Errorf("got %q, added %t; want %q", sketch(trail.Entries()), added, c.want)
		}
		if trail.Join(c.other) {
			t.Errorf("%q was added twice", sketch(c.other))
		}
	}
}

func TestHowTheLastTurnStopped(t *testing.T) {
	finished := stoppedAs(format.Finished)
	for _, c := range []struct {
		entries []format.Entry
		want    format.Outcome
	}{
		{nil, ""},
		{[]format.Entry{finished}, format.Finished},
		{[]format.Entry{finished, prompted("more", 1)}, ""},
		{[]format.Entry{stoppedAs(format.UsageLimit), {Kind: format.CompactionEntry}}, format.UsageLimit},
		{[]format.Entry{{Kind: format.InterruptEntry}}, format.Interrupted},
		{[]format.Entry{{Kind: format.RejectionEntry}}, format.Interrupted},
		{[]format.Entry{finished, {Kind: format.CommandEntry, Background: true, Outcome: format.Failed}}, "finished"},
		{[]format.Entry{finished, {Kind: format.CommandEntry, Background: true, Outcome: format.Unfinished}}, ""},
	} {
		if got := Stopped(c.entries); got != c.want {
			t.Errorf("%q: got %q, want %q", sketch(c.entries), got, c.want)
		}
	}
}

func TestAGrowingTrailKeepsItsPartsAndLosesNoEntry(t *testing.T) {
	x := format.Session{ID: "s"}
	var stored []Part
	for turn := range format.Time(20) {
		x.Trail = append(x.Trail, prompted("go", turn), replied(strings.Repeat("a", 1000)), stoppedAs(format.Finished))
		rest, parts, err := Cut(x, false)
		if err != nil {
			t.Fatal(err)
		}
		sameHash := func(a, b Part) bool { return a.Hash == b.Hash }
		if len(parts) < len(stored) || !slices.EqualFunc(stored, parts[:len(stored)], sameHash) {
			t.Fatalf("turn %d has changed an earlier part", turn)
		}
		var last Part
		if stored = parts; len(parts) > 0 {
			last = parts[len(parts)-1]
		}
		if rest.TrailBefore != last.Hash || len(rest.Trail) == 0 || !slices.Equal(rest.Trail, x.Trail[last.End:]) {
			t.Fatalf("turn %d: the %d entries left do not follow entry %d", turn, len(rest.Trail), last.End)
		}
	}
	if len(stored) < 2 {
		t.Errorf("20 KB make %d parts", len(stored))
	}
}
