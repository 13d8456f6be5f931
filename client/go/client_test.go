package collide_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"testing"
	"time"

	"collide"
)

func TestRefusalsLeaveTheConnectionGood(t *testing.T) {
	client := connect(t, address, &collide.Options{MaxBufferBytes: 4096})
	wantCode(t, errorOf(client.Tick(ctx, &collide.Tick{})), collide.CodeFailedPrecondition)
	wantCode(t, errorOf(client.Open(ctx, collide.OpenOptions{World: "\xff"})),
		collide.CodeInvalidArgument)
	wantCode(t, errorOf(client.Open(ctx, collide.OpenOptions{World: "none", Mode: collide.OpenJoin})),
		collide.CodeNotFound)
	must(client.Open(ctx, collide.OpenOptions{}))
	wantCode(t, errorOf(client.RegisterShape(ctx, 1, nil)), collide.CodeInvalidArgument)
	wantCode(t, errorOf(client.RegisterShape(ctx, 1, collide.Hull{Points: make([]collide.Vec3, 400)})),
		collide.CodeLimitExceeded)
	uneven := collide.Tick{Transforms: collide.Transforms{IDs: []uint64{1}}}
	wantCode(t, errorOf(client.Tick(ctx, &uneven)), collide.CodeInvalidArgument)

	result := put(client, ball(1, at(0, 0, 0)), collide.Body{ID: 2}, ball(3, at(math.NaN(), 0, 0)))
	wantEqual(t, len(result.Rejections), 2)
	wantEqual(t, fmt.Sprint(result.Rejections[1].Field, result.Rejections[1].Row), "put2")
	wantCode(t, result.Rejections[1].Err, collide.CodeInvalidArgument)
	answers := must(client.Ask(ctx, collide.Query{Kind: collide.Touching{}},
		collide.Query{Kind: collide.Rays{}, Rewind: collide.Rewind{FromTick: 9}}))
	wantEqual(t, answers.Answers[0].Err, nil)
	wantCode(t, answers.Answers[1].Err, collide.CodeOutOfRange)
}

func TestSettingsTellZeroFromDefault(t *testing.T) {
	given := collide.Settings{ZeroContactDistance: true, HistoryTicks: 3, Up: collide.Vec3{Z: 1}}
	opened := must(connect(t, address, nil).Open(ctx, collide.OpenOptions{Settings: given}))
	given.PenetrationDepth = 0.005
	wantEqual(t, opened.Settings, given)
}

func TestSpinTakesTheLongWayRound(t *testing.T) {
	client := open(t, address, collide.OpenOptions{})
	bar := collide.Body{ID: 2, Shape: collide.Box{HalfExtents: collide.Vec3{X: 3, Y: 0.1, Z: 0.1}}}
	put(client, ball(1, at(0, 2, 0)), bar, ball(3, at(50, 0, 0)))
	var tick collide.Tick
	tick.Transform(1, at(0, 2, 0))
	tick.Spin(2, collide.Pose{}, collide.Vec3{Z: 2 * math.Pi})
	tick.Teleport(3, at(-50, 0, 0))
	result := must(client.Tick(ctx, &tick))
	wantEqual(t, result.Rejections, []collide.Rejection(nil))
	wantEqual(t, events(result), "1-2 begin, 1-2 end")
}

func TestSceneSubscriberHearsWhatWasSent(t *testing.T) {
	owner := open(t, address, collide.OpenOptions{World: t.Name()})
	guest := open(t, address, collide.OpenOptions{World: t.Name(), Mode: collide.OpenJoin})
	subscription := must(guest.Subscribe(ctx, true))
	for must(subscription.Next(ctx)).CatchingUp {
	}
	shape := collide.Capsule{Radius: 1, HalfHeight: 2}
	must(owner.RegisterShape(ctx, 7, shape))
	tick := collide.Tick{Number: 4}
	tick.PutBody(collide.Body{ID: 1, Shape: collide.ShapeID(7),
		Pose: collide.Pose{Rotation: collide.Quat{X: 1}}})
	tick.Transform(1, at(1, 2, 3))
	result := must(owner.Tick(ctx, &tick))
	check(owner.ReleaseShape(ctx, 7))
	for _, want := range []collide.Update{
		{RegisterShape: &collide.RegisterShape{ID: 7, Shape: shape}},
		{Tick: &tick, Result: result},
		{ReleaseShape: 7},
	} {
		wantEqual(t, *must(subscription.Next(ctx)), want)
	}

	brief, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	wantEqual(t, errorOf(subscription.Next(brief)), context.DeadlineExceeded)
	check(owner.Close(ctx, true))
	wantCode(t, errorOf(subscription.Next(ctx)), collide.CodeDisconnected, collide.CodeNotFound)
}

