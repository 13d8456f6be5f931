package collide

import (
	"context"
	"time"

	"collide/internal/wire"
)

const (
	firstPause   = 20 * time.Millisecond
	maxDoublings = 4
	// A request that kills the server must not go on to kill the whole fleet.
	maxRestoresWithoutAnswer = 3
)

// A redialer counts the efforts since the server last answered the game.
type redialer struct {
	tries, restores int
	giveUp          time.Time // Zero for never.
}

// After any other notice, the server closed the connection on purpose.
func (r *receiver) mayRedial(notice, loss error) bool {
	if r.client.options.NoReconnect || codeOf(loss) != CodeDisconnected {
		return false
	}
	switch codeOf(notice) {
	case 0, CodeDraining, CodeLagging, CodeInvalidArgument:
		return true
	case CodeLimitExceeded:
		// Without a world, the limit is that on connections or on the time to open one.
		return r.world.open == nil
	}
	return false
}

// isPassing says whether another try may fare better.
func (r *receiver) isPassing(err error) bool {
	switch codeOf(err) {
	case CodeUnreachable, CodeDisconnected, CodeTimeout, CodeDraining, CodeLimitExceeded:
		return true
	case CodeNotFound:
		// A guest may come back before the owner has rebuilt the world.
		return r.world.open.GetMode() == wire.OpenMode_OPEN_MODE_JOIN
	}
	return false
}

// redial gives a link on which the unanswered requests are under way again. It starts only once there
// is one, so an idle client outlasts any outage.
func (r *receiver) redial(life context.Context, loss error) (*link, error) {
	inDoubt := r.dropOrphans(r.client.detach())
	if r.restores == maxRestoresWithoutAnswer {
		return nil, failFrom(loss, CodeDisconnected, "%d times in a row on the same request",
			r.restores+1)
	}
	if len(inDoubt) == 0 {
		select {
		case <-r.client.needed:
		case <-life.Done():
			return nil, life.Err()
		}
	}
	if r.tries == 0 {
		r.giveUp = deadlineAfter(r.client.options.Reconnect)
	}
	trying := life
	if !r.giveUp.IsZero() {
		var cancel context.CancelFunc
		trying, cancel = context.WithDeadline(life, r.giveUp)
		defer cancel()
	}
	cause := loss
	for r.pause(trying) {
		r.tries++
		l, err := r.tryOnce(life, trying, inDoubt)
		if err == nil {
			return l, nil
		}
		if cause = err; !r.isPassing(err) {
			break
		}
	}
	return nil, failFrom(cause, CodeDisconnected, "%s, and reconnecting failed", messageOf(loss))
}

// dropOrphans answers the registrations whose world has been closed since, and gives the rest.
func (r *receiver) dropOrphans(unanswered []*request) (rest []*request) {
	for _, asked := range unanswered {
		if asked.kind == kindRegisterShape && asked.id < r.world.closedBy {
			r.client.take(asked.id).finish(nil, fail(CodeFailedPrecondition, "the world was closed"))
		} else {
			rest = append(rest, asked)
		}
	}
	return rest
}

// pause returns false if the time is over. It is of uneven length, so that the clients of a daemon
// that died do not all come back at once.
func (r *receiver) pause(trying context.Context) bool {
	if r.tries == 0 {
		return true
	}
	least := firstPause << maxDoublings
	if r.tries <= maxDoublings {
		least = firstPause << (r.tries - 1)
	}
	timer := time.NewTimer(least + time.Duration(r.client.claim.Load()>>(1+r.tries%32))%least)
	defer timer.Stop()
	select {
	case <-timer.C:
		return trying.Err() == nil
	case <-trying.Done():
		return false
	}
}

func (r *receiver) tryOnce(life, trying context.Context, inDoubt []*request) (*link, error) {
	timeout := r.client.options.Timeout
	if timeout > 0 {
		var cancel context.CancelFunc
		trying, cancel = context.WithTimeout(trying, timeout)
		defer cancel()
	}
	l, err := r.client.dial(trying)
	if err != nil {
		return nil, err
	}
	work := restorer{link: l, timeout: timeout, world: &r.world, inDoubt: inDoubt}
	using(life, l, func() { err = work.restore() })
	if err != nil {
		l.close()
		return nil, err
	}
	r.client.attach(l, work.rebuilt)
	// Without a world nothing has been heard yet: a proxy accepts even when it has no server.
	if r.world.open != nil {
		r.tries = 0
		r.restores++
	}
	return l, nil
}
