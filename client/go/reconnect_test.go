package collide_test

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"collide"
	"collide/internal/wire"
)

func events(result *collide.TickResult) string {
	var rows []string
	for i := 0; i < result.Contacts.Len(); i++ {
		contact := result.Contacts.At(i)
		rows = append(rows, fmt.Sprintf("%d-%d %v", contact.A, contact.B, contact.Event))
	}
	return strings.Join(rows, ", ")
}

const matchRequests = 14

// playMatch uses every kind of change, and gives all that the game learns.
func playMatch(client *collide.Client, world string) (log []string) {
	must(client.Open(ctx, collide.OpenOptions{World: world}))
	must(client.RegisterShape(ctx, 1, collide.Box{HalfExtents: collide.Vec3{X: 5, Y: 0.5, Z: 5}}))
	must(client.RegisterShape(ctx, 2, collide.Scaled{Shape: 1, Scale: collide.Vec3{X: 2, Y: 1, Z: 2}}))
	must(client.RegisterShape(ctx, 3, collide.Compound{Parts: []collide.Part{{Shape: 2}}}))
	check(client.ReleaseShape(ctx, 1))
	must(client.RegisterShape(ctx, 1, collide.Sphere{Radius: 2}))

	var rays collide.Rays
	for _, x := range []float64{0, 3, 9, 20, 31.5, 40} {
		rays.Add(collide.DVec3{X: x, Y: 10}, collide.Vec3{Y: -1}, 20)
	}
	var tick collide.Tick
	var pending []collide.PendingTick
	send := func() {
		tick.Query(collide.Query{Kind: rays})
		pending = append(pending, client.SendTick(&tick))
		tick.Reset()
	}
	finish := func() {
		for _, sent := range pending {
			result := must(sent.Wait(ctx))
			hits := result.Answers[0].Hits
			log = append(log, fmt.Sprintf("%d: %s; %d rejected; %.3f; %d %.3f", result.Number,
				events(result), len(result.Rejections), result.Moves.Positions, hits.Bodies, hits.Distances))
		}
		pending = nil
	}
	tick.Put = []collide.Body{
		{ID: 1, Shape: collide.ShapeID(3), Pose: at(0, -0.5, 0), Motion: collide.MotionStatic},
		ball(2, at(0, 3, 0)),
		{ID: 3, Shape: collide.Sphere{Radius: 0.5}, Pose: at(-3, 0.51, 3), Character: &collide.Character{}},
		{ID: 4, Shape: collide.Capsule{Radius: 0.5, HalfHeight: 2}, Pose: at(30, 0, 0)},
		ball(5, at(40, 0, 0)),
		ball(6, at(20, math.NaN(), 0)),
	}
	send()
	finish()
	check(client.ReleaseShape(ctx, 3))
	tick.Transform(2, at(0, 0.5, 0))
	tick.Transform(4, collide.Pose{Position: collide.DVec3{X: 30}, Rotation: collide.Quat{Z: 1, W: 1}})
	tick.Transform(5, at(math.Inf(1), 0, 0))
	tick.Move(3, collide.Vec3{X: 1, Y: -0.1})
	send()
	finish()
	tick.RemoveBody(2)
	tick.PutBody(collide.Body{ID: 6, Shape: collide.ShapeID(1), Pose: at(20, 0, 0)})
	send()
	tick.PutBody(ball(2, at(3, 0.4, 0)))
	tick.Move(3, collide.Vec3{X: 1, Y: -0.1})
	send()
	finish()
	log = append(log, fmt.Sprint(must(client.Ask(ctx, collide.Query{Kind: rays})).Answers[0].Hits.Bodies))
	check(client.Close(ctx, true))
	return append(log, fmt.Sprint(len(must(client.GetStatus(ctx, "")).Worlds)))
}

func TestALossAtAnyPointChangesNothing(t *testing.T) {
	server := startDaemon(t)
	want := playMatch(connect(t, server.address, nil), "match")
	wantEqual(t, want[4:], []string{"[1 2 1 6 4 5]", "0"})
	for _, test := range []struct {
		world   string
		at      stage
		restart bool
	}{
		{"match", beforeDaemon, false},
		{"match", afterDaemon, false},
		{"match", afterDaemon, true},
		{"", afterDaemon, false},
	} {
		for id := uint64(1); id <= matchRequests; id++ {
			t.Run(fmt.Sprint(test, id), func(t *testing.T) {
				test, id, pending := test, id, true
				client := connect(t, relay(t, server, func(request *wire.Request, now stage) bool {
					cut := pending && request.Id == id && now == test.at
					if pending = pending && !cut; cut && test.restart {
						server.restart()
					}
					return cut
				}), nil)
				wantEqual(t, playMatch(client, test.world), want)
				wantEqual(t, client.Reconnections().Connections, uint64(1))
			})
		}
	}
}

