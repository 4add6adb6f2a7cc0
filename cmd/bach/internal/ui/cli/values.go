package cli

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A moment is a point in the past, typed as an age, a day or a local date.
type moment format.Time

func (m *moment) UnmarshalText(text []byte) error {
	at, err := phrase.ParseSince(string(text), time.Now())
	*m = moment(at)
	return err
}

// A deadline is a moment for which a day means its end.
type deadline format.Time

func (d *deadline) UnmarshalText(text []byte) error {
	at, err := phrase.ParseUntil(string(text), time.Now())
	*d = deadline(at)
	return err
}

// A priority is typed as P1, p1 or 1.
type priority format.Priority

func (p *priority) UnmarshalText(text []byte) error {
	digit := strings.TrimPrefix(strings.ToUpper(string(text)), "P")
	if len(digit) != 1 || digit < "1" || digit > "4" {
		return fmt.Errorf("the priority %q is not P1, P2, P3 or P4", text)
	}
	*p = priority("P" + digit)
	return nil
}

// A count is a whole number that is not negative.
type count int64

func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 10, 62)
	if err != nil {
		return fmt.Errorf("%q is not a whole number of 0 or more", text)
	}
	*c = count(n)
	return nil
}

// A nonEmpty is an argument that must not be empty. An unset shell variable would otherwise pass for an
// omitted argument, and the command would do something other than what was meant.
type nonEmpty string

func (g *nonEmpty) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("it is empty")
	}
	*g = nonEmpty(text)
	return nil
}

// decodeNumber reads an int as decimal, where kong would take 010 for 8.
func decodeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	text := ctx.Scan.Pop().String()
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a number", text)
	}
	target.SetInt(n)
	return nil
}
