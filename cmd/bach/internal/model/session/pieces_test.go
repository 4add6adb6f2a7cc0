package session

import (
	"fmt"
	"reflect"
	"testing"

	"bach/format"
)

func TestTwoMachinesRecordsOfAPieceJoinInEitherOrder(t *testing.T) {
	type piece = format.Piece
	for name, c := range map[string]struct{ a, b, want piece }{
		"the later change's branch": {
			piece{Branch: "old", ChangedAt: 1}, piece{Branch: "new", ChangedAt: 2}, piece{Branch: "new", ChangedAt: 2},
		},
		"finished on one": {piece{Title: "t"}, piece{DoneAt: 5}, piece{Title: "t", DoneAt: 5}},
		"resumed since": {
			piece{Title: "old", DoneAt: 5}, piece{Title: "new", OpenedAt: 6},
			piece{Title: "new", DoneAt: 5, OpenedAt: 6},
		},
		"past sessions": {
			piece{Past: []string{"a"}}, piece{Past: []string{"a", "b"}}, piece{Past: []string{"a", "b"}},
		},
	} {
		for _, order := range [][]piece{{c.a, c.b}, {c.b, c.a}} {
			s := New("")
			s.JoinPieces(order)
			if !reflect.DeepEqual(s.Work, []piece{c.want}) {
				t.Errorf("%s: got %+v, want %+v", name, s.Work, c.want)
			}
		}
	}
}

func TestAPieceKeepsTheFirstAndLastSixtyMessagesOnce(t *testing.T) {
	var said []format.Words
	for at := range format.Time(150) {
		said = append(said, format.Words{Entry: format.Entry{At: at, Text: fmt.Sprint("message ", int(at))}})
	}
	want := append(said[:60:60], said[90:]...)
	if got := WithWords(said[50:], said[:100]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %d messages: %v", len(got), got)
	}
}

func TestASessionIsFoundByTheStartOfItsID(t *testing.T) {
	s := New("")
	for _, id := range []string{"ab", "abc", "def"} {
		s.Touch(id, "claude", "main", 1)
	}
	for _, owner := range []string{"def", "trimmed"} {
		s.Tasks = append(s.Tasks, format.Task{Mirror: format.Mirror{SessionID: owner}})
	}
	for prefix, want := range map[string]string{
		"ab": "ab", "d": "def", "tr": "trimmed",
		"a": `"a" is ambiguous: it matches the sessions ab, abc`, "z": `no session matches "z"`,
	} {
		got, err := ExpandID(s.SessionIDs(), prefix)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", prefix, got, want)
		}
	}
}

func TestAPiecesIDIsAcceptedAsItIsPrinted(t *testing.T) {
	const id = "6919af17-22aa-4c5e-9d3b-0123456789ab"
	if !Abbreviates("6919af17-22aa+2", id+"+2") || Abbreviates("6919af17", id+"+2") || Abbreviates("6919af17+2", id) {
		t.Error("the number after the + must count, and be no part of the abbreviation")
	}
}
