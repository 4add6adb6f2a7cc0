package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// The server only ever answers, one request at a time, so a save that is sent right after a resume belongs to it.
// The protocol's library is not used: its HTTP client and schemas would add a fifth to the start of every command.

// versions are the revisions of the protocol, newest first. The first has no initialize; each request names it instead.
var versions = []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// The error codes of JSON-RPC, and one of the protocol's own.
const (
	parseError         = -32700
	invalidRequest     = -32600
	methodNotFound     = -32601
	invalidParams      = -32602
	unsupportedVersion = -32022
)

type request struct {
	Method string `json:"method"`
	Params struct {
		Version   string         `json:"protocolVersion"`
		Client    program        `json:"clientInfo"`
		Tool      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
		Meta      struct {
			Version string  `json:"io.modelcontextprotocol/protocolVersion"`
			Client  program `json:"io.modelcontextprotocol/clientInfo"`
		} `json:"_meta"`
	} `json:"params"`
}

// A program is a client or a server.
type program struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type response struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Result  *result        `json:"result,omitzero"`
	Error   *failure       `json:"error,omitzero"`
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Supported []string `json:"supported"`
		Requested string   `json:"requested"`
	} `json:"data,omitzero"`
}

// A result has the fields of every method's.
type result struct {
	Version      string         `json:"protocolVersion,omitzero"`
	Versions     []string       `json:"supportedVersions,omitzero"`
	Server       program        `json:"serverInfo,omitzero"`
	Capabilities jsontext.Value `json:"capabilities,omitzero"`
	Instructions string         `json:"instructions,omitzero"`
	Tools        []tool         `json:"tools,omitzero"`
	Content      []content      `json:"content,omitzero"`
	IsError      bool           `json:"isError,omitzero"`

	// Only the newest revision has these.
	Type       string `json:"resultType,omitzero"`
	TTL        *int   `json:"ttlMs,omitzero"`
	CacheScope string `json:"cacheScope,omitzero"`
	Meta       struct {
		Server program `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta,omitzero"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// serve answers each line of input, until that ends.
func (s *server) serve(input io.Reader, output io.Writer) error {
	for lines := bufio.NewReader(input); ; {
		line, readErr := lines.ReadBytes('\n')
		answer, err := s.answerLine(bytes.TrimSpace(line))
		if answer != nil && err == nil {
			_, err = output.Write(append(answer, '\n'))
		}
		if err != nil || readErr == io.EOF {
			return err
		} else if readErr != nil {
			return fmt.Errorf("read the client's JSON-RPC: %w", readErr)
		}
	}
}

// answerLine returns the answer to a message or a batch of them, or nil if none is due.
func (s *server) answerLine(line jsontext.Value) ([]byte, error) {
	var batch []jsontext.Value
	isBatch := json.Unmarshal(line, &batch, lenient) == nil && len(batch) > 0
	if !isBatch && len(line) > 0 {
		batch = []jsontext.Value{line}
	}
	var answers []response
	for _, message := range batch {
		if answer, due := s.answerMessage(message); due {
			answers = append(answers, answer)
		}
	}
	switch {
	case len(answers) == 0:
		return nil, nil
	case isBatch:
		return json.Marshal(answers, lenient)
	}
	return json.Marshal(answers[0], lenient)
}

func (s *server) answerMessage(message jsontext.Value) (r response, due bool) {
	var req request
	err := json.Unmarshal(message, &req, lenient)
	id := gjson.GetBytes(message, "id") // it is needed even if the rest cannot be read
	if r.JSONRPC = "2.0"; id.Exists() {
		r.ID = jsontext.Value(id.Raw)
	}
	switch {
	case !message.IsValid(lenient):
		r.ID, r.Error = nil, &failure{Code: parseError, Message: "the line is not JSON"}
	case gjson.GetBytes(message, "method").Str == "":
		r.Error = &failure{Code: invalidRequest, Message: "the line is not a JSON-RPC request"}
	case !id.Exists(): // a notification
		return r, false
	case err != nil:
		r.Error = &failure{Code: invalidParams, Message: "its params have the wrong shape"}
	default:
		r.Result, r.Error = s.answer(req)
	}
	return r, true
}

func (s *server) answer(req request) (*result, *failure) {
	params, r := req.Params, new(result)
	if asked := params.Meta.Version; asked != "" && !slices.Contains(versions, asked) {
		refusal := &failure{Code: unsupportedVersion, Message: "unsupported protocol version"}
		refusal.Data.Supported, refusal.Data.Requested = versions, asked
		return nil, refusal
	}
	s.client = cmp.Or(params.Meta.Client, params.Client, s.client)
	isNewest := params.Meta.Version == versions[0] || req.Method == "server/discover"
	switch req.Method {
	case "initialize":
		r.Version, r.Server = versions[max(1, slices.Index(versions, params.Version))], s.self
		r.Capabilities, r.Instructions = jsontext.Value(`{"tools":{}}`), instructions
	case "server/discover":
		r.Versions, r.Capabilities, r.Instructions = versions, jsontext.Value(`{"tools":{}}`), instructions
	case "tools/list":
		r.Tools = s.tools
	case "tools/call":
		i := slices.IndexFunc(s.tools, func(t tool) bool { return t.Name == params.Tool })
		if i < 0 {
			return nil, &failure{Code: invalidParams, Message: fmt.Sprintf("unknown tool %q", params.Tool)}
		}
		answer, err := s.tools[i].call(params.Arguments)
		if r.IsError = err != nil; r.IsError {
			answer = err.Error()
		}
		r.Content = []content{{Type: "text", Text: answer}}
	case "ping":
	default:
		return nil, &failure{Code: methodNotFound, Message: fmt.Sprintf("method not found: %q", req.Method)}
	}
	if isNewest {
		r.Type, r.Meta.Server = "complete", s.self
	}
	if isNewest && r.Content == nil {
		r.TTL, r.CacheScope = new(0), "private"
	}
	return r, nil
}