func TestAnAppliedTickIsResumedNotRebuilt(t *testing.T) {
	var ticks atomic.Int32
	through := relay(t, startDaemon(t), func(request *wire.Request, now stage) bool {
		return request.GetTick() != nil && now == afterDaemon && ticks.Add(1) == 1
	})
	client := open(t, through, collide.OpenOptions{World: "match"})
	wantEqual(t, events(put(client, ball(1, at(0, 0, 0)), ball(2, at(1, 0, 0)))), "1-2 begin")
	wantEqual(t, client.Reconnections(), collide.Reconnections{Connections: 1})
}

func TestARebuildTellsOfContactsThatItEnded(t *testing.T) {
	server := startDaemon(t)
	client := open(t, server.address, collide.OpenOptions{})
	put(client, ball(1, at(0, 0, 0)), ball(2, at(1, 0, 0)), ball(3, at(10, 0, 0)),
		ball(4, at(10.9, 0, 0)), ball(5, at(20, 0, 0)), ball(6, at(21, 0, 0)))
	// Only their past keeps the first pair in contact, and the second penetrating.
	wantEqual(t, events(put(client, ball(2, at(1.008, 0, 0)), ball(4, at(10.996, 0, 0)))), "")
	server.stop(syscall.SIGTERM)
	server.start()
	detail := collide.Detail{Stay: true, Sites: true, Manifolds: true}
	result := must(client.Tick(ctx, &collide.Tick{Detail: detail}))
	wantEqual(t, events(result), "1-2 end, 3-4 emerge, 3-4 stay, 5-6 stay")
	wantEqual(t, result.Contacts.Manifolds.Rows, []uint32{2, 3})
	wantEqual(t, fmt.Sprint(result.Contacts.OnB.Features), "[unspecified unspecified face face]")
	wantEqual(t, events(put(client)), "")
}

func TestARebuildFitsTheServersFrames(t *testing.T) {
	server := startDaemon(t, "--frame-bytes", "32KiB")
	client := open(t, server.address, collide.OpenOptions{World: "big"})
	var tick collide.Tick
	for id := uint64(1); id <= 2000; id++ {
		if tick.PutBody(ball(id, at(float64(id), 0, 0))); id%250 == 0 {
			must(client.Tick(ctx, &tick))
			tick.Reset()
		}
	}
	server.restart()
	wantEqual(t, events(put(client)), "")
	world := must(client.GetStatus(ctx, "")).Worlds[0]
	wantEqual(t, []uint64{world.Tick, world.Bodies, world.Contacts}, []uint64{9, 2000, 1999})
}

func TestAGuestJoinsAgainOnceTheWorldIsBack(t *testing.T) {
	server := startDaemon(t)
	owner := open(t, server.address, collide.OpenOptions{World: "match"})
	put(owner, ball(1, at(0, 0, 0)), ball(2, at(1, 0, 0)))
	guest := open(t, server.address, collide.OpenOptions{World: "match", Mode: collide.OpenJoin})
	subscription := must(guest.Subscribe(ctx, false))
	must(subscription.Next(ctx))
	server.restart()
	wantCode(t, errorOf(subscription.Next(ctx)), collide.CodeLagging)
	time.AfterFunc(50*time.Millisecond, func() { owner.SendTick(&collide.Tick{}) })
	subscription = must(guest.Subscribe(ctx, false))
	for events(must(subscription.Next(ctx)).Result) != "1-2 begin" {
	}
}

func TestAGuestIsNotAnsweredFromAWorldThatIsHalfRebuilt(t *testing.T) {
	server := startDaemon(t)
	put(open(t, server.address, collide.OpenOptions{World: "match"}), ball(1, at(0, 0, 0)))
	guest := open(t, server.address, collide.OpenOptions{World: "match", Mode: collide.OpenJoin})
	server.restart()
	rebuilder := open(t, server.address, collide.OpenOptions{World: "match"})
	time.AfterFunc(100*time.Millisecond, func() { rebuilder.SendTick(&collide.Tick{}) })
	wantEqual(t, must(guest.Ask(ctx)).Tick, uint64(1))
}

