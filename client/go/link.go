package collide

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"sync"

	"collide/internal/wire"
	"google.golang.org/protobuf/proto"
)

const (
	headerBytes = 4
	// A buffer that a big shape grew beyond this is not kept for the ticks.
	keptBufferBytes = 16 << 20
)

// A link carries frames over one connection. Any goroutine may send, and one may receive.
type link struct {
	conn     net.Conn
	address  string
	maxBytes int

	reader *bufio.Reader
	inbox  []byte

	mu     sync.Mutex
	filled sync.Cond
	outbox []byte
	closed bool
}

func newLink(conn net.Conn, address string, maxBytes int) *link {
	l := &link{conn: conn, address: address, maxBytes: maxBytes}
	l.reader = bufio.NewReaderSize(conn, 64<<10)
	l.filled.L = &l.mu
	go l.write()
	return l
}

// appendFrame appends a request, with its length in front.
func appendFrame(frame []byte, message *wire.Request) ([]byte, error) {
	start := len(frame)
	frame, err := proto.MarshalOptions{}.MarshalAppend(append(frame, 0, 0, 0, 0), message)
	if err != nil {
		return nil, failFrom(err, CodeInvalidArgument, "cannot encode the request")
	}
	binary.BigEndian.PutUint32(frame[start:], uint32(len(frame)-start-headerBytes))
	return frame, nil
}

// send copies a frame, and never waits for the network.
func (l *link) send(frame []byte) {
	l.mu.Lock()
	l.outbox = append(l.outbox, frame...)
	l.mu.Unlock()
	l.filled.Signal()
}

// write leaves a failure to the receiver, who may yet read the notice that explains it.
func (l *link) write() {
	var batch []byte
	for {
		l.mu.Lock()
		for len(l.outbox) == 0 && !l.closed {
			l.filled.Wait()
		}
		closed := l.closed
		batch, l.outbox = l.outbox, emptied(batch)
		l.mu.Unlock()
		if closed {
			return
		}
		if _, err := l.conn.Write(batch); err != nil {
			return
		}
	}
}

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBufferBytes {
		return nil
	}
	return buffer[:0]
}

// receive gives the next response, and its size on the wire.
func (l *link) receive() (*wire.Response, int, error) {
	header, err := l.reader.Peek(headerBytes)
	if err != nil {
		return nil, 0, l.lost(err)
	}
	length := binary.BigEndian.Uint32(header)
	if uint64(length) > uint64(l.maxBytes) {
		return nil, 0, fail(CodeBadResponse, "%s sent a frame of %d bytes, but MaxBufferBytes is %d",
			l.address, length, l.maxBytes)
	}
	size := headerBytes + int(length)
	frame := append(l.inbox, make([]byte, size)...)
	l.inbox = emptied(frame)
	if _, err := io.ReadFull(l.reader, frame); err != nil {
		return nil, 0, l.lost(err)
	}
	response := new(wire.Response)
	options := proto.UnmarshalOptions{DiscardUnknown: true}
	if err := options.Unmarshal(frame[headerBytes:], response); err != nil {
		return nil, 0, failFrom(err, CodeBadResponse, "%s sent a frame that does not parse", l.address)
	}
	return response, size, nil
}

func (l *link) lost(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return fail(CodeDisconnected, "%s closed the connection", l.address)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fail(CodeTimeout, "timed out waiting for %s", l.address)
	default:
		return failFrom(err, CodeDisconnected, "lost the connection to %s", l.address)
	}
}

func (l *link) close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.filled.Signal()
	conn := l.conn
	// A polite end to TLS could wait for a peer that does not read.
	if secure, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = secure.NetConn()
	}
	_ = conn.Close()
}