func TestUnreadUpdatesAreBounded(t *testing.T) {
	client := connect(t, address, &collide.Options{MaxBufferBytes: 2000})
	must(client.Open(ctx, collide.OpenOptions{}))
	subscription := must(client.Subscribe(ctx, false))
	const ticks = 400
	for i := 0; i < ticks; i++ {
		put(client)
	}
	read := 0
	_, err := subscription.Next(ctx)
	for ; err == nil; read++ {
		_, err = subscription.Next(ctx)
	}
	wantCode(t, err, collide.CodeLagging)
	wantEqual(t, read > 10 && read < ticks, true)
	wantEqual(t, must(must(client.Subscribe(ctx, false)).Next(ctx)).Result.Number, uint64(ticks))
}

func TestGoroutinesShareAClient(t *testing.T) {
	server := startDaemon(t)
	client := open(t, server.address, collide.OpenOptions{})
	put(client, ball(1, at(0, 0, 0)))
	var group sync.WaitGroup
	for i := 1; i <= 8; i++ {
		group.Add(1)
		go func(x float64) {
			defer group.Done()
			var rays collide.Rays
			rays.Add(collide.DVec3{X: x}, collide.Vec3{X: -1}, 100)
			for n := 0; n < 100; n++ {
				result := must(client.Tick(ctx, &collide.Tick{Queries: []collide.Query{{Kind: rays}}}))
				if got := result.Answers[0].Hits.At(0).Distance; math.Abs(float64(got)-x+0.5) > 1e-4 {
					t.Errorf("the ray from %v went %v", x, got)
				}
			}
		}(float64(i))
	}
	put(client)
	server.restart()
	group.Wait()
	wantEqual(t, put(client).Number, uint64(803))
}

func TestDisconnectLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	for i := 0; i < 20; i++ {
		client := open(t, address, collide.OpenOptions{})
		client.Disconnect()
		wantCode(t, errorOf(client.Tick(ctx, &collide.Tick{})), collide.CodeDisconnected)
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		if time.Sleep(10 * time.Millisecond); tries == 1000 {
			t.Fatalf("%d goroutines, from %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestBadAddresses(t *testing.T) {
	for _, address := range []string{"nowhere", "unix:", "embedded:", ":7", "::1:7", "tls::7"} {
		wantCode(t, errorOf(collide.Connect(ctx, address, nil)), collide.CodeInvalidArgument)
	}
	err := errorOf(collide.Connect(ctx, socketIn(t), nil))
	var failure *collide.Error
	wantEqual(t, errors.As(err, &failure) && failure.Code == collide.CodeUnreachable, true)
}

// allocations counts those of a tick that moves every body, where each second one touches the next.
func allocations(t *testing.T, bodies int, detail collide.Detail) float64 {
	client := open(t, address, collide.OpenOptions{})
	tick := collide.Tick{Detail: detail}
	home := func(i int) collide.Pose { return at(float64(i/2*4+i%2), 0, 0) }
	for i := 0; i < bodies; i++ {
		tick.PutBody(ball(uint64(i+1), home(i)))
	}
	wantEqual(t, must(client.Tick(ctx, &tick)).Contacts.Len() >= bodies/2, true)
	return testing.AllocsPerRun(10, func() {
		tick.Reset()
		for i := 0; i < bodies; i++ {
			tick.Transform(uint64(i+1), home(i))
		}
		must(client.Tick(ctx, &tick))
	})
}

func TestASteadyTickAllocatesNothingForEachBody(t *testing.T) {
	few, many := allocations(t, 10, collide.Detail{}), allocations(t, 10000, collide.Detail{})
	// The protobuf runtime grows each column of a result by steps, so rows cost their logarithm.
	withRows := allocations(t, 10000, collide.Detail{Stay: true})
	t.Logf("%v for 10 bodies, %v for 10,000, and %v with 5,000 rows", few, many, withRows)
	if many > few+5 || withRows > 250 {
		t.Fail()
	}
}
