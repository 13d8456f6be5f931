package collide

import "collide/internal/wire"

// The message shares no memory with the body.
func (b Body) encode() *wire.Body {
	out := &wire.Body{
		Id:           b.ID,
		Shape:        encodeShape(b.Shape),
		Pose:         b.Pose.encode(),
		Motion:       wire.Motion(b.Motion),
		Layer:        b.Layer,
		IgnoreLayers: b.IgnoreLayers,
		Group:        b.Group,
		Sensor:       b.Sensor,
	}
	if c := b.Character; c != nil {
		out.Character = &wire.Character{
			StepHeight:   c.StepHeight,
			MaxSlope:     c.MaxSlope,
			SnapDistance: c.SnapDistance,
			Skin:         c.Skin,
		}
	}
	return out
}

func decodeBody(in *wire.Body) Body {
	out := Body{in.Id, decodeShape(in.Shape), decodePose(in.Pose), Motion(in.Motion), in.Layer,
		in.IgnoreLayers, in.Group, in.Sensor, nil}
	if c := in.Character; c != nil {
		out.Character = &Character{c.StepHeight, c.MaxSlope, c.SnapDistance, c.Skin}
	}
	return out
}

func (d Detail) encode() *wire.Detail {
	if d == (Detail{}) {
		return nil
	}
	return &wire.Detail{Stay: d.Stay, Sites: d.Sites, Manifolds: d.Manifolds, Curves: d.Curves}
}

func decodeDetail(in *wire.Detail) Detail {
	return Detail{in.GetStay(), in.GetSites(), in.GetManifolds(), in.GetCurves()}
}

// The message borrows the tick's columns.
func (t *Tick) encode() *wire.Tick {
	return &wire.Tick{
		Number: t.Number,
		Remove: t.Remove,
		Put:    convert(t.Put, Body.encode),
		Transforms: &wire.Transforms{
			Ids:       t.Transforms.IDs,
			Positions: recast[float64](t.Transforms.Positions),
			Rotations: recast[float32](t.Transforms.Rotations),
			Spins:     recast[float32](t.Transforms.Spins),
			Teleports: t.Transforms.Teleports,
		},
		Moves:   &wire.Moves{Ids: t.Moves.IDs, Displacements: recast[float32](t.Moves.Displacements)},
		Queries: convert(t.Queries, Query.encode),
		Detail:  t.Detail.encode(),
	}
}

func decodeTick(in *wire.Tick) *Tick {
	moved := in.Transforms
	return &Tick{
		Number: in.Number,
		Remove: in.Remove,
		Put:    convert(in.Put, decodeBody),
		Transforms: Transforms{moved.GetIds(), recast[DVec3](moved.GetPositions()),
			recast[Quat](moved.GetRotations()), recast[Vec3](moved.GetSpins()), moved.GetTeleports()},
		Moves:   Moves{in.Moves.GetIds(), recast[Vec3](in.Moves.GetDisplacements())},
		Queries: convert(in.Queries, decodeQuery),
		Detail:  decodeDetail(in.Detail),
	}
}
