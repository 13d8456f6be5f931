package collide

import "collide/internal/wire"

// A replica is a world as its owner's accepted requests left it: enough to build it again.
type replica struct {
	shapes shelf
	bodies []keptBody
	places []place // Apart from the rest, because every tick writes them.
	byID   map[uint64]int
}

type keptBody struct {
	traits *wire.Body // Its shape and pose are filled in for a rebuild.
	shape  *keptShape
}

type place struct {
	id   uint64
	pose Pose
}

func newReplica() *replica { return &replica{shapes: shelf{}, byID: map[uint64]int{}} }

// follow alters the record. It returns false if the server accepted a shape that the copy lacks.
func (r *replica) follow(tick *tickRecord, result *TickResult) bool {
	blankRejectedRows(tick, result.Rejections)
	for _, id := range tick.remove {
		r.remove(id)
	}
	for _, body := range tick.put {
		if body.Id != 0 && !r.put(body) {
			return false
		}
	}
	r.move(tick.transforms.IDs, tick.transforms.Positions, tick.transforms.Rotations)
	r.move(tick.moves, result.Moves.Positions, nil)
	return true
}

// No body has the id 0, so those rows then find nothing to change.
func blankRejectedRows(tick *tickRecord, rejections []Rejection) {
	for _, rejection := range rejections {
		row := uint64(rejection.Row)
		var ids []uint64
		switch rejection.Field {
		case "remove":
			ids = tick.remove
		case "transforms":
			ids = tick.transforms.IDs
		case "moves":
			ids = tick.moves
		case "put":
			if row < uint64(len(tick.put)) {
				tick.put[row].Id = 0
			}
		}
		if row < uint64(len(ids)) {
			ids[row] = 0
		}
	}
}

func (r *replica) remove(id uint64) {
	index, found := r.byID[id]
	if !found {
		return
	}
	last := len(r.bodies) - 1
	r.bodies[index], r.places[index] = r.bodies[last], r.places[last]
	r.byID[r.places[index].id] = index
	delete(r.byID, id)
	r.bodies[last] = keptBody{}
	r.bodies, r.places = r.bodies[:last], r.places[:last]
}

func (r *replica) put(body *wire.Body) bool {
	shape := r.shapes.hold(body.Shape)
	if shape == nil {
		return false
	}
	index, found := r.byID[body.Id]
	if !found {
		index = len(r.bodies)
		r.byID[body.Id] = index
		r.bodies, r.places = append(r.bodies, keptBody{}), append(r.places, place{})
	}
	r.bodies[index], r.places[index] = keptBody{body, shape}, place{body.Id, decodePose(body.Pose)}
	body.Shape, body.Pose = nil, nil
	return true
}

func (r *replica) move(ids []uint64, positions []DVec3, rotations []Quat) {
	index := 0 // Games mostly list their bodies in the order that they put them.
	for row, id := range ids {
		if index >= len(r.places) || r.places[index].id != id {
			var found bool
			if index, found = r.byID[id]; !found {
				continue
			}
		}
		pose := &r.places[index].pose
		pose.Position = at(positions, row)
		if row < len(rotations) {
			pose.Rotation = rotations[row]
		}
		index++
	}
}

// plan gives the shapes to register, and then the bodies to put.
func (r *replica) plan() (*shapePlan, []*wire.Body) {
	shapes := r.shapes.plan()
	bodies := make([]*wire.Body, len(r.bodies))
	for i, body := range r.bodies {
		bodies[i] = body.traits
		bodies[i].Shape, bodies[i].Pose = shapes.describe(body.shape), r.places[i].pose.encode()
	}
	return shapes, bodies
}
