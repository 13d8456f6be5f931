package collide

import (
	"context"
	"time"

	"collide/internal/wire"
)

// Open creates, resumes or joins the one world that the connection works on.
func (c *Client) Open(ctx context.Context, options OpenOptions) (*Opened, error) {
	open := options.encode(c.claim.Add(2))
	return call[*Opened](ctx, c, &request{kind: kindOpen, open: open}, openRequest(open))
}

// Close leaves the world, and may destroy it. The connection can then open another.
func (c *Client) Close(ctx context.Context, destroy bool) error {
	_, err := call[any](ctx, c, &request{kind: kindClose}, closeRequest(destroy))
	return err
}

// GetStatus lists the worlds that the token may see. It needs no open world.
func (c *Client) GetStatus(ctx context.Context, token string) (*Status, error) {
	kind := &wire.Request_GetStatus{GetStatus: &wire.GetStatus{Token: token}}
	return call[*Status](ctx, c, &request{kind: kindGetStatus}, &wire.Request{Kind: kind})
}

// RegisterShape builds a shape once, for bodies and queries to name by its id.
func (c *Client) RegisterShape(ctx context.Context, id ShapeID, shape Shape) (*ShapeInfo, error) {
	r := &request{kind: kindRegisterShape, shapeID: uint64(id), shape: encodeShape(shape)}
	return call[*ShapeInfo](ctx, c, r, registerRequest(r.shapeID, r.shape))
}

// ReleaseShape frees an id. The shape lives on while bodies or other shapes use it.
func (c *Client) ReleaseShape(ctx context.Context, id ShapeID) error {
	r := &request{kind: kindReleaseShape, shapeID: uint64(id)}
	_, err := call[any](ctx, c, r, releaseRequest(r.shapeID))
	return err
}

// Tick applies a tick. If the wait is given up, the tick still takes effect, and its events come with
// the next result. Its moves and answers do not; SendTick can wait again for those.
func (c *Client) Tick(ctx context.Context, tick *Tick) (*TickResult, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return awaitOnce[*TickResult](ctx, c, c.SendTick(tick).request)
}

// A PendingTick is a tick under way.
type PendingTick struct {
	client  *Client
	request *request
}

// SendTick starts a tick and never waits. The Tick may be reused at once.
func (c *Client) SendTick(tick *Tick) PendingTick {
	message := tick.encode()
	record := recordTick(tick, message.Put)
	r := &request{kind: kindTick, frame: record.frame, tick: record}
	r.asked = convert(message.Queries, outlineOf)
	c.send(r, tickRequest(message))
	return PendingTick{c, r}
}

// Wait gives the tick's result. After a timeout, or the end of ctx, it can be called again.
func (p PendingTick) Wait(ctx context.Context) (*TickResult, error) {
	if err := p.client.wait(ctx, p.request.done); err != nil {
		return nil, err
	}
	return outcome[*TickResult](p.request)
}

// Ask answers queries about the world as the last tick left it.
func (c *Client) Ask(ctx context.Context, queries ...Query) (*Answers, error) {
	ask := &wire.Ask{Queries: convert(queries, Query.encode)}
	r := &request{kind: kindAsk, asked: convert(ask.Queries, outlineOf)}
	return call[*Answers](ctx, c, r, &wire.Request{Kind: &wire.Request_Ask{Ask: ask}})
}

// Subscribe follows the world's contacts and, with scene, its shapes, ticks and answers too. It ends
// any earlier subscription.
func (c *Client) Subscribe(ctx context.Context, scene bool) (*Subscription, error) {
	kind := &wire.Request_Subscribe{Subscribe: &wire.Subscribe{Scene: scene}}
	return call[*Subscription](ctx, c, &request{kind: kindSubscribe}, &wire.Request{Kind: kind})
}

func call[T any](ctx context.Context, c *Client, r *request, message *wire.Request) (T, error) {
	if err := ctx.Err(); err != nil {
		return *new(T), err
	}
	c.send(r, message)
	return awaitOnce[T](ctx, c, r)
}

// awaitOnce either gives the response, or leaves the receiver knowing that nobody got it.
func awaitOnce[T any](ctx context.Context, c *Client, r *request) (T, error) {
	if err := c.wait(ctx, r.done); err != nil && !r.decided.Swap(true) {
		return *new(T), err
	}
	return outcome[T](r)
}

func outcome[T any](r *request) (T, error) {
	<-r.done
	result, _ := r.result.(T)
	return result, r.err
}

func (c *Client) wait(ctx context.Context, done <-chan struct{}) error {
	var timer *time.Timer
	var expired <-chan time.Time
	if _, bounded := ctx.Deadline(); !bounded && c.options.Timeout > 0 {
		timer = time.NewTimer(c.options.Timeout)
		defer timer.Stop()
		expired = timer.C
	}
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			if isClosed(done) {
				return nil
			}
			return ctx.Err()
		case <-expired:
			// The pause for a reconnection does not count.
			left := c.options.Timeout - c.connectedFor()
			if left <= 0 && !isClosed(done) {
				return fail(CodeTimeout, "no response from %s in %v", c.to.address, c.options.Timeout)
			}
			timer.Reset(left)
		}
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func openRequest(open *wire.Open) *wire.Request {
	return &wire.Request{Kind: &wire.Request_Open{Open: open}}
}

func closeRequest(destroy bool) *wire.Request {
	return &wire.Request{Kind: &wire.Request_Close{Close: &wire.Close{Destroy: destroy}}}
}

func registerRequest(id uint64, shape *wire.Shape) *wire.Request {
	register := &wire.RegisterShape{Id: id, Shape: shape}
	return &wire.Request{Kind: &wire.Request_RegisterShape{RegisterShape: register}}
}

func releaseRequest(id uint64) *wire.Request {
	return &wire.Request{Kind: &wire.Request_ReleaseShape{ReleaseShape: &wire.ReleaseShape{Id: id}}}
}

func tickRequest(tick *wire.Tick) *wire.Request {
	return &wire.Request{Kind: &wire.Request_Tick{Tick: tick}}
}
