package collide

import "collide/internal/wire"

// A decoder checks that a result's columns fit together and fit the request, so that indexing one by
// another cannot panic, and hands them over as they are. After a fault, what it gives is of no use.
type decoder struct{ fault error }

func (d *decoder) expect(what string, got, want int) {
	if got != want && d.fault == nil {
		d.fault = fail(CodeBadResponse, "the server sent %d for %s, where %d were due", got, what, want)
	}
}

func (d *decoder) expectBelow(what string, rows []uint32, count int) {
	for _, row := range rows {
		if uint64(row) >= uint64(count) && d.fault == nil {
			d.fault = fail(CodeBadResponse, "the server sent row %d in %s, of only %d", row, what, count)
		}
	}
}

func (d *decoder) sites(in *wire.Sites, count int) Sites {
	if len(in.GetFeatures()) == 0 {
		return Sites{}
	}
	d.expect("sites.features", len(in.Features), count)
	d.expect("sites.parts", len(in.Parts), count)
	d.expect("sites.elements", len(in.Elements), count)
	d.expect("sites.materials", len(in.Materials), count)
	d.expect("sites.uv", len(in.Uv), 2*count)
	features := recast[Feature](in.Features)
	for i, feature := range features {
		if feature < FeatureVertex || feature > FeatureFace {
			features[i] = FeatureUnspecified
		}
	}
	return Sites{features, in.Parts, in.Elements, in.Materials, recast[[2]float32](in.Uv)}
}

func (d *decoder) manifolds(in *wire.Manifolds, contactCount int) Manifolds {
	if in == nil {
		return Manifolds{}
	}
	count := len(in.Rows)
	d.expect("manifolds.points", len(in.Points), 3*count)
	d.expect("manifolds.normals", len(in.Normals), 3*count)
	d.expect("manifolds.distances", len(in.Distances), count)
	d.expectBelow("manifolds.rows", in.Rows, contactCount)
	return Manifolds{in.Rows, recast[DVec3](in.Points), recast[Vec3](in.Normals), in.Distances}
}

func (d *decoder) curve(in *wire.Curve, contactCount int) Curve {
	points := recast[DVec3](in.Points)
	d.expect("curves.points", len(in.Points), 3*len(points))
	d.expectBelow("curves.row", []uint32{in.Row}, contactCount)
	return Curve{in.Row, points, in.Closed}
}

func (d *decoder) contacts(in *wire.Contacts) Contacts {
	if in == nil {
		return Contacts{}
	}
	count := len(in.A)
	d.expect("contacts.b", len(in.B), count)
	d.expect("contacts.events", len(in.Events), count)
	d.expect("contacts.times", len(in.Times), count)
	d.expect("contacts.distances", len(in.Distances), count)
	d.expect("contacts.normals", len(in.Normals), 3*count)
	d.expect("contacts.points", len(in.Points), 3*count)
	out := Contacts{in.A, in.B, recast[Event](in.Events), in.Times, in.Distances,
		recast[Vec3](in.Normals), recast[DVec3](in.Points), d.sites(in.OnA, count),
		d.sites(in.OnB, count), d.manifolds(in.Manifolds, count),
		convert(in.Curves, func(curve *wire.Curve) Curve { return d.curve(curve, count) })}
	for _, event := range out.Events {
		if !event.known() && d.fault == nil {
			return out.subset(knownRows(out.Events))
		}
	}
	return out
}

func (e Event) known() bool { return e >= EventBegin && e <= EventLost }

func knownRows(events []Event) (rows []int) {
	for row, event := range events {
		if event.known() {
			rows = append(rows, row)
		}
	}
	return rows
}

func (d *decoder) hits(in *wire.Hits) Hits {
	if in == nil {
		return Hits{}
	}
	count, measured := len(in.Rows), len(in.Rows)
	if len(in.Distances) == 0 {
		measured = 0
	}
	d.expect("hits.bodies", len(in.Bodies), count)
	d.expect("hits.distances", len(in.Distances), measured)
	d.expect("hits.points", len(in.Points), 3*measured)
	d.expect("hits.normals", len(in.Normals), 3*measured)
	return Hits{in.Rows, in.Bodies, in.Distances, recast[DVec3](in.Points), recast[Vec3](in.Normals),
		d.sites(in.Sites, count), in.Truncated}
}

func decodeRejection(in *wire.Rejection) Rejection {
	if in.Error == nil {
		return Rejection{in.Field, in.Row, fail(CodeInternal, "the server gave no reason")}
	}
	return Rejection{in.Field, in.Row, decodeError(in.Error)}
}

func (d *decoder) answer(in *wire.Answer) Answer {
	return Answer{decodeError(in.GetError()), d.hits(in.GetHits()), d.contacts(in.GetContacts()),
		convert(in.Rejections, decodeRejection), decodeVec3(in.Separation)}
}

func (d *decoder) moves(in *wire.MoveResults) MoveResults {
	if in == nil {
		return MoveResults{}
	}
	count := len(in.Ground)
	d.expect("moves.positions", len(in.Positions), 3*count)
	d.expect("moves.ground_normals", len(in.GroundNormals), 3*count)
	hits := d.hits(in.Hits)
	d.expectBelow("moves.hits", hits.Rows, count)
	return MoveResults{recast[DVec3](in.Positions), in.Ground, recast[Vec3](in.GroundNormals), hits}
}

func (d *decoder) tickResult(in *wire.TickResult) *TickResult {
	return &TickResult{in.Number, d.contacts(in.Contacts), d.moves(in.Moves),
		convert(in.Answers, d.answer), convert(in.Rejections, decodeRejection),
		decodeError(in.Overflow), in.ComputeMicroseconds}
}

// An outline is what an answer has to fit, once its query is gone.
type outline struct {
	rows           int
	pair, measured bool
}

func outlineOf(query *wire.Query) outline {
	coordinates := len(query.GetRays().GetOrigins()) +
		len(query.GetSweeps().GetStarts().GetPositions()) +
		len(query.GetOverlaps().GetPoses().GetPositions())
	return outline{coordinates / 3, query.GetPair() != nil, query.Pick != wire.Pick_PICK_ANY}
}

func (d *decoder) expectAnswers(answers []Answer, asked []outline) {
	d.expect("answers", len(answers), len(asked))
	for i := 0; i < len(answers) && d.fault == nil; i++ {
		answer, query := &answers[i], asked[i]
		d.expectBelow("hits.rows", answer.Hits.Rows, query.rows)
		d.expectBelow("hits.truncated", answer.Hits.Truncated, query.rows)
		if query.measured {
			d.expect("hits.distances", len(answer.Hits.Distances), answer.Hits.Len())
		}
		if query.pair && answer.Err == nil && len(answer.Rejections) == 0 {
			d.expect("a pair's rows", answer.Contacts.Len(), 1)
		}
	}
}
