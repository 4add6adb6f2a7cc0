package mcp

import (
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A tool is a use case, as a client is told of it.
type tool struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Input       schema `json:"inputSchema"`
	Hints       hints  `json:"annotations"`

	call func(arguments jsontext.Value) (string, error)
}

type hints struct {
	ReadOnly    bool `json:"readOnlyHint"`
	Destructive bool `json:"destructiveHint"`
	OpenWorld   bool `json:"openWorldHint"`
}

// A schema is the JSON Schema of a tool's arguments, or of one of them.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitzero"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitzero"`
}

// schemaOf describes a struct of plain values by their json and help tags.
func schemaOf[Args any]() schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	types := map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Args]()) {
		if field.Anonymous {
			continue
		}
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		object.Properties[name] = schema{Type: types[field.Type.Kind()], Description: field.Tag.Get("help")}
		if !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object
}
