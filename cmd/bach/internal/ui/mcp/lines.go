package mcp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/parallel"
)

// lineTransport answers a line that is no message with an error, where the library would end the connection.
func lineTransport(input io.Reader, output io.Writer) sdk.Transport {
	out := &lockedWriter{Writer: output}
	messages, pass := io.Pipe()
	parallel.Go(func() error {
		lines := bufio.NewReader(input)
		for {
			line, err := lines.ReadBytes('\n')
			line = bytes.TrimSpace(line)
			if refusal := refusalOf(line); refusal != "" {
				io.WriteString(out, refusal) // if the client has gone, its input ends too
			} else if len(line) > 0 {
				pass.Write(append(line, '\n')) // it fails only once the server has stopped
			}
			if err != nil {
				return pass.CloseWithError(err)
			}
		}
	})
	return &sdk.IOTransport{Reader: messages, Writer: out}
}

// refusalOf returns the answer to a line that is neither blank, a message nor a batch of them, or "".
func refusalOf(line []byte) string {
	const answer = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}` + "\n"
	if len(line) == 0 {
		return ""
	}
	if !gjson.ValidBytes(line) {
		return fmt.Sprintf(answer, jsonrpc.CodeParseError, "the line is not JSON")
	}
	messages := gjson.ParseBytes(line).Array()
	if len(messages) == 0 || slices.ContainsFunc(messages, func(m gjson.Result) bool {
		_, err := jsonrpc.DecodeMessage([]byte(m.Raw))
		return err != nil
	}) {
		return fmt.Sprintf(answer, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC message")
	}
	return ""
}

type lockedWriter struct {
	mu sync.Mutex
	io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Writer.Write(data)
}

func (*lockedWriter) Close() error { return nil }
