package collide

import "collide/internal/wire"

// A Vec3 is a direction, a size or a point near a shape's origin.
type Vec3 struct{ X, Y, Z float32 }

// A DVec3 is a point in the world.
type DVec3 struct{ X, Y, Z float64 }

// A Quat is a rotation.
type Quat struct{ X, Y, Z, W float32 }

// A Pose places a shape.
type Pose struct {
	Position DVec3
	Rotation Quat // All zeros is no rotation.
}

// Poses are parallel columns.
type Poses struct {
	Positions []DVec3
	Rotations []Quat // Optional.
}

// Add appends a row.
func (p *Poses) Add(pose Pose) {
	p.Positions = append(p.Positions, pose.Position)
	p.Rotations = append(p.Rotations, pose.Rotation.orIdentity())
}

func (q Quat) orIdentity() Quat {
	if q == (Quat{}) {
		return Quat{W: 1}
	}
	return q
}

func (v Vec3) encode() []float32 { return []float32{v.X, v.Y, v.Z} }

func decodeVec3(in []float32) Vec3 { return at(recast[Vec3](in), 0) }

func (p Pose) encode() *wire.Pose {
	v, q := p.Position, p.Rotation.orIdentity()
	return &wire.Pose{Position: []float64{v.X, v.Y, v.Z}, Rotation: []float32{q.X, q.Y, q.Z, q.W}}
}

func decodePose(in *wire.Pose) Pose {
	return Pose{at(recast[DVec3](in.GetPosition()), 0), at(recast[Quat](in.GetRotation()), 0)}
}

func (p Poses) encode() *wire.Poses {
	return &wire.Poses{
		Positions: recast[float64](p.Positions),
		Rotations: recast[float32](p.Rotations),
	}
}

func decodePoses(in *wire.Poses) Poses {
	return Poses{recast[DVec3](in.GetPositions()), recast[Quat](in.GetRotations())}
}
