package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/phrase"
)

// A text is an argument that a client may also send as a number or a truth value. Null is empty.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	value := gjson.ParseBytes(data)
	if value.Type == gjson.JSON {
		return errors.New("it must be text")
	}
	*t = text(value.String())
	return nil
}

// A number is an argument that a client may also send as text. Null and empty text are 0.
type number int

func (n *number) UnmarshalJSON(data []byte) error {
	digits := strings.TrimPrefix(strings.TrimSpace(gjson.ParseBytes(data).String()), "#")
	value, err := strconv.ParseUint(cmp.Or(strings.TrimSuffix(digits, ".0"), "0"), 10, 31)
	if err != nil {
		return errors.New("it must be a whole number of 0 or more")
	}
	*n = number(value)
	return nil
}

// A flag is an argument that a client may also send as text or a number.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseBool(cmp.Or(gjson.ParseBytes(data).String(), "false"))
	if *f = flag(value); err != nil {
		return errors.New("it must be true or false")
	}
	return nil
}

func argumentError(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.Err != nil && wrong.JSONPointer != "" {
		return fmt.Errorf("%s: %w", phrase.Safe(wrong.JSONPointer.LastToken()), wrong.Err)
	}
	return errors.New("the arguments must be an object")
}
