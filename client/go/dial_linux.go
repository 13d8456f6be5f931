package collide

import (
	"math"
	"net"
	"syscall"
	"time"
)

const tcpUserTimeout = 0x12 // Package syscall lacks it on most processors.

// expectAcknowledgement makes data that goes unacknowledged for that long count as a loss. Without
// it, the kernel takes a quarter of an hour to give up on a host that vanished.
func expectAcknowledgement(dialer *net.Dialer, within time.Duration) {
	ms := int(math.Min(float64(within.Milliseconds()), math.MaxInt32))
	dialer.Control = func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			// A kernel that refuses only notices a loss later.
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, tcpUserTimeout, ms)
		})
	}
}
