package collide

import (
	"math"
	"time"

	"collide/internal/wire"
	"google.golang.org/protobuf/proto"
)

const (
	// The game never sees these requests, and its own count up from 1.
	ownRequestID = math.MaxUint64
	// How far requests may run ahead of their responses.
	windowRequests, windowBytes = 256, 1 << 20
)

// A restorer brings a new link to where the answered requests had left the old one.
type restorer struct {
	link    *link
	timeout time.Duration
	world   *keeper
	inDoubt []*request // Unanswered, and may have taken effect.

	awaited, bytesAhead int
	latest              *wire.Response
	rebuilt             bool
}

func (r *restorer) restore() error {
	for i, asked := range r.inDoubt {
		if asked.kind == kindOpen {
			if err := r.undoOpen(asked.open, i+1 < len(r.inDoubt)); err != nil {
				return err
			}
		}
	}
	var err error
	if open := r.world.open; open.GetMode() == wire.OpenMode_OPEN_MODE_JOIN {
		err = r.joinAgain()
	} else if open != nil {
		err = r.ownAgain()
	}
	if err != nil {
		return err
	}
	return r.readUntil(time.Time{})
}

func (r *restorer) readUntil(deadline time.Time) error {
	if err := r.link.conn.SetReadDeadline(deadline); err != nil {
		return r.link.lost(err)
	}
	return nil
}

// awaitAll stops at the first refusal or notice.
func (r *restorer) awaitAll() error {
	for r.bytesAhead = 0; r.awaited > 0; {
		err := r.readUntil(deadlineAfter(r.timeout))
		if err == nil {
			r.latest, _, err = r.link.receive()
		}
		if err != nil {
			return err
		}
		if r.latest.Id == ownRequestID {
			r.awaited--
		}
		for _, failure := range []*wire.Error{r.latest.GetError(), r.latest.GetNotice()} {
			if failure != nil {
				return decodeError(failure)
			}
		}
	}
	return nil
}

func (r *restorer) post(message *wire.Request) error {
	message.Id = ownRequestID
	frame, err := appendFrame(nil, message)
	if err == nil && (r.awaited == windowRequests || r.bytesAhead+len(frame) > windowBytes) {
		err = r.awaitAll()
	}
	if err == nil {
		r.awaited++
		r.bytesAhead += len(frame)
		r.link.send(frame)
	}
	return err
}

// exchange sends one request alone, and reads its response with one of the getters of wire.Response.
func exchange[T any](r *restorer, message *wire.Request, get func(*wire.Response) *T) (*T, error) {
	err := r.awaitAll()
	if err == nil {
		err = r.post(message)
	}
	if err == nil {
		err = r.awaitAll()
	}
	if err != nil {
		return nil, err
	}
	if get(r.latest) == nil {
		return nil, fail(CodeBadResponse, "the server answered with the wrong kind of message")
	}
	return get(r.latest), nil
}

func (r *restorer) open(open *wire.Open) (*wire.Opened, error) {
	return exchange(r, openRequest(open), (*wire.Response).GetOpened)
}

func (r *restorer) destroy() error {
	_, err := exchange(r, closeRequest(true), (*wire.Response).GetDone)
	return err
}

// reclaim takes the world back, unless another owner has had it since.
func (r *restorer) reclaim(original *wire.Open) (*wire.Opened, error) {
	if original.World == "" {
		return nil, fail(CodeNotFound, "a private world ends with its connection")
	}
	return r.open(&wire.Open{
		World:         original.World,
		Mode:          wire.OpenMode_OPEN_MODE_RESUME,
		Token:         original.Token,
		Claim:         original.Claim,
		OnlyIfClaimed: true,
	})
}

// An unanswered open may have taken effect, and so may the requests behind it. A world that it created
// is cleared away for it to create again; one that it resumed cannot be put back.
func (r *restorer) undoOpen(open *wire.Open, followed bool) error {
	if open.Mode == wire.OpenMode_OPEN_MODE_RESUME && followed {
		return fail(CodeFailedPrecondition, "requests were sent behind an open that was not answered")
	}
	if open.Mode != wire.OpenMode_OPEN_MODE_CREATE {
		return nil
	}
	_, err := r.reclaim(open)
	if err == nil {
		return r.destroy()
	}
	if r.awaited == 0 {
		return nil // Any refusal will be the game's to hear, when its own request is sent again.
	}
	return err
}

// A new world without a tick is still being rebuilt, and would answer as if it were empty.
func (r *restorer) joinAgain() error {
	opened, err := r.open(r.world.open)
	if err == nil && opened.Epoch != r.world.epoch && opened.Tick == 0 {
		return fail(CodeNotFound, "world %q has had no tick since it was created again",
			r.world.open.World)
	}
	return err
}

func (r *restorer) ownAgain() error {
	opened, err := r.reclaim(r.world.open)
	found := err == nil
	if !found && codeOf(err) != CodeNotFound {
		return err
	}
	if found && opened.Epoch == r.world.epoch {
		if fit, applied := r.checkResumable(opened.Tick); fit {
			return pinNumber(applied, opened.Tick)
		}
	}
	if r.world.copy == nil {
		fate := "is gone"
		if found {
			fate = "cannot be resumed without losing a result"
		}
		return fail(CodeFailedPrecondition,
			"world %q %s, and only the client that created it has a copy to rebuild it from",
			r.world.open.World, fate)
	}
	if found {
		if err := r.destroy(); err != nil {
			return err
		}
	}
	r.rebuilt = true
	return r.rebuild()
}

// checkResumable says whether sending the unanswered requests again gives what they would have given,
// in a world with that last tick, and which of them it applied. The server can repeat one result, and
// undo nothing.
func (r *restorer) checkResumable(tick uint64) (fit bool, applied *request) {
	var ticks []*request
	askedFirst := false
	for _, asked := range r.inDoubt {
		switch asked.kind {
		case kindReleaseShape:
			return false, nil
		case kindAsk:
			askedFirst = askedFirst || len(ticks) == 0
		case kindTick:
			ticks = append(ticks, asked)
		}
	}
	if tick == r.world.tick {
		return true, nil
	}
	if len(ticks) != 1 || askedFirst {
		return false, nil
	}
	number := ticks[0].tick.number
	return number == tick || (number == 0 && tick == r.world.tick+1), ticks[0]
}

// pinNumber makes a tick that was applied safe to send again.
func pinNumber(applied *request, number uint64) error {
	if applied == nil || applied.tick.number != 0 {
		return nil
	}
	message := new(wire.Request)
	if err := proto.Unmarshal(applied.frame[headerBytes:], message); err != nil {
		return failFrom(err, CodeInternal, "cannot read a request back")
	}
	message.GetTick().Number = number
	frame, err := appendFrame(nil, message)
	if err == nil {
		applied.frame, applied.tick.number = frame, number
	}
	return err
}
