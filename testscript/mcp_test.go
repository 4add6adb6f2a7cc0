package testscript

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// tools CLIENT [TOOL ARGUMENTS]... calls tools of bach mcp over one connection, which it
// closes without waiting, and prints each answer after "ok: " or "error: ". A client whose
// name ends in -new speaks the protocol of 2026-07-28.
func callTools(ts *script, _ bool, args []string) {
	client := fmt.Sprintf(`{"name":%q,"version":"1"}`, args[0])
	input := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":` + client + "}}\n" +
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	meta := ""
	if strings.HasSuffix(args[0], "-new") {
		const key = `"io.modelcontextprotocol/`
		meta = `"_meta":{` + key + `protocolVersion":"2026-07-28",` + key + `clientCapabilities":{},` + key + `clientInfo":` + client + "}"
		input = `{"jsonrpc":"2.0","id":"d","method":"server/discover","params":{` + meta + "}}\n"
		meta += ","
	}
	for i := 1; i < len(args); i += 2 {
		input += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{%s"name":%q,"arguments":%s}}`+"\n", i, meta, args[i], args[i+1])
	}
	cmd := exec.Command(filepath.Join(bin, "bach"), "mcp")
	cmd.Dir, cmd.Stdin, cmd.Env = ts.MkAbs("."), strings.NewReader(input), append(environment(ts.Getenv("HOME")), "PATH="+ts.Getenv("PATH"), "BACH_OFF="+ts.Getenv("BACH_OFF"))
	output, err := cmd.Output()
	ts.Check(err)
	replies := slices.Collect(strings.Lines(string(output)))
	if len(replies) != 1+len(args)/2 || !strings.HasPrefix(gjson.Get(replies[0], "result.instructions").Str, "Call resume") {
		ts.Fatalf("the answers are %s", output)
	}
	for _, reply := range replies[1:] {
		if !gjson.Valid(reply) || !gjson.Get(reply, "result").Exists() {
			ts.Fatalf("%s is no result", reply)
		}
		outcome := "ok"
		if gjson.Get(reply, "result.isError").Bool() {
			outcome = "error"
		}
		fmt.Fprintf(ts.Stdout(), "%s: %s\n", outcome, gjson.Get(reply, "result.content.0.text").Str)
	}
}
