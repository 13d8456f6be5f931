package collide

import "collide/internal/wire"

func encodeShape(shape Shape) *wire.Shape {
	if shape == nil {
		return nil
	}
	return shape.encodeShape()
}

func (s ShapeID) encodeShape() *wire.Shape {
	return &wire.Shape{Kind: &wire.Shape_Id{Id: uint64(s)}}
}

func (s Sphere) encodeShape() *wire.Shape {
	return &wire.Shape{Kind: &wire.Shape_Sphere{Sphere: &wire.Sphere{Radius: s.Radius}}}
}

func (s Box) encodeShape() *wire.Shape {
	return &wire.Shape{Kind: &wire.Shape_Box{Box: &wire.Box{HalfExtents: s.HalfExtents.encode()}}}
}

func (s Capsule) encodeShape() *wire.Shape {
	out := &wire.Capsule{Radius: s.Radius, HalfHeight: s.HalfHeight}
	return &wire.Shape{Kind: &wire.Shape_Capsule{Capsule: out}}
}

func (s Cylinder) encodeShape() *wire.Shape {
	out := &wire.Cylinder{Radius: s.Radius, HalfHeight: s.HalfHeight}
	return &wire.Shape{Kind: &wire.Shape_Cylinder{Cylinder: out}}
}

func (s Cone) encodeShape() *wire.Shape {
	out := &wire.Cone{Radius: s.Radius, HalfHeight: s.HalfHeight}
	return &wire.Shape{Kind: &wire.Shape_Cone{Cone: out}}
}

func (s Ellipsoid) encodeShape() *wire.Shape {
	out := &wire.Ellipsoid{Radii: s.Radii.encode()}
	return &wire.Shape{Kind: &wire.Shape_Ellipsoid{Ellipsoid: out}}
}

func (s Hull) encodeShape() *wire.Shape {
	out := &wire.Hull{Points: recast[float32](clone(s.Points))}
	return &wire.Shape{Kind: &wire.Shape_Hull{Hull: out}}
}

func (s Mesh) encodeShape() *wire.Shape {
	return &wire.Shape{Kind: &wire.Shape_Mesh{Mesh: &wire.Mesh{
		Vertices:  recast[float32](clone(s.Vertices)),
		Indices:   clone(s.Indices),
		Solid:     s.Solid,
		Materials: clone(s.Materials),
	}}}
}

func (s Heightfield) encodeShape() *wire.Shape {
	return &wire.Shape{Kind: &wire.Shape_Heightfield{Heightfield: &wire.Heightfield{
		Columns:       s.Columns,
		Rows:          s.Rows,
		SpacingX:      s.SpacingX,
		SpacingZ:      s.SpacingZ,
		Heights:       clone(s.Heights),
		Holes:         clone(s.Holes),
		Materials:     clone(s.Materials),
		FlipDiagonals: s.FlipDiagonals,
	}}}
}

func (s Compound) encodeShape() *wire.Shape {
	parts := convert(s.Parts, func(part Part) *wire.Part {
		return &wire.Part{Shape: uint64(part.Shape), Pose: part.Pose.encode(), Material: part.Material}
	})
	return &wire.Shape{Kind: &wire.Shape_Compound{Compound: &wire.Compound{Parts: parts}}}
}

func (s Scaled) encodeShape() *wire.Shape {
	out := &wire.Scaled{Shape: uint64(s.Shape), Scale: s.Scale.encode()}
	return &wire.Shape{Kind: &wire.Shape_Scaled{Scaled: out}}
}

func (s Torus) encodeShape() *wire.Shape {
	out := &wire.Torus{MajorRadius: s.MajorRadius, MinorRadius: s.MinorRadius}
	return &wire.Shape{Kind: &wire.Shape_Torus{Torus: out}}
}

