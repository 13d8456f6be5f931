package collide

import "collide/internal/wire"

// A keeper follows the accepted requests, and holds what it would take to carry on over another
// connection. The zero value is no world.
type keeper struct {
	open               *wire.Open // The request that opened the world.
	openedBy, closedBy uint64     // Ids of requests.
	epoch, tick        uint64
	copy               *replica // nil unless the world was created here.
	contacts           roster
}

// follow may add corrections to a tick's result.
func (k *keeper) follow(asked *request, result any) {
	whole := true
	switch asked.kind {
	case kindOpen:
		opened := result.(*Opened)
		*k = keeper{open: asked.open, openedBy: asked.id, closedBy: k.closedBy, epoch: opened.Epoch,
			tick: opened.Tick}
		if asked.open.Mode == wire.OpenMode_OPEN_MODE_CREATE {
			k.copy, k.contacts = newReplica(), newRoster()
		}
	case kindClose:
		*k = keeper{closedBy: asked.id}
	case kindRegisterShape:
		// A big shape's response can come after its world was closed and another opened.
		if k.copy != nil && asked.id > k.openedBy {
			whole = k.copy.shapes.register(asked.shapeID, asked.shape)
		}
	case kindReleaseShape:
		if k.copy != nil {
			delete(k.copy.shapes, asked.shapeID)
		}
	case kindTick:
		whole = k.followTick(asked.tick, result.(*TickResult))
	}
	if !whole {
		k.copy, k.contacts = nil, roster{}
	}
}

func (k *keeper) followTick(tick *tickRecord, result *TickResult) bool {
	if result.Number <= k.tick {
		return true // A tick that was sent again only repeats its result.
	}
	k.tick = result.Number
	if k.copy == nil {
		return true
	}
	k.contacts.correct(&result.Contacts, tick.sites)
	k.contacts.follow(&result.Contacts)
	return k.copy.follow(tick, result)
}
