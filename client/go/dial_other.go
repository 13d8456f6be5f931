//go:build !linux

package collide

import (
	"net"
	"time"
)

// Only Linux can bound how long data goes unacknowledged.
func expectAcknowledgement(*net.Dialer, time.Duration) {}
