package collide

import "collide/internal/wire"

// A Shape is a ShapeID or one of the descriptions in this package. Primitives are solid and centred
// on the origin, with their axis along Y.
type Shape interface {
	// The message shares no memory with the shape, so it can be kept for a rebuild.
	encodeShape() *wire.Shape
}

// A ShapeID is the shape that was registered under it.
type ShapeID uint64

// A Sphere of radius 0 is a point.
type Sphere struct{ Radius float32 }

// A Box reaches HalfExtents each way.
type Box struct{ HalfExtents Vec3 }

// A Capsule's HalfHeight is that of its straight part.
type Capsule struct{ Radius, HalfHeight float32 }

// A Cylinder reaches HalfHeight each way.
type Cylinder struct{ Radius, HalfHeight float32 }

// A Cone has its base at -HalfHeight.
type Cone struct{ Radius, HalfHeight float32 }

// An Ellipsoid has a radius along each axis.
type Ellipsoid struct{ Radii Vec3 }

// A Hull is the convex hull of any points.
type Hull struct{ Points []Vec3 }

// A Mesh is any triangles, concave or open. Both sides collide.
type Mesh struct {
	Vertices  []Vec3
	Indices   []uint32 // 3 a triangle.
	Solid     bool     // The inside counts too. The mesh must be closed.
	Materials []uint32 // Optional; 1 a triangle.
}

// A Heightfield has sample (column, row) at (column * SpacingX, height, row * SpacingZ).
type Heightfield struct {
	Columns, Rows      uint32
	SpacingX, SpacingZ float32
	Heights            []float32 // Row after row.
	Holes              []uint32  // Cells left out, as row * (Columns - 1) + column.
	Materials          []uint32  // Optional; 1 a cell.
	FlipDiagonals      bool
}

// A Compound is registered shapes that move as one.
type Compound struct{ Parts []Part }

// A Part is one shape of a Compound.
type Part struct {
	Shape    ShapeID
	Pose     Pose
	Material uint32 // Reported where the shape has no materials of its own.
}

// Scaled is another shape stretched or mirrored, without a copy of its data.
type Scaled struct {
	Shape ShapeID
	Scale Vec3
}

// A Torus has a tube of MinorRadius, whose middle is MajorRadius from the axis.
type Torus struct{ MajorRadius, MinorRadius float32 }

// Nurbs is a curved surface.
type Nurbs struct {
	Patches []NurbsPatch
	Solid   bool // The patches enclose a volume, and it counts.
}

// A NurbsPatch is one piece of Nurbs.
type NurbsPatch struct {
	DegreeU, DegreeV uint32
	CountU, CountV   uint32
	KnotsU, KnotsV   []float64 // Count + degree + 1 of each.
	Points           []DVec3   // Not multiplied by the weights; v runs fastest.
	Weights          []float64 // Optional; 1 a point.
}

// Implicit is the solid where the sum of the terms is at most 0, cut to a box around the origin.
type Implicit struct {
	Terms       []Term
	HalfExtents Vec3
}

// A Term is a coefficient times a power of each coordinate.
type Term struct {
	Coefficient float64
	X, Y, Z     uint32
}

// ShapeInfo describes a shape as the server built it.
type ShapeInfo struct {
	BoundsMin, BoundsMax   Vec3
	Triangles, MemoryBytes uint64
	Warnings               []string // What was repaired.
}
