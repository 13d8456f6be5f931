package main

import (
	"log"
	"strconv"

	"collide"
)

// A script is what is left of one line of the scenario. Go evaluates the calls in an expression from
// left to right, so a literal reads its fields in order.
type script []string

func (s *script) word() string {
	word := (*s)[0]
	*s = (*s)[1:]
	return word
}

func (s *script) double() float64 {
	value, err := strconv.ParseFloat(s.word(), 64)
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (s *script) float() float32 { return float32(s.double()) }
func (s *script) id() uint64     { return uint64(s.double()) }
func (s *script) count() uint32  { return uint32(s.double()) }
func (s *script) flag() bool     { return s.double() != 0 }

func (s *script) shapeID() collide.ShapeID { return collide.ShapeID(s.id()) }

func (s *script) vec3() collide.Vec3 {
	return collide.Vec3{X: s.float(), Y: s.float(), Z: s.float()}
}

func (s *script) point() collide.DVec3 {
	return collide.DVec3{X: s.double(), Y: s.double(), Z: s.double()}
}

func (s *script) pose() collide.Pose {
	return collide.Pose{
		Position: s.point(),
		Rotation: collide.Quat{X: s.float(), Y: s.float(), Z: s.float(), W: s.float()},
	}
}

func several[T any](count uint32, read func() T) []T {
	items := make([]T, count)
	for i := range items {
		items[i] = read()
	}
	return items
}

func (s *script) part() collide.Part {
	return collide.Part{Shape: s.shapeID(), Pose: s.pose(), Material: s.count()}
}

func (s *script) shape() collide.Shape {
	switch kind := s.word(); kind {
	case "id":
		return s.shapeID()
	case "sphere":
		return collide.Sphere{Radius: s.float()}
	case "box":
		return collide.Box{HalfExtents: s.vec3()}
	case "ellipsoid":
		return collide.Ellipsoid{Radii: s.vec3()}
	case "capsule":
		return collide.Capsule{Radius: s.float(), HalfHeight: s.float()}
	case "cylinder":
		return collide.Cylinder{Radius: s.float(), HalfHeight: s.float()}
	case "cone":
		return collide.Cone{Radius: s.float(), HalfHeight: s.float()}
	case "torus":
		return collide.Torus{MajorRadius: s.float(), MinorRadius: s.float()}
	case "hull":
		return collide.Hull{Points: several(s.count(), s.vec3)}
	case "mesh":
		return collide.Mesh{Solid: s.flag(), Vertices: several(s.count(), s.vec3),
			Indices: several(3*s.count(), s.count)}
	case "heightfield":
		columns, rows := s.count(), s.count()
		return collide.Heightfield{Columns: columns, Rows: rows, SpacingX: s.float(),
			SpacingZ: s.float(), Heights: several(columns*rows, s.float)}
	case "compound":
		return collide.Compound{Parts: several(s.count(), s.part)}
	case "scaled":
		return collide.Scaled{Shape: s.shapeID(), Scale: s.vec3()}
	default:
		panic("no such shape: " + kind)
	}
}

func (s *script) character() *collide.Character {
	if height := s.float(); height > 0 {
		return &collide.Character{StepHeight: height}
	}
	return nil
}

func (s *script) body() collide.Body {
	return collide.Body{ID: s.id(), Motion: collide.Motion(s.count()), Layer: s.count(),
		IgnoreLayers: s.id(), Group: s.count(), Sensor: s.flag(), Character: s.character(),
		Pose: s.pose(), Shape: s.shape()}
}

func (s *script) query() collide.Query {
	query := collide.Query{
		Pick:    collide.Pick(s.count()),
		MaxHits: s.count(),
		Filter:  collide.Filter{IgnoreLayers: s.id(), Sensors: s.flag()},
		Rewind:  collide.Rewind{FromTick: s.id(), ToTick: s.id(), Blend: s.float()},
	}
	query.Filter.IgnoreBodies = several(s.count(), s.id)
	query.Kind = s.queryKind()
	return query
}

func (s *script) queryKind() collide.QueryKind {
	switch kind := s.word(); kind {
	case "rays":
		var rays collide.Rays
		for rows := s.count(); rows > 0; rows-- {
			rays.Add(s.point(), s.vec3(), s.float())
		}
		return rays
	case "sweeps":
		sweeps := collide.Sweeps{Shape: s.shape()}
		for rows := s.count(); rows > 0; rows-- {
			sweeps.Starts.Add(s.pose())
			sweeps.Ends.Add(s.pose())
		}
		return sweeps
	case "overlaps":
		overlaps := collide.Overlaps{Shape: s.shape(), MaxDistance: s.float()}
		for rows := s.count(); rows > 0; rows-- {
			overlaps.Poses.Add(s.pose())
		}
		return overlaps
	case "pair":
		return collide.Pair{A: collide.Operand{Body: s.id()},
			B: collide.Operand{Shape: s.shape(), Pose: s.pose()}, Separation: true}
	case "touching":
		return collide.Touching{Bodies: several(s.count(), s.id)}
	default:
		panic("no such query: " + kind)
	}
}
