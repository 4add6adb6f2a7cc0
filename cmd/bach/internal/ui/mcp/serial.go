package mcp

import (
	"context"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// serialTransport reads a request only once the one before it is answered. So a save that is sent
// right after a resume belongs to it, and a client that closes its end at once loses no call.
type serialTransport struct{ sdk.Transport }

func (t serialTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &serialConnection{Connection: connection, answered: make(chan struct{}, 1)}, err
}

type serialConnection struct {
	sdk.Connection
	awaited  atomic.Pointer[jsonrpc.ID]
	waiting  bool // only Read uses it
	answered chan struct{}
}

func (t *serialConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	if t.waiting {
		<-t.answered
	}
	message, err := t.Connection.Read(ctx)
	request, _ := message.(*jsonrpc.Request)
	t.waiting = request != nil && request.IsCall() && request.Method != "subscriptions/listen" // which stays open
	if t.waiting {
		t.awaited.Store(&request.ID)
	}
	return message, err
}

func (t *serialConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := t.Connection.Write(ctx, message)
	response, _ := message.(*jsonrpc.Response)
	if id := t.awaited.Load(); id != nil && response != nil && response.ID == *id && t.awaited.CompareAndSwap(id, nil) {
		t.answered <- struct{}{}
	}
	return err
}
