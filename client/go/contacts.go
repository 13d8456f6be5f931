package collide

import (
	"sort"

	"collide/internal/wire"
)

// An Event is what happened to a pair of bodies.
type Event int32

// The kinds of Event.
const (
	EventBegin     Event = iota + 1 // Came into contact; the row shows the first such moment.
	EventImpact                     // Already in contact, and touched another surface.
	EventPenetrate                  // Newly deeper than the world's penetration depth.
	EventEmerge                     // No longer that deep, but still in contact.
	EventStay                       // In contact at the end of the tick; only with Detail.Stay.
	EventEnd                        // Every EventBegin is followed by one EventEnd or EventLost.
	EventLost                       // Ended because a body was removed or filtered out.
)

// String gives the protocol's name in lower case, such as "begin".
func (e Event) String() string { return plainName(wire.Event(e), "EVENT_") }

// A Feature is the kind of place on a shape.
type Feature int32

// The kinds of Feature.
const (
	FeatureUnspecified Feature = iota
	FeatureVertex
	FeatureEdge
	FeatureFace
)

// String gives the protocol's name in lower case, such as "edge".
func (f Feature) String() string { return plainName(wire.Feature(f), "FEATURE_") }

// Contacts are parallel columns, sorted by A and then B, with A < B. One pair's rows are in the order
// that they happened.
type Contacts struct {
	A, B      []uint64
	Events    []Event
	Times     []float32 // 0 is the last tick, 1 is this one.
	Distances []float32 // The gap, or minus the depth.
	Normals   []Vec3    // From A to B.
	Points    []DVec3   // On A. The point on B is point + distance * normal.
	OnA, OnB  Sites
	Manifolds Manifolds
	Curves    []Curve
}

// A Contact is one row of Contacts.
type Contact struct {
	A, B           uint64
	Event          Event
	Time, Distance float32
	Normal         Vec3
	Point          DVec3
	OnA, OnB       Site
}

// Len gives the number of rows.
func (c *Contacts) Len() int { return len(c.A) }

// At gives a row, with zeros for what was not sent.
func (c *Contacts) At(i int) Contact {
	return Contact{c.A[i], c.B[i], c.Events[i], c.Times[i], c.Distances[i], c.Normals[i], c.Points[i],
		c.OnA.At(i), c.OnB.At(i)}
}

// Sites are parallel columns that say where on a shape each row lies. They are empty if not sent.
type Sites struct {
	Features  []Feature
	Parts     []uint32 // The index in the outermost compound.
	Elements  []uint32 // The triangle, cell or patch as uploaded.
	Materials []uint32
	UV        [][2]float32 // A triangle's second and third weight, or a patch's parameters.
}

// A Site is one row of Sites.
type Site struct {
	Feature                 Feature
	Part, Element, Material uint32
	U, V                    float32
}

// At gives a row, or zeros if sites were not sent.
func (s *Sites) At(i int) Site {
	uv := at(s.UV, i)
	return Site{at(s.Features, i), at(s.Parts, i), at(s.Elements, i), at(s.Materials, i), uv[0], uv[1]}
}

// Manifolds are parallel columns, with up to four points for each region where a pair touches.
type Manifolds struct {
	Rows      []uint32 // The row of Contacts that each point belongs to.
	Points    []DVec3
	Normals   []Vec3
	Distances []float32
}

// A Curve is a line along which the surfaces of a penetrating pair cross.
type Curve struct {
	Row    uint32
	Points []DVec3
	Closed bool
}

// Hits are parallel columns, sorted by row, then distance, then body. A row that hit nothing does not
// appear.
type Hits struct {
	Rows      []uint32 // Which ray, sweep, overlap or move.
	Bodies    []uint64
	Distances []float32 // Rays: metres. Sweeps: a fraction. Overlaps: the gap, or minus the depth.
	Points    []DVec3   // On the body.
	Normals   []Vec3    // From the body toward the ray or shape.
	Sites     Sites
	Truncated []uint32 // Rows that had more than MaxHits.
}

// A Hit is one entry of Hits.
type Hit struct {
	Row      uint32
	Body     uint64
	Distance float32
	Point    DVec3
	Normal   Vec3
	Site     Site
}

// Len gives the number of hits.
func (h *Hits) Len() int { return len(h.Rows) }

// At gives a hit, with zeros for what was not sent.
func (h *Hits) At(i int) Hit {
	return Hit{h.Rows[i], h.Bodies[i], at(h.Distances, i), at(h.Points, i), at(h.Normals, i),
		h.Sites.At(i)}
}

// prepend puts events from before this tick ahead of their pairs' rows, at time 0 and without sites.
func (c *Contacts) prepend(earlier []Contact, withSites bool) {
	if len(earlier) == 0 {
		return
	}
	own := c.Len()
	order := make([]int, 0, own+len(earlier))
	for _, row := range earlier {
		order = append(order, c.Len())
		c.A, c.B = append(c.A, row.A), append(c.B, row.B)
		c.Events = append(c.Events, row.Event)
		c.Times = append(c.Times, 0)
		c.Distances = append(c.Distances, row.Distance)
		c.Normals = append(c.Normals, row.Normal)
		c.Points = append(c.Points, row.Point)
	}
	for row := 0; row < own; row++ {
		order = append(order, row)
	}
	sort.SliceStable(order, func(i, j int) bool {
		left, right := order[i], order[j]
		if c.A[left] != c.A[right] {
			return c.A[left] < c.A[right]
		}
		return c.B[left] < c.B[right]
	})
	if withSites {
		c.OnA.pad(c.Len())
		c.OnB.pad(c.Len())
	}
	*c = c.subset(order)
}

// subset gives those rows in that order, with the manifolds and curves that belong to them.
func (c *Contacts) subset(rows []int) Contacts {
	out := Contacts{
		A:         gather(c.A, rows),
		B:         gather(c.B, rows),
		Events:    gather(c.Events, rows),
		Times:     gather(c.Times, rows),
		Distances: gather(c.Distances, rows),
		Normals:   gather(c.Normals, rows),
		Points:    gather(c.Points, rows),
		OnA:       c.OnA.subset(rows),
		OnB:       c.OnB.subset(rows),
	}
	newRows := make(map[uint32]uint32, len(rows))
	for now, was := range rows {
		newRows[uint32(was)] = uint32(now)
	}
	from, to := &c.Manifolds, &out.Manifolds
	for i, was := range from.Rows {
		if now, kept := newRows[was]; kept {
			*to = Manifolds{append(to.Rows, now), append(to.Points, from.Points[i]),
				append(to.Normals, from.Normals[i]), append(to.Distances, from.Distances[i])}
		}
	}
	for _, curve := range c.Curves {
		if now, kept := newRows[curve.Row]; kept {
			out.Curves = append(out.Curves, Curve{now, curve.Points, curve.Closed})
		}
	}
	return out
}

func (s *Sites) subset(rows []int) Sites {
	return Sites{gather(s.Features, rows), gather(s.Parts, rows), gather(s.Elements, rows),
		gather(s.Materials, rows), gather(s.UV, rows)}
}

func (s *Sites) pad(length int) {
	*s = Sites{padded(s.Features, length), padded(s.Parts, length), padded(s.Elements, length),
		padded(s.Materials, length), padded(s.UV, length)}
}
