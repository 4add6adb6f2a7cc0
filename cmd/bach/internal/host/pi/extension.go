package pi

import (
	"bytes"
	_ "embed"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/host"
)

//go:embed extension.js
var script []byte

// extension returns the file that pi loads.
func extension(c host.Calling) []byte {
	settings := struct {
		Programs []string `json:"programs"`
		Args     []string `json:"args"`
		Events   []string `json:"events"`
		Timeout  int      `json:"timeout"`
	}{Programs: []string{c.Program, "bach"}, Args: []string{"hook", "pi"}, Timeout: milliseconds}
	if c.Global {
		settings.Args = append(settings.Args, "--global")
	}
	for _, hook := range Host().Registered() {
		settings.Events = append(settings.Events, hook.Event)
	}
	// Plain fields always encode.
	data, _ := json.Marshal(settings, jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return bytes.Replace(script, []byte("SETTINGS"), data, 1)
}
