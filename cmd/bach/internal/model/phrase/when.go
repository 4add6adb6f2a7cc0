package phrase

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bach/format"
)

// ParseSince reads an age, a day of the last week or a local date. It never returns 0, which means that none was given.
func ParseSince(text string, now time.Time) (format.Time, error) {
	text = asDate(text, now)
	if age, ok := parseAge(text); ok {
		return format.At(now.Add(-age)), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return max(format.At(t), 1), nil
		}
	}
	return 0, fmt.Errorf("%q is neither an age such as 30m, 2h, 3d or 4w nor a date such as 2026-02-08 or tuesday", text)
}

// ParseUntil is ParseSince, except that a day means its end.
func ParseUntil(text string, now time.Time) (format.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, asDate(text, now), time.Local); err == nil {
		return max(format.At(day.AddDate(0, 0, 1))-1, 1), nil
	}
	return ParseSince(text, now)
}

// asDate turns today, yesterday, or the name of one of the last seven days into its date. "last" excludes today.
func asDate(text string, now time.Time) string {
	text = strings.TrimSpace(text)
	wanted, isLast := strings.CutPrefix(strings.ToLower(text), "last ")
	for ago := range 8 {
		day := now.AddDate(0, 0, -ago)
		names := []string{day.Format("Monday"), day.Format("Mon"), map[int]string{0: "today", 1: "yesterday"}[ago]}
		isWanted := func(name string) bool { return name != "" && strings.EqualFold(name, wanted) }
		if (ago > 0 || !isLast) && slices.ContainsFunc(names, isWanted) {
			return day.Format(time.DateOnly)
		}
	}
	return text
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
