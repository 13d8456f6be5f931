package collide

import (
	"math"

	"collide/internal/wire"
	"google.golang.org/protobuf/proto"
)

const (
	// A server needs up to this many times a tick's size to unpack and apply it.
	memoryPerRequestByte = 32
	// Upper bounds on what the encoding adds to a tick, and to each of its bodies.
	tickOverheadBytes, bodyOverheadBytes = 32, 6
)

// rebuild creates the world again from the copy.
func (r *restorer) rebuild() error {
	// From here on, no world that exists is fit to resume until this one is whole.
	r.world.epoch = 0
	opened, err := r.open(r.world.open)
	if err != nil {
		return err
	}
	shapes, bodies := r.world.copy.plan()
	for _, shape := range shapes.registrations {
		if err := r.post(registerRequest(shape.Id, shape.Shape)); err != nil {
			return err
		}
	}
	if r.world.tick > 0 {
		if err := r.putBodies(shareOut(bodies, r.world.tick, opened.Limits)); err != nil {
			return err
		}
	}
	for _, id := range shapes.spareIDs {
		if err := r.post(releaseRequest(id)); err != nil {
			return err
		}
	}
	if err := r.awaitAll(); err != nil {
		return err
	}
	r.world.epoch = opened.Epoch
	return nil
}

// putBodies ends with the number of the last tick that was answered, so that the game's next follows.
func (r *restorer) putBodies(batches [][]*wire.Body) error {
	var events []Contacts
	for i, bodies := range batches {
		tick := &wire.Tick{Number: uint64(i + 1), Put: bodies}
		if i == len(batches)-1 {
			tick.Number = r.world.tick
		}
		response, err := exchange(r, tickRequest(tick), (*wire.Response).GetTickResult)
		if err != nil {
			return err
		}
		var d decoder
		result := d.tickResult(response)
		if d.fault != nil {
			return d.fault
		}
		if len(result.Rejections) > 0 {
			why := result.Rejections[0].Err
			return failFrom(why, codeOf(why), "a body was rejected")
		}
		events = append(events, result.Contacts)
	}
	r.world.contacts.reconcile(events)
	return nil
}

// shareOut parts bodies into at least one tick and at most maxTicks, each within the server's limits
// if that can be done.
func shareOut(bodies []*wire.Body, maxTicks uint64, limits map[string]uint64) [][]*wire.Body {
	limit := func(name string) float64 {
		if value := limits[name]; value > 0 {
			return float64(value)
		}
		return math.Inf(1)
	}
	var total, largest float64
	sizes := convert(bodies, func(body *wire.Body) float64 {
		size := float64(proto.Size(body) + bodyOverheadBytes)
		total, largest = total+size, math.Max(largest, size)
		return size
	})
	room := math.Max(limit("request_bytes")/memoryPerRequestByte, total/float64(maxTicks)+largest)
	room = math.Min(room, limit("frame_bytes")-tickOverheadBytes)

	var batches [][]*wire.Body
	start, used := 0, 0.0
	for i, size := range sizes {
		if i > start && used+size > room && uint64(len(batches)+1) < maxTicks {
			batches = append(batches, bodies[start:i])
			start, used = i, 0
		}
		used += size
	}
	return append(batches, bodies[start:])
}
