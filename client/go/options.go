package collide

import "time"

// DefaultAddress is where a daemon listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7420"

// Forever, as a duration in Options, is no limit.
const Forever time.Duration = -1

// Options tune a connection. The zero value is the defaults.
type Options struct {
	// Timeout bounds connecting and each call, where the context has no deadline. Default 10 s.
	Timeout time.Duration
	// Reconnect is how long to try to replace a connection that is lost, or whose server is
	// stopping. The world is resumed, or else rebuilt from a copy kept here, and unanswered requests
	// are sent again, so the game sees only a pause. Default 10 s.
	Reconnect time.Duration
	// NoReconnect makes a lost connection final, and keeps no copy of the world.
	NoReconnect bool
	// MaxBufferBytes bounds unanswered requests, one response, unread updates, and the events of
	// ticks that were not waited for, each separately. Default 256 MiB.
	MaxBufferBytes int

	// For a tls: address, whose certificate must chain to a trusted one and bear its name.
	TLSCAFile     string // PEM certificates to trust. Default: the system's.
	TLSServerName string // Default: the address's host.
	TLSSkipVerify bool   // Trust anyone, including whoever intercepts the connection.
}

func withDefaults(given *Options) (options Options) {
	if given != nil {
		options = *given
	}
	if options.Timeout == 0 {
		options.Timeout = 10 * time.Second
	}
	if options.Reconnect == 0 {
		options.Reconnect = 10 * time.Second
	}
	if options.MaxBufferBytes <= 0 {
		options.MaxBufferBytes = 256 << 20
	}
	return options
}

// deadlineAfter gives the zero time for Forever.
func deadlineAfter(limit time.Duration) time.Time {
	if limit < 0 {
		return time.Time{}
	}
	return time.Now().Add(limit)
}
