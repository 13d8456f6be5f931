// Plays the shared scenario through the Go client.
package main

import (
	"bufio"
	"context"
	"log"
	"os"
	"strings"

	"collide"
)

var ctx = context.Background()

type player struct {
	address, caFile, token, world string
	owner, guest                  *collide.Client
	subscription                  *collide.Subscription
	next                          collide.Tick
	input                         *bufio.Reader
}

func (p *player) dial() *collide.Client {
	client, err := collide.Connect(ctx, p.address, &collide.Options{TLSCAFile: p.caFile})
	if err != nil {
		log.Fatal(err)
	}
	return client
}

func (p *player) play(s *script) (err error) {
	switch step := s.word(); step {
	case "remove":
		p.next.RemoveBody(s.id())
	case "put":
		p.next.PutBody(s.body())
	case "transform":
		p.next.Transform(s.id(), s.pose())
	case "teleport":
		p.next.Teleport(s.id(), s.pose())
	case "move":
		p.next.Move(s.id(), s.vec3())
	case "query":
		p.next.Query(s.query())
	case "open":
		return p.open(s.word(), s.count())
	case "register":
		return p.register(s.shapeID(), s.shape())
	case "release":
		return sayDone(p.owner.ReleaseShape(ctx, s.shapeID()))
	case "tick":
		return p.tick(s.flag())
	case "ask":
		return p.ask()
	case "watch":
		return sayDone(p.watch())
	case "update":
		return p.update()
	case "status":
		return p.status()
	case "restart":
		say("restart")
		_, err = p.input.ReadString('\n')
	case "rebuilds":
		say("rebuilds", p.owner.Reconnections().Rebuilds)
	default:
		panic("no such step: " + step)
	}
	return err
}

func sayDone(err error) error {
	if err == nil {
		say("done")
	}
	return err
}

func (p *player) open(world string, historyTicks uint32) error {
	p.world = world
	opened, err := p.owner.Open(ctx, collide.OpenOptions{World: world, Token: p.token,
		Settings: collide.Settings{HistoryTicks: historyTicks}})
	if err == nil {
		say("opened", opened.Tick)
	}
	return err
}

func (p *player) register(id collide.ShapeID, shape collide.Shape) error {
	info, err := p.owner.RegisterShape(ctx, id, shape)
	if err == nil {
		say("shape_info", info.Triangles, info.BoundsMin, info.BoundsMax, len(info.Warnings))
	}
	return err
}

func (p *player) tick(all bool) error {
	p.next.Detail = collide.Detail{Stay: all, Sites: all, Manifolds: all, Curves: all}
	result, err := p.owner.Tick(ctx, &p.next)
	p.next.Reset()
	if err == nil {
		sayTickResult(result)
	}
	return err
}

func (p *player) ask() error {
	answers, err := p.owner.Ask(ctx, p.next.Queries...)
	p.next.Queries = nil
	if err == nil {
		say("answers", answers.Tick)
		sayAnswers(answers.Answers)
	}
	return err
}

func (p *player) watch() error {
	if p.guest != nil {
		p.guest.Disconnect()
	}
	p.guest = p.dial()
	join := collide.OpenOptions{World: p.world, Mode: collide.OpenJoin, Token: p.token}
	_, err := p.guest.Open(ctx, join)
	if err == nil {
		p.subscription, err = p.guest.Subscribe(ctx, false)
	}
	return err
}

func (p *player) update() error {
	update, err := p.subscription.Next(ctx)
	if err == nil {
		say("update", update.Result.Number)
		sayContacts(update.Result.Contacts)
	}
	return err
}

func (p *player) status() error {
	status, err := p.owner.GetStatus(ctx, p.token)
	if err != nil {
		return err
	}
	for _, world := range status.Worlds {
		say("world", world.Name, world.Tick, world.Shapes, world.Bodies, world.Contacts)
	}
	return nil
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: player ADDRESS CA_FILE TOKEN SCENARIO")
	}
	scenario, err := os.ReadFile(os.Args[4])
	if err != nil {
		log.Fatal(err)
	}
	p := player{address: os.Args[1], caFile: os.Args[2], token: os.Args[3]}
	p.owner, p.input = p.dial(), bufio.NewReader(os.Stdin)
	for _, line := range strings.Split(string(scenario), "\n") {
		words := script(strings.Fields(line))
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		if err := p.play(&words); err != nil {
			say("error", codeOf(err))
		}
	}
}
