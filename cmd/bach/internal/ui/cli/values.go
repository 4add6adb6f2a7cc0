package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"bach/format"
)

// A moment is a point in the past, typed as an age or as a local date.
type moment format.Time

func (m *moment) UnmarshalText(raw []byte) error {
	text := asDate(string(raw))
	if age, ok := parseAge(text); ok {
		*m = moment(format.At(time.Now().Add(-age)))
		return nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			*m = moment(max(format.At(t), 1)) // zero would mean that none was given
			return nil
		}
	}
	return fmt.Errorf("%q is neither an age such as 30m, 2h, 3d or 4w nor a date such as 2026-02-08", text)
}

// asDate turns today, yesterday, or the name of one of the last seven days into its date.
func asDate(text string) string {
	text = strings.TrimSpace(text)
	for ago := range 7 {
		day := time.Now().AddDate(0, 0, -ago)
		names := []string{day.Format("Monday"), day.Format("Mon"), map[int]string{0: "today", 1: "yesterday"}[ago]}
		if text != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, text) }) {
			return day.Format(time.DateOnly)
		}
	}
	return text
}

// A deadline is a moment for which a date means the end of that day.
type deadline format.Time

func (d *deadline) UnmarshalText(raw []byte) error {
	if day, err := time.ParseInLocation(time.DateOnly, asDate(string(raw)), time.Local); err == nil {
		*d = deadline(max(format.At(day.AddDate(0, 0, 1))-1, 1))
		return nil
	}
	return (*moment)(d).UnmarshalText(raw)
}

func parseAge(text string) (time.Duration, bool) {
	const day = 24 * time.Hour
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if digits, ok := strings.CutSuffix(text, suffix); ok {
			n, err := strconv.ParseUint(digits, 10, 32)
			return time.Duration(n) * unit, err == nil && time.Duration(n) < 100_000*day/unit
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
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

// decodeNumber is kong's reading of an int, with an error in plain words.
func decodeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	text := ctx.Scan.Pop().String()
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		return fmt.Errorf("%q is not a number", text)
	}
	target.SetInt(n)
	return nil
}
