// Package render formats the use cases' results as text or JSON. It escapes the control characters in stored
// text, so that a terminal does not obey them.
package render

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A Page collects a command's output.
type Page struct {
	bytes.Buffer
	Color bool
	Width int // of the terminal; 0 means that nothing is cut
	Now   format.Time
}

// An ink is the parameter of a colour escape sequence.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	dim    ink = "2"
	red    ink = "31"
	green  ink = "32"
	yellow ink = "33"
	cyan   ink = "36"
)

func (p *Page) paint(color ink, text string) string {
	if !p.Color || color == plain || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

// Linef adds a line. The caller makes stored text safe.
func (p *Page) Linef(text string, args ...any) {
	fmt.Fprintf(p, text, args...)
	p.WriteByte('\n')
}

// clip fits safe text into what is left of a line.
func (p *Page) clip(text string, used int) string {
	if p.Width == 0 {
		return text
	}
	return fit(text, max(p.Width-used, 8))
}

// JSON adds v, indented.
func JSON[T any](p *Page, v T) error {
	data, err := format.Marshal(v)
	p.writeJSON(data)
	return err
}

// RawJSON adds a JSON text, indented afresh.
func (p *Page) RawJSON(data []byte) error {
	value := jsontext.Value(data).Clone()
	err := value.Indent(jsontext.WithIndent("  "))
	p.writeJSON(append(value, '\n'))
	return err
}

// writeJSON escapes the characters that JSON allows but a terminal obeys.
func (p *Page) writeJSON(data []byte) {
	for {
		i := bytes.IndexFunc(data, func(r rune) bool { return r >= 0x7F && phrase.Unsafe(r) })
		if i < 0 {
			p.Write(data)
			return
		}
		r, size := utf8.DecodeRune(data[i:])
		fmt.Fprintf(p, `%s\u%04x`, data[:i], r)
		data = data[i+size:]
	}
}
