package phrase

import (
	"testing"
	"time"

	"bach/format"
)

func TestTimesAsTheyAreTyped(t *testing.T) {
	now := time.Date(2026, 2, 12, 0, 0, 0, 0, time.Local) // a Thursday
	for text, hours := range map[string]float64{
		"90m": 1.5, "3d": 72, "2w": 336, "Tuesday": 48, "thu": 0, "last thursday": 168, "last tue": 48, "yesterday": 24,
		"2026-02-11 12:00": 12, "-1h": -1, "3": -1, "999999d": -1, "": -1,
	} {
		got, err := ParseSince(text, now)
		if want := format.At(now.Add(-time.Duration(hours * float64(time.Hour)))); (err != nil) != (hours < 0) || err == nil && got != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
