package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/format"
)

// column decodes the first of values that is not NULL. SQLite holds a JSON column
// as a string, and an export may or may not have unwrapped it.
func column[T any](name string, values ...jsontext.Value) (v T, err error) {
	for _, raw := range values {
		if inner, ok := asString(raw); ok {
			raw = bytes.TrimSpace([]byte(inner))
		}
		if len(raw) > 0 && string(raw) != "null" {
			if err := json.Unmarshal(raw, &v, lenient); err != nil {
				return v, fmt.Errorf("%s: %w", name, explain(err))
			}
			break
		}
	}
	return v, nil
}

func asString(raw []byte) (s string, ok bool) {
	ok = len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &s, lenient) == nil
	return s, ok
}

// lenient leaves invalid UTF-8 to the check that can name its row.
var lenient = jsontext.AllowInvalidUTF8(true)

// explain rephrases a decoding error without Go's type names.
func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON is cut short")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	place := cmp.Or(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "it")
	if mismatch.Err != nil {
		return fmt.Errorf("%s: %w", place, mismatch.Err)
	}
	want := "text"
	switch mismatch.GoType.Kind() {
	case reflect.Int:
		want = "a number"
	case reflect.Slice:
		want = "a list"
	case reflect.Struct:
		want = "an object"
	case reflect.Bool:
		want = "true or false"
	}
	return fmt.Errorf("%s must be %s", place, want)
}

// A number is a whole number, perhaps quoted or written as 12.0, or NULL.
type number struct{ value *int64 }

func (n *number) UnmarshalJSON(raw []byte) error {
	digits := strings.TrimSpace(strings.Trim(string(raw), `"`))
	if digits == "" || digits == "null" {
		return nil
	}
	value, err := strconv.ParseInt(strings.TrimSuffix(digits, ".0"), 10, 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a whole number", raw)
	}
	n.value = &value
	return nil
}

// text is a string, or a number that an export took a name like 42 for.
type text string

func (t *text) UnmarshalJSON(raw []byte) error {
	if raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9' {
		*t = text(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(t), lenient)
}

// A task is an object, or a bare title. Its own fields shadow the stricter ones of format.Task.
type task struct {
	format.Task
	ID          number `json:"id"`
	CreatedAt   string `json:"created_at"`
	UpdatedAt   string `json:"updated_at"`
	CompletedAt string `json:"completed_at"`
}

func (t *task) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, &t.Title, lenient)
	}
	type object task
	return json.Unmarshal(raw, (*object)(t), lenient)
}

func (t task) convert(zone *time.Location) (format.Task, error) {
	out := t.Task
	if t.ID.value != nil {
		out.ID = int(*t.ID.value)
	}
	out.Priority = format.Priority(strings.ToUpper(string(out.Priority)))
	switch out.Status {
	case "open":
		out.Status = format.Pending
	case "completed":
		out.Status = format.Done
	}
	var errs [3]error
	out.CreatedAt, errs[0] = optionalTime(t.CreatedAt, zone)
	out.UpdatedAt, errs[1] = optionalTime(t.UpdatedAt, zone)
	out.CompletedAt, errs[2] = optionalTime(t.CompletedAt, zone)
	return out, cmp.Or(errs[:]...)
}

// A note is an object, or bare text.
type note struct {
	ID        int     `json:"id"`
	Content   *string `json:"content"`
	CreatedAt string  `json:"created_at"`
	SessionID text    `json:"session_id"`
	UID       text    `json:"uid"`
	Handed    bool    `json:"handed"`
}

func (n *note) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, &n.Content, lenient)
	}
	type object note
	return json.Unmarshal(raw, (*object)(n), lenient)
}

// A file is an object, or a bare path, which BACH on Windows wrote with backslashes.
type file format.File

func (f *file) UnmarshalJSON(raw []byte) error {
	if path, ok := asString(raw); ok {
		*f = file{Path: strings.ReplaceAll(path, `\`, "/"), Source: format.Given}
		return nil
	}
	return json.Unmarshal(raw, (*format.File)(f), lenient)
}

// parseTime reads ISO 8601 as Python and SQLite write it.
func parseTime(s string, zone *time.Location) (time.Time, error) {
	iso := strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
	iso = strings.ReplaceAll(iso, "/", "-") // unambiguous where the year comes first
	for _, layout := range []string{
		"2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
		"2006-01-02T15:04", "2006-01-02T15:04Z07:00", time.DateOnly,
	} {
		if t, err := time.ParseInLocation(layout, iso, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; write it like 2026-02-08T10:15:00", s)
}

func optionalTime(s string, zone *time.Location) (format.Time, error) {
	if s == "" {
		return 0, nil
	}
	t, err := parseTime(s, zone)
	return format.At(t), err
}
