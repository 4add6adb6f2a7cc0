package codex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// In code mode the model has one tool, exec, and calls the others from JavaScript.

// token matches a comment, a string, a word or a punctuation mark of JavaScript.
var token = phrase.Pattern(`(?s)//[^\n]*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` +
	"`(?:[^`\\\\]|\\\\.)*`" + `|[\w.$]+|\S`)

// steps returns the commands, polls and plans in a script, or any other call as it is.
func steps(call host.Call) (all []host.Call) {
	if call.Name != "exec" {
		return []host.Call{call}
	}
	tokens := token().FindAllString(call.Input.Str, -1)
	for i, word := range tokens {
		if word == "tools.exec_command" || word == "tools.shell_command" ||
			word == "tools.write_stdin" || word == "tools.update_plan" {
			input := gjson.Parse(literal(tokens[min(i+2, len(tokens)):]))
			id := call.ID + "/" + strconv.Itoa(len(all))
			all = append(all, host.Call{ID: id, Name: strings.TrimPrefix(word, "tools."), Input: input})
		}
	}
	return all
}

// literal returns as JSON the object literal that tokens begin with. A value that is not a literal becomes null.
func literal(tokens []string) string {
	var text []byte
	depth := 0
	for i, word := range tokens {
		switch {
		case word == "{" || word == "[":
			text, depth = append(text, word...), depth+1
		case depth == 0:
			return string(text)
		case word == "}" || word == "]":
			text, depth = append(text, word...), depth-1
		case word == ":" || word == "," || word[0] >= '0' && word[0] <= '9':
			text = append(text, word...)
		case strings.HasPrefix(word, "//"):
		case len(word) > 1 && strings.Contains("\"'`", word[:1]):
			text, _ = jsontext.AppendQuote(text, unescape.Replace(word[1:len(word)-1])) // bad UTF-8 is replaced
		case i+1 < len(tokens) && tokens[i+1] == ":":
			text = strconv.AppendQuote(text, word)
		case text[len(text)-1] == ':':
			text = append(text, "null"...)
		case text[len(text)-1] == '{' || text[len(text)-1] == ',': // short for word: word
			text = append(strconv.AppendQuote(text, word), ":null"...)
		}
	}
	return string(text)
}

var unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`, "\\`", "`", `\$`, `$`)

// script reads what a script printed. Older versions have no other trace of its commands.
func (c *reader) script(f *host.Feed, call host.Call) {
	header, printed, _ := strings.Cut(host.TextOf(call.Response), "Output:\n")
	all := steps(call)
	if cell, running := strings.CutPrefix(header, "Script running with cell ID "); running {
		cell, _, _ = strings.Cut(cell, "\n")
		c.addJob(job{Key: "cell " + cell, Call: call.ID})
		for _, step := range all {
			if !c.Items {
				background(f, step, "") // what has been printed may be any of theirs
			}
		}
		return
	}
	completed := strings.HasPrefix(header, "Script completed")
	shells := len(slices.DeleteFunc(slices.Clone(all), func(step host.Call) bool { return step.Name == "update_plan" }))
	results := printedResults(printed)
	if len(results) != shells { // they cannot be matched to the commands
		results = nil
	}
	for i, step := range all {
		place := job{Call: call.ID, Step: i}
		switch {
		case step.Name == "update_plan":
			if completed {
				tool(f, step)
			}
		case c.Items:
		case len(results) > 0:
			c.result(f, step, place, results[0])
			results = results[1:]
		case shells == 1:
			c.result(f, step, place, result{outcome: format.Unknown, output: printed})
		case completed:
			c.result(f, step, place, result{outcome: format.Unknown})
		}
	}
}

// printedResults returns the results of commands that a script printed whole, in their order.
func printedResults(printed string) (all []result) {
	for line := range strings.Lines(printed) {
		if !strings.HasPrefix(line, "{") {
			continue
		}
		fields := host.Fields(gjson.Parse(line), "exit_code", "session_id", "output")
		switch code, key, output := fields[0], fields[1], fields[2]; {
		case code.Type == gjson.Number:
			all = append(all, exited(int(code.Int()), output.Str))
		case key.Type == gjson.Number:
			all = append(all, result{outcome: format.Unfinished, key: key.Raw})
		}
	}
	return all
}

// waited reads the rest of the output of a script that was left running.
func (c *reader) waited(f *host.Feed, wait host.Call) {
	if strings.HasPrefix(host.TextOf(wait.Response), "Script running") {
		return
	}
	if j, known := c.takeJob("cell " + wait.Input.Get("cell_id").String()); known {
		if call, held := peek(f, j.Call+copySuffix); held {
			call.ID, call.Response = j.Call, wait.Response
			c.script(f, call)
		}
		c.release(f, j.Call)
	}
}
