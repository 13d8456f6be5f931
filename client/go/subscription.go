package collide

import (
	"context"
	"sync"

	"collide/internal/wire"
)

// An Update is what a subscriber is told. Each part is nil or 0 if the update is not about it. A
// Shape or a QueryKind in it is nil if it is newer than this package.
type Update struct {
	RegisterShape *RegisterShape
	ReleaseShape  ShapeID
	Tick          *Tick
	Result        *TickResult
	CatchingUp    bool // This tells the world so far, and more of that follows.
}

// RegisterShape tells of a shape that the world's owner registered.
type RegisterShape struct {
	ID    ShapeID
	Shape Shape
}

func (d *decoder) update(in *wire.Update) *Update {
	out := &Update{ReleaseShape: ShapeID(in.ReleaseShape.GetId()), CatchingUp: in.CatchingUp}
	if shape := in.RegisterShape; shape != nil {
		out.RegisterShape = &RegisterShape{ShapeID(shape.Id), decodeShape(shape.Shape)}
	}
	if in.Tick != nil {
		out.Tick = decodeTick(in.Tick)
	}
	if in.Result != nil {
		out.Result = d.tickResult(in.Result)
	}
	return out
}

// A Subscription tells the world so far as if it were new, and then follows it.
type Subscription struct {
	changed chan struct{}

	mu          sync.Mutex
	unread      []unreadUpdate
	unreadBytes int
	ended       error
}

type unreadUpdate struct {
	update *Update
	size   int
}

func newSubscription() *Subscription { return &Subscription{changed: make(chan struct{}, 1)} }

// Next waits for an update, for as long as ctx allows. Once the subscription has ended and its updates
// are read, it says why. CodeLagging means that updates were missed: subscribe again.
func (s *Subscription) Next(ctx context.Context) (*Update, error) {
	for {
		if update, err := s.poll(); update != nil || err != nil {
			signal(s.changed) // Another goroutine may be waiting too.
			return update, err
		}
		select {
		case <-s.changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Subscription) poll() (*Update, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unread) == 0 {
		return nil, s.ended
	}
	first := s.unread[0]
	s.unread[0], s.unread = unreadUpdate{}, s.unread[1:]
	s.unreadBytes -= first.size
	return first.update, nil
}

// offer returns false if the update does not fit.
func (s *Subscription) offer(update *Update, size, maxBytes int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size > maxBytes-s.unreadBytes {
		return false
	}
	s.unread = append(s.unread, unreadUpdate{update, size})
	s.unreadBytes += size
	signal(s.changed)
	return true
}

func (s *Subscription) end(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = why
	signal(s.changed)
}
