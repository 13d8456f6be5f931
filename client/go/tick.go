package collide

// Motion says how a body is tested.
type Motion int32

// The kinds of Motion.
const (
	MotionSwept    Motion = iota // The whole path between two ticks is tested.
	MotionDiscrete               // Only the pose at each tick is, unless the other body is swept.
	MotionStatic
)

// A Body is tested against another unless both are static, they share a group, or either ignores the
// other's layer.
type Body struct {
	ID           uint64
	Shape        Shape
	Pose         Pose
	Motion       Motion
	Layer        uint32     // 0 to 63.
	IgnoreLayers uint64     // Bit i stands for layer i.
	Group        uint32     // 0 is no group.
	Sensor       bool       // Reports contacts, but stops no character or query.
	Character    *Character // Optional; lets Moves drive this body.
}

// A Character slides, steps and rides platforms.
type Character struct {
	StepHeight   float32 // The highest ledge that it steps onto.
	MaxSlope     float32 // The steepest ground that it walks up. 0 means 50 degrees.
	SnapDistance float32 // How far it follows ground that drops away.
	Skin         float32 // The gap that it keeps. 0 means 0.01.
}

// Transforms are parallel columns. Bodies that they do not name stay where they are.
type Transforms struct {
	IDs       []uint64
	Positions []DVec3
	Rotations []Quat   // Optional; without them, bodies keep theirs.
	Spins     []Vec3   // Optional; axis times angle, for half a circle or more.
	Teleports []uint64 // Of IDs, those that jump.
}

// Moves are parallel columns.
type Moves struct {
	IDs           []uint64
	Displacements []Vec3 // Gravity included.
}

// Detail says which optional parts of Contacts to fill.
type Detail struct{ Stay, Sites, Manifolds, Curves bool }

// A Tick is one step of a world. Its fields are applied in this order, and contacts are found between
// Moves and Queries. Fill them directly or with the methods, and Reset it for the next step.
type Tick struct {
	Number     uint64 // Greater than the last. 0 takes the next.
	Remove     []uint64
	Put        []Body
	Transforms Transforms
	Moves      Moves
	Queries    []Query
	Detail     Detail
}

// Reset empties the tick, and keeps its Detail and its memory.
func (t *Tick) Reset() {
	moved := &t.Transforms
	*t = Tick{
		Remove: t.Remove[:0],
		Put:    t.Put[:0],
		Transforms: Transforms{moved.IDs[:0], moved.Positions[:0], moved.Rotations[:0],
			moved.Spins[:0], moved.Teleports[:0]},
		Moves:   Moves{t.Moves.IDs[:0], t.Moves.Displacements[:0]},
		Queries: t.Queries[:0],
		Detail:  t.Detail,
	}
}

// RemoveBody takes a body out of the world.
func (t *Tick) RemoveBody(id uint64) { t.Remove = append(t.Remove, id) }

// PutBody adds a body, or replaces and teleports the one with its id. A transform in the same tick
// sweeps on from there.
func (t *Tick) PutBody(body Body) { t.Put = append(t.Put, body) }

// Transform sends a body to a pose in a straight line, while it turns the short way round. To leave
// every rotation as it is, fill only the IDs and Positions of Transforms instead.
func (t *Tick) Transform(id uint64, to Pose) {
	moved := &t.Transforms
	moved.IDs = append(moved.IDs, id)
	moved.Positions = append(moved.Positions, to.Position)
	moved.Rotations = append(moved.Rotations, to.Rotation.orIdentity())
	if len(moved.Spins) > 0 {
		moved.Spins = append(moved.Spins, Vec3{})
	}
}

// Spin is Transform for a turn of half a circle or more, given as a world axis times an angle.
func (t *Tick) Spin(id uint64, to Pose, spin Vec3) {
	t.Transform(id, to)
	moved := &t.Transforms
	moved.Spins = padded(moved.Spins, len(moved.IDs))
	moved.Spins[len(moved.IDs)-1] = spin
}

// Teleport makes a body jump to a pose, and touch nothing on the way.
func (t *Tick) Teleport(id uint64, to Pose) {
	t.Transform(id, to)
	t.Transforms.Teleports = append(t.Transforms.Teleports, id)
}

// Move walks a character, and returns its row in the result's Moves.
func (t *Tick) Move(id uint64, displacement Vec3) int {
	t.Moves.IDs = append(t.Moves.IDs, id)
	t.Moves.Displacements = append(t.Moves.Displacements, displacement)
	return len(t.Moves.IDs) - 1
}

// Query asks about the world as this tick leaves it, and returns its index in the result's Answers.
func (t *Tick) Query(query Query) int {
	t.Queries = append(t.Queries, query)
	return len(t.Queries) - 1
}

// A TickResult says what happened in a tick.
type TickResult struct {
	Number              uint64
	Contacts            Contacts
	Moves               MoveResults
	Answers             []Answer // One for each query.
	Rejections          []Rejection
	Overflow            error // Set if there were too many pairs, so that contacts were not updated.
	ComputeMicroseconds uint32
}

// MoveResults are parallel columns, with a row for each move.
type MoveResults struct {
	Positions     []DVec3
	Ground        []uint64 // The body stood on, or 0.
	GroundNormals []Vec3
	Hits          Hits // What each one bumped into.
}
