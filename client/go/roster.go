package collide

// A roster holds the contacts that the game has been told of. A world that was built again may differ
// a little, since a contact lasts until twice as far apart as it began; the roster turns those
// differences into events.
type roster struct {
	penetrating map[pairKey]bool // Has each pair in contact.
	corrections []Contact        // They belong ahead of their pairs' rows in the next tick.
}

type pairKey struct{ a, b uint64 }

func newRoster() roster { return roster{penetrating: map[pairKey]bool{}} }

func (r *roster) follow(rows *Contacts) {
	for i, event := range rows.Events {
		switch pair := (pairKey{rows.A[i], rows.B[i]}); event {
		case EventBegin, EventPenetrate, EventEmerge:
			r.penetrating[pair] = event == EventPenetrate
		case EventEnd, EventLost:
			delete(r.penetrating, pair)
		}
	}
}

// reconcile works out the corrections from all the events of the new world so far.
func (r *roster) reconcile(ticks []Contacts) {
	present, first := newRoster(), map[pairKey]Contact{}
	for i := range ticks {
		rows := &ticks[i]
		present.follow(rows)
		for row := rows.Len() - 1; row >= 0; row-- {
			first[pairKey{rows.A[row], rows.B[row]}] = rows.At(row)
		}
	}
	r.corrections = nil
	add := func(contact Contact, event Event) {
		contact.Event = event
		r.corrections = append(r.corrections, contact)
	}
	for pair := range r.penetrating {
		if _, lasts := present.penetrating[pair]; !lasts {
			add(Contact{A: pair.a, B: pair.b}, EventEnd)
		}
	}
	for pair, deep := range present.penetrating {
		wasDeep, known := r.penetrating[pair]
		if !known {
			add(first[pair], EventBegin)
		}
		if deep && !wasDeep {
			add(first[pair], EventPenetrate)
		} else if wasDeep && !deep {
			add(first[pair], EventEmerge)
		}
	}
}

// correct adds the corrections to a tick's rows, and forgets them.
func (r *roster) correct(rows *Contacts, withSites bool) {
	rows.prepend(r.corrections, withSites)
	r.corrections = nil
}
