package format

import (
	"fmt"
	"time"
)

// A Time is an instant in milliseconds since 1970, written in JSON as RFC 3339
// in UTC. The zero Time means unknown.
type Time int64

// At converts t, dropping what is finer than a millisecond.
func At(t time.Time) Time { return Time(t.UnixMilli()) }

// Local returns t in this machine's time zone.
func (t Time) Local() time.Time { return time.UnixMilli(int64(t)) }

// Sub returns how long after earlier t is.
func (t Time) Sub(earlier Time) time.Duration { return t.Local().Sub(earlier.Local()) }

// MarshalText writes t as 2026-02-08T10:15:00.123Z.
func (t Time) MarshalText() ([]byte, error) {
	utc := t.Local().UTC()
	if year := utc.Year(); year < 0 || year > 9999 {
		return nil, fmt.Errorf("the year %d is out of range", year)
	}
	return utc.AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// UnmarshalText reads RFC 3339; empty text is the zero Time.
func (t *Time) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*t = 0
		return nil
	}
	var parsed time.Time
	if err := parsed.UnmarshalText(text); err != nil || parsed.UTC().Year() < 0 || parsed.UTC().Year() > 9999 {
		return fmt.Errorf("%.40q is not a time like 2026-02-08T10:15:00Z", text)
	}
	*t = At(parsed)
	return nil
}
