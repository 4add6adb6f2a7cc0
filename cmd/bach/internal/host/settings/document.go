// Package settings adds bach's hooks to a host's settings file, and takes them out. What is not
// bach's keeps its bytes: comments, line ends and layout. Taking out what was added
// gives back the file as it was.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// A document is JSON, perhaps with comments, and the layout to add to it in.
type document struct {
	root            hujson.Value
	bom             []byte
	newline, indent string
}

func parse(data []byte, comments bool) (*document, error) {
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	d := &document{bom: data[:len(data)-len(text)], newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		d.root = hujson.Value{Value: new(hujson.Object), AfterExtra: hujson.Extra(d.newline)}
		return d, nil
	}
	var err error
	if d.root, err = hujson.Parse(bytes.Clone(text)); err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		return nil, fmt.Errorf("it is not JSON (%s); mend it and try again", cause)
	}
	if !comments && !d.root.IsStandard() {
		return nil, errors.New(
			"it has comments or trailing commas, which its agent does not take; mend it and try again")
	}
	top, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must be an object")
	}
	if len(top.Members) > 0 {
		_, indent, multiline := cutLastLine(top.Members[0].Name.BeforeExtra)
		if multiline && strings.Trim(indent, " \t") == "" {
			d.indent = cmp.Or(indent, d.indent)
		}
	}
	return d, nil
}

func (d *document) bytes() []byte { return slices.Concat(d.bom, d.root.Pack()) }

// cutLastLine splits white space and comments at their last line break.
func cutLastLine(extra hujson.Extra) (before, after string, multiline bool) {
	i := bytes.LastIndexByte(extra, '\n')
	if i < 0 {
		return "", string(extra), false
	}
	return strings.TrimSuffix(string(extra[:i]), "\r"), string(extra[i+1:]), true
}

// items returns the values in an object or a list.
func items(v *hujson.Value) (all []*hujson.Value) {
	if v == nil {
		return nil
	}
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			all = append(all, &c.Members[i].Value)
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, &c.Elements[i])
		}
	}
	return all
}

// spaces returns the white space and comments before each item of an object or a list, and before its end.
func spaces(v *hujson.Value) (leads []*hujson.Extra, end *hujson.Extra) {
	if object, ok := v.Value.(*hujson.Object); ok {
		for i := range object.Members {
			leads = append(leads, &object.Members[i].Name.BeforeExtra)
		}
		return leads, &object.AfterExtra
	}
	for _, item := range items(v) {
		leads = append(leads, &item.BeforeExtra)
	}
	return leads, &v.Value.(*hujson.Array).AfterExtra
}

func member(v *hujson.Value, name string) *hujson.Value {
	if v == nil {
		return nil
	}
	return v.Find("/" + name)
}

func text(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// add appends JSON to a container that lies depth levels down, under a name if that is an object. In a
// container that was empty, the item starts right after the bracket, which is how remove knows that the
// container was there before and must stay.
func (d *document) add(to *hujson.Value, depth int, name string, value jsontext.Value) {
	leads, end := spaces(to)
	comments, closing, multiline := cutLastLine(*end)
	margin, lead := strings.Repeat(d.indent, depth), ""
	switch {
	case len(leads) > 0 && multiline:
		margin = closing + d.indent
		if _, last, ok := cutLastLine(*leads[len(leads)-1]); ok && strings.Trim(last, " \t") == "" {
			margin = last
		}
		lead, *end = comments+d.newline+margin, (*end)[len(comments):]
	case len(leads) > 0:
		lead = " "
	}
	value = value.Clone()
	if lead != " " {
		value.Indent(jsontext.WithIndentPrefix(margin), jsontext.WithIndent(d.indent)) // it is valid
	}
	item, _ := hujson.Parse(bytes.ReplaceAll(value, []byte("\n"), []byte(d.newline))) // callers pass valid JSON
	if old := items(to); len(old) > 0 && old[len(old)-1].AfterExtra != nil {
		item.AfterExtra = hujson.Extra{} // a trailing comma
	}
	switch c := to.Value.(type) {
	case *hujson.Object:
		item.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: hujson.Extra(lead), Value: hujson.String(name)}
		c.Members = append(c.Members, hujson.ObjectMember{Name: key, Value: item})
	case *hujson.Array:
		item.BeforeExtra = hujson.Extra(lead)
		c.Elements = append(c.Elements, item)
	}
}

// remove takes an item out of a container, and keeps the comments before it. It
// reports whether the container was only there for that item. spread says whether
// the item took several lines.
func remove(from, item *hujson.Value, spread bool) (spent bool) {
	all := items(from)
	i := slices.Index(all, item)
	leads, end := spaces(from)
	comments, _, _ := cutLastLine(*leads[i])
	wasEmpty := len(*leads[i]) == 0 && spread
	next := append(leads, end)[i+1]
	*next = append(hujson.Extra(comments), *next...)
	if i > 0 && i == len(all)-1 {
		if before := all[i-1]; item.AfterExtra == nil {
			*end, before.AfterExtra = slices.Concat(before.AfterExtra, *end), nil
		} else if before.AfterExtra == nil {
			before.AfterExtra = hujson.Extra{}
		}
	}
	switch c := from.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
	return len(all) == 1 && !wasEmpty && len(bytes.TrimSpace(*end)) == 0
}
