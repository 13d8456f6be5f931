package collide

import "collide/internal/wire"

// The message borrows the query's columns.
func (q Query) encode() *wire.Query {
	out := &wire.Query{
		Filter: &wire.Filter{
			IgnoreLayers: q.Filter.IgnoreLayers,
			IgnoreBodies: q.Filter.IgnoreBodies,
			IgnoreGroups: q.Filter.IgnoreGroups,
			Sensors:      q.Filter.Sensors,
		},
		Pick:    wire.Pick(q.Pick),
		MaxHits: q.MaxHits,
	}
	if r := q.Rewind; r != (Rewind{}) {
		out.Rewind = &wire.Rewind{FromTick: r.FromTick, ToTick: r.ToTick, Blend: r.Blend}
	}
	if q.Kind != nil {
		q.Kind.encodeInto(out)
	}
	return out
}

func (r Rays) encodeInto(out *wire.Query) {
	out.Kind = &wire.Query_Rays{Rays: &wire.Rays{
		Origins:    recast[float64](r.Origins),
		Directions: recast[float32](r.Directions),
		Lengths:    r.Lengths,
	}}
}

func (s Sweeps) encodeInto(out *wire.Query) {
	out.Kind = &wire.Query_Sweeps{Sweeps: &wire.Sweeps{
		Shape:  encodeShape(s.Shape),
		Starts: s.Starts.encode(),
		Ends:   s.Ends.encode(),
	}}
}

func (o Overlaps) encodeInto(out *wire.Query) {
	out.Kind = &wire.Query_Overlaps{Overlaps: &wire.Overlaps{
		Shape:       encodeShape(o.Shape),
		Poses:       o.Poses.encode(),
		MaxDistance: o.MaxDistance,
	}}
}

func (p Pair) encodeInto(out *wire.Query) {
	out.Kind = &wire.Query_Pair{Pair: &wire.Pair{
		A:          p.A.encode(),
		B:          p.B.encode(),
		Detail:     p.Detail.encode(),
		Separation: p.Separation,
	}}
}

func (o Operand) encode() *wire.Operand {
	if o.Body != 0 {
		return &wire.Operand{Body: o.Body}
	}
	return &wire.Operand{Shape: encodeShape(o.Shape), Pose: o.Pose.encode()}
}

func (t Touching) encodeInto(out *wire.Query) {
	out.Kind = &wire.Query_Touching{Touching: &wire.Touching{
		Bodies: t.Bodies,
		Detail: t.Detail.encode(),
	}}
}

func decodeQuery(in *wire.Query) Query {
	filter, rewind := in.Filter, in.Rewind
	return Query{
		Kind: decodeQueryKind(in),
		Filter: Filter{filter.GetIgnoreLayers(), filter.GetIgnoreBodies(), filter.GetIgnoreGroups(),
			filter.GetSensors()},
		Rewind:  Rewind{rewind.GetFromTick(), rewind.GetToTick(), rewind.GetBlend()},
		Pick:    Pick(in.Pick),
		MaxHits: in.MaxHits,
	}
}

// decodeQueryKind gives nil for one that is newer than this package.
func decodeQueryKind(in *wire.Query) QueryKind {
	switch kind := in.Kind.(type) {
	case *wire.Query_Rays:
		rays := kind.Rays
		return Rays{recast[DVec3](rays.Origins), recast[Vec3](rays.Directions), rays.Lengths}
	case *wire.Query_Sweeps:
		sweeps := kind.Sweeps
		return Sweeps{decodeShape(sweeps.Shape), decodePoses(sweeps.Starts), decodePoses(sweeps.Ends)}
	case *wire.Query_Overlaps:
		overlaps := kind.Overlaps
		return Overlaps{decodeShape(overlaps.Shape), decodePoses(overlaps.Poses), overlaps.MaxDistance}
	case *wire.Query_Pair:
		pair := kind.Pair
		return Pair{decodeOperand(pair.A), decodeOperand(pair.B), decodeDetail(pair.Detail),
			pair.Separation}
	case *wire.Query_Touching:
		return Touching{kind.Touching.Bodies, decodeDetail(kind.Touching.Detail)}
	}
	return nil
}

func decodeOperand(in *wire.Operand) Operand {
	return Operand{in.GetBody(), decodeShape(in.GetShape()), decodePose(in.GetPose())}
}
