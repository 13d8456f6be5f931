package collide_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"testing"

	"collide"
)

// arena has a floor, body 1, and remembers 32 ticks.
func arena(world string) *collide.Client {
	client := must(collide.Connect(ctx, address, nil))
	must(client.Open(ctx, collide.OpenOptions{World: world, Settings: collide.Settings{HistoryTicks: 32}}))
	floor := collide.Box{HalfExtents: collide.Vec3{X: 50, Y: 1, Z: 50}}
	put(client, collide.Body{ID: 1, Shape: floor, Pose: at(0, -1, 0), Motion: collide.MotionStatic})
	return client
}

func ExampleClient_Tick() {
	client := arena("")
	defer client.Disconnect()

	const ball, player = 2, 3
	var tick collide.Tick
	tick.PutBody(collide.Body{ID: ball, Shape: collide.Sphere{Radius: 0.5}, Pose: at(0, 3.5, 0)})
	tick.PutBody(collide.Body{ID: player, Shape: collide.Capsule{Radius: 0.5, HalfHeight: 0.5},
		Pose: at(5, 1.01, 0), Character: &collide.Character{StepHeight: 0.3}})
	for step := 1.0; step <= 3; step++ {
		tick.Transform(ball, at(0, 3.5-step, 0))
		row := tick.Move(player, collide.Vec3{X: 1, Y: -0.1})
		result, err := client.Tick(ctx, &tick)
		if err != nil {
			log.Fatal(err)
		}
		tick.Reset()
		for i := 0; i < result.Contacts.Len(); i++ {
			if contact := result.Contacts.At(i); contact.Event == collide.EventBegin {
				fmt.Println("bodies", contact.A, "and", contact.B, "met")
			}
		}
		fmt.Printf("the player is at %.2f\n", result.Moves.Positions[row])
	}
	// Output:
	// bodies 1 and 3 met
	// the player is at {6.00 1.01 0.00}
	// the player is at {7.00 1.01 0.00}
	// bodies 1 and 2 met
	// the player is at {8.00 1.01 0.00}
}

func ExampleClient_Ask() {
	client := arena("")
	defer client.Disconnect()

	var shots collide.Rays
	shots.Add(collide.DVec3{Y: 2}, collide.Vec3{Y: -1}, 100)
	blast := collide.Overlaps{Shape: collide.Sphere{Radius: 3}}
	blast.Poses.Add(at(0, 2, 0))
	result, err := client.Ask(ctx,
		collide.Query{Kind: shots, Rewind: collide.Rewind{FromTick: 1}},
		collide.Query{Kind: blast, Pick: collide.PickAll})
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range result.Answers {
		for i := 0; i < answer.Hits.Len(); i++ {
			hit := answer.Hits.At(i)
			fmt.Printf("body %d at %.1f m\n", hit.Body, hit.Distance)
		}
	}
	// Output:
	// body 1 at 2.0 m
	// body 1 at -1.0 m
}

func ExampleClient_SendTick() {
	client := arena("")
	defer client.Disconnect()
	var tick collide.Tick

	pending := client.SendTick(&tick)
	// The game can do other work here.
	result, err := pending.Wait(ctx)
	for errors.Is(err, collide.CodeTimeout) {
		result, err = pending.Wait(ctx)
	}
	fmt.Println(result.Number, err)
	// Output: 2 <nil>
}

func ExampleClient_Subscribe() {
	owner, guest := arena("match"), must(collide.Connect(ctx, address, nil))
	defer owner.Disconnect()
	defer guest.Disconnect()
	defer owner.Close(ctx, true)
	show := func(result *collide.TickResult) bool {
		fmt.Println("tick", result.Number)
		return false
	}

	_, err := guest.Open(ctx, collide.OpenOptions{World: "match", Mode: collide.OpenJoin})
	if err != nil {
		log.Fatal(err)
	}
	subscription, err := guest.Subscribe(ctx, false)
	for watching := true; watching && err == nil; {
		var update *collide.Update
		if update, err = subscription.Next(ctx); err == nil {
			watching = show(update.Result)
		} else if errors.Is(err, collide.CodeLagging) {
			subscription, err = guest.Subscribe(ctx, false)
		}
	}
	// Output: tick 1
}

// The guide's first block is a program of its own, which tests/sdk/run builds.
func TestTheGuideQuotesTheseExamples(t *testing.T) {
	examples := strings.ReplaceAll(string(must(os.ReadFile("example_test.go"))), "\n\t", "\n")
	guide := string(must(os.ReadFile("../../docs/go.md")))
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(guide, -1)[1:] {
		if !strings.Contains(examples, block[1]) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
}
