package collide

import (
	"sync"
	"sync/atomic"

	"collide/internal/wire"
)

type requestKind int

const (
	kindOpen requestKind = iota
	kindClose
	kindGetStatus
	kindRegisterShape
	kindReleaseShape
	kindTick
	kindAsk
	kindSubscribe
)

// A request is kept until it is answered, so that it can be sent again. It borrows nothing.
type request struct {
	id    uint64
	kind  requestKind
	frame []byte

	// What is needed to check and follow the response, by kind.
	open    *wire.Open
	shapeID uint64
	shape   *wire.Shape
	tick    *tickRecord
	asked   []outline

	// Set by whichever comes first: the response, or a caller that stops waiting for good.
	decided atomic.Bool

	done   chan struct{} // Closed once one of the next two is set.
	result any
	err    error
}

// A tickRecord is the part of a tick that changes the world. They are recycled, with their frames.
type tickRecord struct {
	number     uint64
	sites      bool
	remove     []uint64
	put        []*wire.Body
	transforms Transforms // Without the spins and teleports, which leave no trace.
	moves      []uint64
	frame      []byte
}

var tickRecords = sync.Pool{New: func() any { return new(tickRecord) }}

func recordTick(tick *Tick, put []*wire.Body) *tickRecord {
	record := tickRecords.Get().(*tickRecord)
	from, to := &tick.Transforms, &record.transforms
	record.number, record.sites, record.put = tick.Number, tick.Detail.Sites, put
	record.remove = append(record.remove[:0], tick.Remove...)
	to.IDs = append(to.IDs[:0], from.IDs...)
	to.Positions = append(to.Positions[:0], from.Positions...)
	to.Rotations = append(to.Rotations[:0], from.Rotations...)
	record.moves = append(record.moves[:0], tick.Moves.IDs...)
	return record
}

// decode gives what a response that is no refusal holds.
func (r *request) decode(response *wire.Response) (any, error) {
	var d decoder
	switch {
	case r.kind == kindOpen && response.GetOpened() != nil:
		return decodeOpened(response.GetOpened()), nil
	case r.kind == kindGetStatus && response.GetStatus() != nil:
		return decodeStatus(response.GetStatus()), nil
	case r.kind == kindRegisterShape && response.GetShapeInfo() != nil:
		return decodeShapeInfo(response.GetShapeInfo()), nil
	case r.kind == kindTick && response.GetTickResult() != nil:
		result := d.tickResult(response.GetTickResult())
		d.expect("moves", len(result.Moves.Ground), len(r.tick.moves))
		d.expectAnswers(result.Answers, r.asked)
		return result, d.fault
	case r.kind == kindAsk && response.GetAnswers() != nil:
		in := response.GetAnswers()
		answers := &Answers{in.Tick, convert(in.Answers, d.answer)}
		d.expectAnswers(answers.Answers, r.asked)
		return answers, d.fault
	case (r.kind == kindClose || r.kind == kindReleaseShape || r.kind == kindSubscribe) &&
		response.GetDone() != nil:
		return nil, nil
	}
	return nil, fail(CodeBadResponse, "the server answered request %d with the wrong kind of message",
		r.id)
}

func (r *request) finish(result any, err error) {
	if r.tick != nil {
		r.tick.put, r.tick.frame = nil, emptied(r.frame)
		tickRecords.Put(r.tick)
	}
	r.tick, r.frame, r.shape = nil, nil, nil
	r.result, r.err = result, err
	close(r.done)
}
