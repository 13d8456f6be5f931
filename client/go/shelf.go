package collide

import (
	"sort"

	"collide/internal/wire"
)

// A shelf holds a world's registered shapes by id. Shapes name each other by ids that may since have
// been released or reused, so here they point at each other instead.
type shelf map[uint64]*keptShape

type keptShape struct {
	id      uint64 // 0 if it was given inline. The shelf may no longer have it under this.
	content *wire.Shape
	parts   []*keptShape // In the order of partIDs.
}

// partIDs gives the places where a shape names others.
func partIDs(content *wire.Shape) []*uint64 {
	switch kind := content.GetKind().(type) {
	case *wire.Shape_Id:
		return []*uint64{&kind.Id}
	case *wire.Shape_Scaled:
		return []*uint64{&kind.Scaled.Shape}
	case *wire.Shape_Compound:
		return convert(kind.Compound.Parts, func(part *wire.Part) *uint64 { return &part.Shape })
	}
	return nil
}

// hold keeps the content, or gives nil if a shape that it names is missing.
func (s shelf) hold(content *wire.Shape) *keptShape {
	held := &keptShape{content: content}
	for _, id := range partIDs(content) {
		if s[*id] == nil {
			return nil
		}
		held.parts = append(held.parts, s[*id])
	}
	return held
}

func (s shelf) register(id uint64, content *wire.Shape) bool {
	if s[id] != nil {
		return true
	}
	held := s.hold(content)
	if held != nil {
		held.id, s[id] = id, held
	}
	return held != nil
}

// A shapePlan registers parts before the shapes that use them.
type shapePlan struct {
	registrations []*wire.RegisterShape
	spareIDs      []uint64 // Lent to shapes that were released but are in use.

	shelf  shelf
	sentAs map[*keptShape]uint64
}

func (s shelf) plan() *shapePlan {
	ids := make([]uint64, 0, len(s))
	for id := range s {
		ids = append(ids, id)
	}
	sort.Slice(ids, func(i, j int) bool { return ids[i] < ids[j] })
	plan := &shapePlan{shelf: s, sentAs: map[*keptShape]uint64{}}
	for _, id := range ids {
		plan.include(s[id])
	}
	return plan
}

// describe includes a shape's parts, and gives its content with the ids that they will have.
func (p *shapePlan) describe(shape *keptShape) *wire.Shape {
	for i, id := range partIDs(shape.content) {
		*id = p.include(shape.parts[i])
	}
	return shape.content
}

func (p *shapePlan) include(shape *keptShape) uint64 {
	if id, included := p.sentAs[shape]; included {
		return id
	}
	content, id := p.describe(shape), shape.id
	if p.shelf[id] != shape {
		id = p.lendID()
	}
	p.sentAs[shape] = id
	p.registrations = append(p.registrations, &wire.RegisterShape{Id: id, Shape: content})
	return id
}

func (p *shapePlan) lendID() uint64 {
	id := uint64(1)
	if count := len(p.spareIDs); count > 0 {
		id = p.spareIDs[count-1] + 1
	}
	for p.shelf[id] != nil {
		id++
	}
	p.spareIDs = append(p.spareIDs, id)
	return id
}