func TestAnUnansweredCreateSparesAWorldThatItDidNotMake(t *testing.T) {
	var opens atomic.Int32
	kept := collide.OpenOptions{World: "kept", Settings: collide.Settings{Keep: true}}
	client := open(t, relay(t, startDaemon(t), func(request *wire.Request, now stage) bool {
		return request.GetOpen() != nil && now == afterDaemon && opens.Add(1) == 2
	}), kept)
	check(client.Close(ctx, false))
	wantCode(t, errorOf(client.Open(ctx, kept)), collide.CodeAlreadyExists)
}

func TestThePauseDoesNotCountAgainstTheTimeout(t *testing.T) {
	server := startDaemon(t)
	const timeout = time.Second
	client := connect(t, server.address, &collide.Options{Timeout: timeout})
	must(client.Open(ctx, collide.OpenOptions{}))
	server.stop(syscall.SIGKILL)
	started := make(chan struct{})
	time.AfterFunc(timeout*6/5, func() { server.start(); close(started) })
	wantEqual(t, put(client).Number, uint64(1))
	<-started
}

func TestWhenItGivesUp(t *testing.T) {
	match := collide.OpenOptions{World: "match"}
	resume := collide.OpenOptions{World: "match", Mode: collide.OpenResume}
	for name, test := range map[string]struct {
		options collide.Options
		harm    func(*testing.T, *daemon)
		want    collide.Code
	}{
		"the time is over": {collide.Options{Reconnect: 100 * time.Millisecond},
			func(_ *testing.T, server *daemon) { server.stop(syscall.SIGKILL) }, collide.CodeUnreachable},
		"it is not to reconnect": {collide.Options{NoReconnect: true},
			func(_ *testing.T, server *daemon) { server.stop(syscall.SIGTERM); server.start() },
			collide.CodeDraining},
		"another took over": {collide.Options{},
			func(t *testing.T, server *daemon) { open(t, server.address, resume) }, collide.CodeSuperseded},
		"another came first": {collide.Options{},
			func(t *testing.T, server *daemon) { server.restart(); open(t, server.address, match) },
			collide.CodeSuperseded},
	} {
		t.Run(name, func(t *testing.T) {
			server := startDaemon(t)
			client := connect(t, server.address, &test.options)
			must(client.Open(ctx, match))
			test.harm(t, server)
			wantCode(t, errorOf(client.Tick(ctx, &collide.Tick{})), collide.CodeDisconnected, test.want)
		})
	}
	t.Run("it has no copy", func(t *testing.T) {
		server := startDaemon(t)
		open(t, server.address, match)
		client := open(t, server.address, resume)
		server.restart()
		wantCode(t, errorOf(client.Tick(ctx, &collide.Tick{})), collide.CodeDisconnected,
			collide.CodeFailedPrecondition)
	})
	t.Run("the server closed it on purpose", func(t *testing.T) {
		client := open(t, startDaemon(t, "--frame-bytes", "32KiB").address, match)
		huge := collide.Hull{Points: make([]collide.Vec3, 100000)}
		wantCode(t, errorOf(client.RegisterShape(ctx, 1, huge)), collide.CodeDisconnected,
			collide.CodeLimitExceeded)
		wantEqual(t, client.Reconnections(), collide.Reconnections{})
	})
	t.Run("one request keeps ending the connection", func(t *testing.T) {
		var asks atomic.Int32
		client := open(t, relay(t, startDaemon(t), func(request *wire.Request, _ stage) bool {
			return request.GetAsk() != nil && asks.Add(1) > 0
		}), match)
		wantCode(t, errorOf(client.Ask(ctx)), collide.CodeDisconnected)
		wantEqual(t, asks.Load(), int32(4))
	})
}

func TestDisconnectInterruptsReconnecting(t *testing.T) {
	server := startDaemon(t)
	client := connect(t, server.address, &collide.Options{Reconnect: collide.Forever})
	must(client.Open(ctx, collide.OpenOptions{}))
	server.stop(syscall.SIGKILL)
	time.AfterFunc(50*time.Millisecond, client.Disconnect)
	wantCode(t, errorOf(client.Tick(ctx, &collide.Tick{})), collide.CodeDisconnected)
}
