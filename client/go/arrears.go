package collide

import "unsafe"

// Arrears are the events of the ticks that the game stopped waiting for. The next result that it does
// get carries them, so that it still hears one end for each beginning.
type arrears struct {
	tick    uint64    // The last that was answered.
	latest  *Contacts // That tick's rows, unless the game got them.
	earlier []Contact
}

// follow takes a result's events, if it is abandoned, and else adds all that were taken to it.
func (a *arrears) follow(result *TickResult, withSites, abandoned bool) {
	switch repeated := result.Number == a.tick; {
	case repeated && a.latest == nil:
		return
	case repeated:
		result.Contacts = *a.latest // They may have corrections, which the server cannot repeat.
	case a.latest != nil:
		for i, event := range a.latest.Events {
			if event != EventStay {
				a.earlier = append(a.earlier, a.latest.At(i))
			}
		}
	}
	if abandoned {
		a.tick, a.latest = result.Number, &result.Contacts
		return
	}
	result.Contacts.prepend(a.earlier, withSites)
	*a = arrears{tick: result.Number}
}

func (a *arrears) check(maxBytes int) error {
	if len(a.earlier) > maxBytes/int(unsafe.Sizeof(Contact{})) {
		return fail(CodeLimitExceeded,
			"the events of ticks that were not waited for passed MaxBufferBytes, which is %d", maxBytes)
	}
	return nil
}
