package collide_test

import (
	"context"
	"net"
	"testing"
	"time"

	"collide"
	"collide/internal/wire"
)

func tickResponse(result *wire.TickResult) *wire.Response {
	return &wire.Response{Kind: &wire.Response_TickResult{TickResult: result}}
}

func contacts(events ...wire.Event) *wire.Contacts {
	count := len(events)
	rows := &wire.Contacts{Events: events, Times: make([]float32, count),
		Distances: make([]float32, count), Normals: make([]float32, 3*count),
		Points: make([]float64, 3*count)}
	for i := range events {
		rows.A, rows.B = append(rows.A, 1), append(rows.B, uint64(i+2))
	}
	return rows
}

func TestATickOutlastsATimeout(t *testing.T) {
	release := make(chan struct{})
	slow := mock(t, func(*wire.Request) *wire.Response {
		<-release
		return tickResponse(&wire.TickResult{Number: 1})
	})
	pending := connect(t, slow, &collide.Options{Timeout: 20 * time.Millisecond}).SendTick(&collide.Tick{})
	wantCode(t, errorOf(pending.Wait(ctx)), collide.CodeTimeout)
	// A context's deadline takes the place of the option.
	longer, cancel := context.WithTimeout(ctx, 60*time.Millisecond)
	defer cancel()
	wantEqual(t, errorOf(pending.Wait(longer)), context.DeadlineExceeded)
	close(release)
	patient, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	wantEqual(t, must(pending.Wait(patient)).Number, uint64(1))
}

func TestAnEndedContextSendsNothing(t *testing.T) {
	client := open(t, address, collide.OpenOptions{})
	ended, cancel := context.WithCancel(ctx)
	cancel()
	wantEqual(t, errorOf(client.Tick(ended, &collide.Tick{})), context.Canceled)
	wantEqual(t, client.Close(ended, true), context.Canceled)
	wantEqual(t, put(client).Number, uint64(1))
}

func TestWhatIsNewerIsSkipped(t *testing.T) {
	newer := listen(t, func(conn net.Conn) {
		readMessage(conn, new(wire.Request))
		writeMessage(conn, &wire.Response{})
		rows := contacts(99, wire.Event_EVENT_BEGIN)
		rows.Curves = []*wire.Curve{{Row: 0}, {Row: 1, Closed: true}}
		response := tickResponse(&wire.TickResult{Contacts: rows, Overflow: &wire.Error{Code: 99}})
		response.Id = 1
		response.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1})
		writeMessage(conn, response)
	})
	result := put(connect(t, newer, nil))
	wantEqual(t, events(result), "1-3 begin")
	wantEqual(t, result.Contacts.Curves, []collide.Curve{{Row: 0, Closed: true}})
	wantCode(t, result.Overflow, collide.CodeInternal)
}

func TestABadResponseEndsTheConnection(t *testing.T) {
	var tick collide.Tick
	tick.Query(collide.Query{Pick: collide.PickAny,
		Kind: collide.Rays{Origins: make([]collide.DVec3, 1), Directions: make([]collide.Vec3, 1)}})
	hits := func(r *wire.Response) *wire.Hits { return r.GetTickResult().Answers[0].GetHits() }
	for name, spoil := range map[string]func(*wire.Response){
		"":                 func(*wire.Response) {},
		"another id":       func(r *wire.Response) { r.Id = 9 },
		"another kind":     func(r *wire.Response) { r.Kind = &wire.Response_Done{Done: &wire.Done{}} },
		"a short column":   func(r *wire.Response) { r.GetTickResult().Contacts.Normals = nil },
		"a missing answer": func(r *wire.Response) { r.GetTickResult().Answers = nil },
		"a hit of no ray":  func(r *wire.Response) { hits(r).Rows[0] = 1 },
		"a hit of no body": func(r *wire.Response) { hits(r).Bodies = nil },
		"too long a frame": func(r *wire.Response) { hits(r).Truncated = make([]uint32, 1000) },
		"a curve of no row": func(r *wire.Response) {
			r.GetTickResult().Contacts.Curves = []*wire.Curve{{Row: 1}}
		},
		"a move too many": func(r *wire.Response) {
			r.GetTickResult().Moves = &wire.MoveResults{Positions: make([]float64, 3),
				Ground: []uint64{0}, GroundNormals: make([]float32, 3)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := &wire.Answer_Hits{Hits: &wire.Hits{Rows: []uint32{0}, Bodies: []uint64{1}}}
			response := tickResponse(&wire.TickResult{Contacts: contacts(wire.Event_EVENT_BEGIN),
				Answers: []*wire.Answer{{Kind: found}}})
			spoil(response)
			server := mock(t, func(*wire.Request) *wire.Response { return response })
			client := connect(t, server, &collide.Options{MaxBufferBytes: 1000})
			_, err := client.Tick(ctx, &tick)
			if name == "" {
				wantEqual(t, err, nil)
				return
			}
			wantCode(t, err, collide.CodeBadResponse)
			wantCode(t, errorOf(client.Ask(ctx)), collide.CodeDisconnected, collide.CodeBadResponse)
		})
	}
}
