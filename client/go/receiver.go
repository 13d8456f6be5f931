package collide

import (
	"context"
	"errors"

	"collide/internal/wire"
)

// A receiver is the goroutine that hands each response to its request, from one link to the next.
type receiver struct {
	client       *Client
	world        keeper
	untold       arrears
	subscription *Subscription // nil unless updates are wanted.
	redialer
}

func (r *receiver) run(life context.Context, l *link) {
	var err error
	for err == nil {
		var notice, loss error
		using(life, l, func() { notice, loss = r.serve(l) })
		l.close()
		if err = loss; life.Err() == nil && r.mayRedial(notice, loss) {
			r.endSubscription(fail(CodeLagging, "the connection was lost: subscribe again"))
			l, err = r.redial(life, loss)
		}
	}
	if life.Err() != nil {
		err = fail(CodeDisconnected, "Disconnect was called")
	} else if codeOf(err) != CodeDisconnected {
		err = failFrom(err, CodeDisconnected, "closed the connection")
	}
	r.client.end(err)
	r.endSubscription(err)
	close(r.client.stopped)
}

// using closes the link if ctx ends during the work, which then cannot go on waiting for it.
func using(ctx context.Context, l *link, work func()) {
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-ctx.Done():
			if !isClosed(done) {
				l.close()
			}
		case <-done:
		}
	}()
	work()
}

// serve returns once the link is of no more use, with the notice that came last, if one did.
func (r *receiver) serve(l *link) (notice, loss error) {
	for {
		response, size, err := l.receive()
		if err != nil {
			if notice != nil {
				err = failFrom(notice, codeOf(err), "%s", messageOf(err))
			}
			return notice, err
		}
		notice = decodeError(response.GetNotice())
		switch {
		case response.Id != 0:
			err = r.settle(response)
		case response.GetUpdate() != nil:
			err = r.publish(response.GetUpdate(), size)
		case errors.Is(notice, CodeLagging):
			r.endSubscription(notice)
		}
		if err != nil {
			return nil, err
		}
	}
}

// If settle fails, the connection is over for good.
func (r *receiver) settle(response *wire.Response) error {
	asked := r.client.take(response.Id)
	if asked == nil {
		return fail(CodeBadResponse, "the server answered request %d, which is not waiting", response.Id)
	}
	r.redialer = redialer{}
	if refusal := decodeError(response.GetError()); refusal != nil {
		asked.finish(nil, refusal)
		return nil
	}
	result, err := asked.decode(response)
	if err != nil {
		asked.finish(nil, err)
		return err
	}
	if !r.client.options.NoReconnect {
		r.world.follow(asked, result)
	}
	abandoned := asked.decided.Swap(true)
	switch asked.kind {
	case kindTick:
		r.untold.follow(result.(*TickResult), asked.tick.sites, abandoned)
	case kindClose:
		r.untold = arrears{}
		r.endSubscription(fail(CodeFailedPrecondition, "the world was closed"))
	case kindSubscribe:
		r.endSubscription(fail(CodeSuperseded, "the client subscribed again"))
		if !abandoned {
			r.subscription = newSubscription()
			result = r.subscription
		}
	}
	asked.finish(result, nil)
	return r.untold.check(r.client.options.MaxBufferBytes)
}

func (r *receiver) publish(in *wire.Update, size int) error {
	if r.subscription == nil {
		return nil
	}
	var d decoder
	update := d.update(in)
	limit := r.client.options.MaxBufferBytes
	if d.fault == nil && !r.subscription.offer(update, size, limit) {
		r.endSubscription(fail(CodeLagging,
			"unread updates passed MaxBufferBytes, which is %d: subscribe again", limit))
	}
	return d.fault
}

func (r *receiver) endSubscription(why error) {
	if r.subscription != nil {
		r.subscription.end(why)
		r.subscription = nil
	}
}