func (s Nurbs) encodeShape() *wire.Shape {
	patches := convert(s.Patches, func(patch NurbsPatch) *wire.NurbsPatch {
		return &wire.NurbsPatch{
			DegreeU: patch.DegreeU,
			DegreeV: patch.DegreeV,
			CountU:  patch.CountU,
			CountV:  patch.CountV,
			KnotsU:  clone(patch.KnotsU),
			KnotsV:  clone(patch.KnotsV),
			Points:  recast[float64](clone(patch.Points)),
			Weights: clone(patch.Weights),
		}
	})
	return &wire.Shape{Kind: &wire.Shape_Nurbs{Nurbs: &wire.Nurbs{Patches: patches, Solid: s.Solid}}}
}

func (s Implicit) encodeShape() *wire.Shape {
	terms := convert(s.Terms, func(term Term) *wire.Term {
		return &wire.Term{Coefficient: term.Coefficient, X: term.X, Y: term.Y, Z: term.Z}
	})
	out := &wire.Implicit{Terms: terms, HalfExtents: s.HalfExtents.encode()}
	return &wire.Shape{Kind: &wire.Shape_Implicit{Implicit: out}}
}

// decodeShape gives nil for a kind that is newer than this package.
func decodeShape(in *wire.Shape) Shape {
	switch kind := in.GetKind().(type) {
	case *wire.Shape_Id:
		return ShapeID(kind.Id)
	case *wire.Shape_Sphere:
		return Sphere{kind.Sphere.Radius}
	case *wire.Shape_Box:
		return Box{decodeVec3(kind.Box.HalfExtents)}
	case *wire.Shape_Capsule:
		return Capsule{kind.Capsule.Radius, kind.Capsule.HalfHeight}
	case *wire.Shape_Cylinder:
		return Cylinder{kind.Cylinder.Radius, kind.Cylinder.HalfHeight}
	case *wire.Shape_Cone:
		return Cone{kind.Cone.Radius, kind.Cone.HalfHeight}
	case *wire.Shape_Ellipsoid:
		return Ellipsoid{decodeVec3(kind.Ellipsoid.Radii)}
	case *wire.Shape_Hull:
		return Hull{recast[Vec3](kind.Hull.Points)}
	case *wire.Shape_Mesh:
		mesh := kind.Mesh
		return Mesh{recast[Vec3](mesh.Vertices), mesh.Indices, mesh.Solid, mesh.Materials}
	case *wire.Shape_Heightfield:
		field := kind.Heightfield
		return Heightfield{field.Columns, field.Rows, field.SpacingX, field.SpacingZ,
			field.Heights, field.Holes, field.Materials, field.FlipDiagonals}
	case *wire.Shape_Compound:
		return Compound{convert(kind.Compound.Parts, decodePart)}
	case *wire.Shape_Scaled:
		return Scaled{ShapeID(kind.Scaled.Shape), decodeVec3(kind.Scaled.Scale)}
	case *wire.Shape_Torus:
		return Torus{kind.Torus.MajorRadius, kind.Torus.MinorRadius}
	case *wire.Shape_Nurbs:
		return Nurbs{convert(kind.Nurbs.Patches, decodePatch), kind.Nurbs.Solid}
	case *wire.Shape_Implicit:
		return Implicit{convert(kind.Implicit.Terms, decodeTerm), decodeVec3(kind.Implicit.HalfExtents)}
	}
	return nil
}

func decodePart(in *wire.Part) Part {
	return Part{ShapeID(in.Shape), decodePose(in.Pose), in.Material}
}

func decodePatch(in *wire.NurbsPatch) NurbsPatch {
	return NurbsPatch{in.DegreeU, in.DegreeV, in.CountU, in.CountV, in.KnotsU, in.KnotsV,
		recast[DVec3](in.Points), in.Weights}
}

func decodeTerm(in *wire.Term) Term { return Term{in.Coefficient, in.X, in.Y, in.Z} }

func decodeShapeInfo(in *wire.ShapeInfo) *ShapeInfo {
	return &ShapeInfo{decodeVec3(in.BoundsMin), decodeVec3(in.BoundsMax), in.Triangles,
		in.MemoryBytes, in.Warnings}
}
