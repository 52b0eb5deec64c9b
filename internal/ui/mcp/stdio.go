package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// listenMethod is answered only when the client ends it, so nothing waits for that.
const listenMethod = "subscriptions/listen"

// Serve speaks to one client, a message a line. It returns when the input has ended and every call is answered, or when
// ctx ends, which interrupts them.
func Serve(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := &stream{out: out, hangUp: cancel, ended: ctx.Done(), incoming: make(chan jsonrpc.Message), unanswered: map[jsonrpc.ID]bool{}}
	s := newServer(config, 0)
	session, err := s.protocol.Connect(asConnection(ctx), lines, nil)
	if err != nil {
		return err
	}
	go lines.readAll(in)
	if s.Tools != nil {
		go s.watchTools(ctx)
	}
	_ = session.Wait() // the stream knows the cause
	return lines.fault()
}

// stream stands in for the SDK's transport, which drops the calls under way when the input ends, and ends at a bad line.
type stream struct {
	out      io.Writer
	hangUp   func()
	ended    <-chan struct{}
	incoming chan jsonrpc.Message
	writing  sync.Mutex

	mutex      sync.Mutex
	unanswered map[jsonrpc.ID]bool
	isDrained  bool // the input has ended
	err        error
}

func (s *stream) Connect(context.Context) (sdk.Connection, error) { return s, nil }
func (s *stream) SessionID() string                               { return "" }

func (s *stream) Close() error {
	s.hangUp()
	return nil
}

func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.ended:
		return nil, io.EOF
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	// This comes first, as the client may use the id again at once. The session still waits for the write.
	if response, is := message.(*jsonrpc.Response); is {
		s.update(func() { delete(s.unanswered, response.ID) })
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return s.writeLine(line)
}

func (s *stream) writeLine(line []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	if err != nil {
		s.update(func() { s.err = fmt.Errorf("the client no longer reads the answers (%w)", err) })
		s.hangUp()
	}
	return err
}

// update hangs up if the change leaves nothing to do.
func (s *stream) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if change(); s.isDrained && len(s.unanswered) == 0 {
		s.hangUp()
	}
}

func (s *stream) fault() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.err
}

func (s *stream) readAll(in io.Reader) {
	reader := bufio.NewReaderSize(in, 64<<10)
	var err error
	for err == nil {
		var line []byte
		if line, err = readLine(reader); len(bytes.TrimSpace(line)) > 0 {
			s.take(line)
		}
	}
	s.update(func() {
		if s.isDrained = true; !errors.Is(err, io.EOF) {
			s.err = fmt.Errorf("the client's messages cannot be read (%w)", err)
		}
	})
}

// readLine keeps only the start of a line that is too long.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = reader.ReadSlice('\n'); len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
	}
	return line, err
}

func (s *stream) take(line []byte) {
	if len(line) > maxMessageBytes {
		s.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than the limit of %d MiB; send less", maxMessageBytes>>20))
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case err != nil && !json.Valid(line):
		s.refuse(line, jsonrpc.CodeParseError, "the line is not JSON; send one message on each line")
		return
	case err != nil:
		s.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message; send one on each line, and no batch")
		return
	}
	if request, is := message.(*jsonrpc.Request); is && request.IsCall() && request.Method != listenMethod {
		s.update(func() { s.unanswered[request.ID] = true })
	}
	select {
	case s.incoming <- message:
	case <-s.ended:
	}
}

func (s *stream) refuse(line []byte, code int64, why string) {
	answer, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": idIn(line), "error": &jsonrpc.Error{Code: code, Message: why}})
	_ = s.writeLine(answer) // which keeps the error
}

// idIn finds the id in what can be read of a message, so that its sender need not wait for a time-out. It may be nil.
func idIn(line []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for {
		var value any
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		switch value.(type) {
		case string, json.Number:
			if name == "id" {
				return value
			}
		}
	}
}
