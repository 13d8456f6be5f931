package collide_test

import (
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"collide/internal/wire"
	"google.golang.org/protobuf/proto"
)

// listen serves each connection to a new socket, and gives its address.
func listen(t *testing.T, serve func(net.Conn)) string {
	address := socketIn(t)
	listener := must(net.Listen("unix", strings.TrimPrefix(address, "unix:")))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func(conn net.Conn) {
				defer conn.Close()
				serve(conn)
			}(conn)
		}
	}()
	return address
}

func readMessage(conn net.Conn, message proto.Message) bool {
	var length uint32
	if binary.Read(conn, binary.BigEndian, &length) != nil {
		return false
	}
	body := make([]byte, length)
	_, err := io.ReadFull(conn, body)
	return err == nil && proto.Unmarshal(body, message) == nil
}

func writeMessage(conn net.Conn, message proto.Message) {
	body := must(proto.Marshal(message))
	conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
}

// mock answers each request by a function.
func mock(t *testing.T, answer func(*wire.Request) *wire.Response) string {
	return listen(t, func(conn net.Conn) {
		for request := new(wire.Request); readMessage(conn, request); {
			response := answer(request)
			if response.Id == 0 {
				response.Id = request.Id
			}
			writeMessage(conn, response)
		}
	})
}

// A stage is where a relay can cut the connection.
type stage int

const (
	beforeDaemon stage = iota
	afterDaemon
)

// relay passes on one request at a time, and hangs up when told to.
func relay(t *testing.T, to *daemon, cut func(*wire.Request, stage) bool) string {
	var turn sync.Mutex
	path := strings.TrimPrefix(to.address, "unix:")
	return listen(t, func(conn net.Conn) {
		turn.Lock()
		defer turn.Unlock()
		server, err := net.Dial("unix", path)
		if err != nil {
			return
		}
		defer server.Close()
		for request := new(wire.Request); readMessage(conn, request) && !cut(request, beforeDaemon); {
			writeMessage(server, request)
			response := new(wire.Response)
			if !readMessage(server, response) || cut(request, afterDaemon) {
				return
			}
			writeMessage(conn, response)
		}
	})
}
