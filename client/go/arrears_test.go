package collide_test

import (
	"context"
	"testing"

	"collide"
	"collide/internal/wire"
)

// impatient gives a client, and a way to stop waiting for a tick once the daemon has applied it.
func impatient(t *testing.T, options *collide.Options) (*collide.Client, func(collide.Tick)) {
	holds := make(chan func(), 1)
	client := connect(t, relay(t, startDaemon(t), func(_ *wire.Request, now stage) bool {
		if now == afterDaemon && len(holds) > 0 {
			(<-holds)()
		}
		return false
	}), options)
	must(client.Open(ctx, collide.OpenOptions{}))
	return client, func(tick collide.Tick) {
		brief, cancel := context.WithCancel(ctx)
		gaveUp := make(chan struct{})
		holds <- func() { cancel(); <-gaveUp }
		_, err := client.Tick(brief, &tick)
		close(gaveUp)
		wantEqual(t, err, context.Canceled)
		client.GetStatus(ctx, "") // The relay must be past the tick before the next is held.
	}
}

func couple(number uint64, gap float64) collide.Tick {
	return collide.Tick{Number: number, Detail: collide.Detail{Stay: true, Sites: true},
		Put: []collide.Body{ball(1, at(0, 0, 0)), ball(2, at(1+gap, 0, 0))}}
}

func TestTheEventsOfAnAbandonedTickComeWithTheNext(t *testing.T) {
	for _, options := range []collide.Options{{}, {NoReconnect: true}} {
		client, abandon := impatient(t, &options)
		play := func(tick collide.Tick) string { return events(must(client.Tick(ctx, &tick))) }
		abandon(couple(1, 0))
		abandon(couple(2, 1))
		wantEqual(t, play(couple(3, 0)), "1-2 begin, 1-2 end, 1-2 begin, 1-2 stay")

		// A tick that is sent again tells its events once, whichever try was waited for.
		abandon(couple(3, 0))
		abandon(couple(4, 1))
		abandon(couple(5, 0))
		wantEqual(t, play(couple(5, 0)), "1-2 end, 1-2 begin, 1-2 stay")
		wantEqual(t, play(couple(6, 0)), "1-2 stay")

		abandon(couple(7, 1))
		check(client.Close(ctx, true))
		must(client.Open(ctx, collide.OpenOptions{}))
		wantEqual(t, play(couple(1, 1)), "")
	}
}

func TestTheEventsOfAbandonedTicksAreBounded(t *testing.T) {
	client, abandon := impatient(t, &collide.Options{MaxBufferBytes: 2000})
	for number := uint64(1); number < 100; number++ {
		abandon(couple(number, float64(number%2)))
		if _, err := client.Ask(ctx); err != nil {
			wantCode(t, err, collide.CodeDisconnected, collide.CodeLimitExceeded)
			return
		}
	}
	t.Fatal("they were all kept")
}
