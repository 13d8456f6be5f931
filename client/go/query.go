package collide

import "collide/internal/wire"

// A Query is one question, or a batch of like ones.
type Query struct {
	Kind    QueryKind
	Filter  Filter
	Rewind  Rewind
	Pick    Pick
	MaxHits uint32 // A row, with PickAll. 0 is the server's limit.
}

// A QueryKind is Rays, Sweeps, Overlaps, Pair or Touching.
type QueryKind interface {
	encodeInto(*wire.Query)
}

// Pick says which hits of a row are wanted.
type Pick int32

// The kinds of Pick.
const (
	PickClosest Pick = iota
	PickAny          // Fastest; fills only Hits.Rows and Hits.Bodies.
	PickAll          // The first hit on each body.
)

// A Filter hides bodies from a query.
type Filter struct {
	IgnoreLayers uint64 // Bit i stands for layer i.
	IgnoreBodies []uint64
	IgnoreGroups []uint32 // Optional; 1 a ray, sweep or overlap.
	Sensors      bool     // Hit sensors too.
}

// Rewind is the world of FromTick, blended toward ToTick if that is not 0. All zeros is now.
type Rewind struct {
	FromTick, ToTick uint64
	Blend            float32
}

// Rays are parallel columns.
type Rays struct {
	Origins    []DVec3
	Directions []Vec3    // Of any length but 0.
	Lengths    []float32 // Optional.
}

// Add appends a ray.
func (r *Rays) Add(origin DVec3, direction Vec3, length float32) {
	r.Origins = append(r.Origins, origin)
	r.Directions = append(r.Directions, direction)
	r.Lengths = append(r.Lengths, length)
}

// Reset empties the columns, and keeps their memory.
func (r *Rays) Reset() { *r = Rays{r.Origins[:0], r.Directions[:0], r.Lengths[:0]} }

// Sweeps send a shape from each start to its end, as a body travels.
type Sweeps struct {
	Shape        Shape
	Starts, Ends Poses
}

// Overlaps find the bodies within MaxDistance of a shape at each pose.
type Overlaps struct {
	Shape       Shape
	Poses       Poses
	MaxDistance float32
}

// A Pair is two shapes, however far apart. It is answered by one EventStay row.
type Pair struct {
	A, B       Operand
	Detail     Detail
	Separation bool
}

// An Operand is a body of the world or, if Body is 0, a shape at a pose.
type Operand struct {
	Body  uint64
	Shape Shape
	Pose  Pose
}

// Touching gives the present contacts of these bodies, or of all if there are none.
type Touching struct {
	Bodies []uint64
	Detail Detail
}

// An Answer belongs to one Query.
type Answer struct {
	Err        error    // Why this query alone failed, if it did.
	Hits       Hits     // For Rays, Sweeps and Overlaps.
	Contacts   Contacts // For Pair and Touching.
	Rejections []Rejection
	Separation Vec3 // If a Pair asked for it: a short translation of B that clears A.
}

// Answers are about the world as a tick left it.
type Answers struct {
	Tick    uint64
	Answers []Answer // One for each query.
}
