package collide

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"collide/internal/wire"
)

// A Client is a connection to a daemon, and works on one world. Goroutines may share it: their
// requests are pipelined, and take effect in the order that they were made.
type Client struct {
	to      endpoint
	options Options
	claim   atomic.Uint64 // The latest open's. Random and odd, so never 0.

	stop    context.CancelFunc
	stopped chan struct{}
	needed  chan struct{} // Holds a signal once a request waits for a link.

	sending sync.Mutex // Keeps ids in the order of sending, without holding up the receiver.
	lastID  uint64

	mu              sync.Mutex
	link            *link // nil between connections.
	linkedAt        time.Time
	unanswered      []*request // Oldest first.
	unansweredBytes int
	reconnections   Reconnections
	ended           error // Why there will be no other link.
}

// Reconnections count what happened since Connect.
type Reconnections struct {
	Connections uint64
	Rebuilds    uint64 // After one, the history for rewinding starts anew.
}

// Connect dials HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH; an empty address is
// DefaultAddress. The options may be nil, and ctx bounds only the dialling.
func Connect(ctx context.Context, address string, options *Options) (*Client, error) {
	c := &Client{
		options: withDefaults(options),
		stopped: make(chan struct{}),
		needed:  make(chan struct{}, 1),
	}
	var err error
	if c.to, err = parseEndpoint(address, c.options); err != nil {
		return nil, err
	}
	var random uint64
	if err = binary.Read(rand.Reader, binary.BigEndian, &random); err != nil {
		return nil, failFrom(err, CodeInternal, "no random number for a claim")
	}
	c.claim.Store(random | 1)
	first, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.link, c.linkedAt = first, time.Now()
	life, stop := context.WithCancel(context.Background())
	c.stop = stop
	go (&receiver{client: c}).run(life, first)
	return c, nil
}

// Disconnect ends the connection, and with it any call under way. A named world lasts for the
// daemon's grace period.
func (c *Client) Disconnect() {
	c.stop()
	<-c.stopped
}

// Reconnections says how often the connection was made again, and the world built again.
func (c *Client) Reconnections() Reconnections {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reconnections
}

func (c *Client) dial(ctx context.Context) (*link, error) {
	conn, err := c.to.dial(ctx, c.options)
	if err != nil {
		return nil, err
	}
	return newLink(conn, c.to.address, c.options.MaxBufferBytes), nil
}

// connectedFor is 0 between connections.
func (c *Client) connectedFor() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil {
		return 0
	}
	return time.Since(c.linkedAt)
}

// send never waits for the network. The request will be finished, if only with an error.
func (c *Client) send(r *request, message *wire.Request) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.lastID++
	r.id, message.Id, r.done = c.lastID, c.lastID, make(chan struct{})
	var err error
	if r.frame, err = appendFrame(r.frame, message); err == nil {
		err = c.enqueue(r)
	}
	if err != nil {
		r.finish(nil, err)
	}
}

func (c *Client) enqueue(r *request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return c.ended
	}
	if len(r.frame) > c.options.MaxBufferBytes-c.unansweredBytes {
		return fail(CodeLimitExceeded,
			"a request of %d bytes, with %d unanswered, would pass MaxBufferBytes, which is %d",
			len(r.frame), c.unansweredBytes, c.options.MaxBufferBytes)
	}
	c.unanswered = append(c.unanswered, r)
	c.unansweredBytes += len(r.frame)
	if c.link == nil {
		signal(c.needed)
		return nil
	}
	c.link.send(r.frame)
	return nil
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// take gives nil unless that request is unanswered.
func (c *Client) take(id uint64) *request {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, r := range c.unanswered {
		if r.id == id {
			// Responses come nearly in order, so the older ones are the fewer to move.
			copy(c.unanswered[1:], c.unanswered[:i])
			c.unanswered[0], c.unanswered = nil, c.unanswered[1:]
			c.unansweredBytes -= len(r.frame)
			return r
		}
	}
	return nil
}

// detach gives the unanswered requests, which now wait for a link as later ones will.
func (c *Client) detach() []*request {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link = nil
	return clone(c.unanswered)
}

// attach sends every unanswered request on a new link.
func (c *Client) attach(l *link, rebuilt bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link, c.linkedAt = l, time.Now()
	c.reconnections.Connections++
	if rebuilt {
		c.reconnections.Rebuilds++
	}
	c.unansweredBytes = 0
	for _, r := range c.unanswered {
		c.unansweredBytes += len(r.frame) // A tick's may have gained a number.
		l.send(r.frame)
	}
	select {
	case <-c.needed:
	default:
	}
}

// end fails every request from now on.
func (c *Client) end(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.unanswered {
		r.finish(nil, why)
	}
	c.link, c.unanswered, c.ended = nil, nil, why
}
