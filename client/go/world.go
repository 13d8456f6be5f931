package collide

import "collide/internal/wire"

// OpenMode says how a connection comes to a world.
type OpenMode int32

// The kinds of OpenMode.
const (
	OpenCreate OpenMode = iota
	OpenResume          // Takes an existing world over from its owner.
	OpenJoin            // As a guest, who may ask and subscribe.
)

// OpenOptions name a world. The zero value creates a private one, which ends with the connection.
type OpenOptions struct {
	World         string
	Mode          OpenMode
	Token         string
	Settings      Settings // With OpenCreate.
	Epoch         uint64   // To resume or join only this world, not a later one of its name.
	OnlyIfUnowned bool     // With OpenResume: an owner means CodeFailedPrecondition.
}

// Settings are fixed when a world is created.
type Settings struct {
	ContactDistance, PenetrationDepth         float32 // 0 is the default, 5 mm...
	ZeroContactDistance, ZeroPenetrationDepth bool    // ...unless these say that 0 is meant.
	HistoryTicks                              uint32  // How far back queries may rewind.
	Up                                        Vec3    // For characters. Default 0, 1, 0.
	Keep                                      bool    // Outlive the owner until destroyed.
}

// Opened describes the world that a connection works on.
type Opened struct {
	Epoch         uint64
	Tick          uint64 // The last one applied.
	Settings      Settings
	Limits        map[string]uint64 // By their names in the daemon's configuration.
	ServerVersion string
}

// Status lists the worlds that a token may see.
type Status struct {
	ServerVersion string
	Worlds        []WorldStatus
}

// WorldStatus counts what a world holds and has done.
type WorldStatus struct {
	Name                                        string
	Tick, Shapes, Bodies, Contacts, MemoryBytes uint64
	Owned                                       bool
	Epoch, Pairs, Clients                       uint64
	TicksApplied, BusyMicroseconds              uint64
}

func (o OpenOptions) encode(claim uint64) *wire.Open {
	out := &wire.Open{
		World:         o.World,
		Mode:          wire.OpenMode_OPEN_MODE_CREATE + wire.OpenMode(o.Mode),
		Token:         o.Token,
		Epoch:         o.Epoch,
		OnlyIfUnowned: o.OnlyIfUnowned,
		Claim:         claim,
	}
	if o.Mode == OpenCreate {
		out.Settings = o.Settings.encode()
	}
	return out
}

func (s Settings) encode() *wire.Settings {
	out := &wire.Settings{HistoryTicks: s.HistoryTicks, Keep: s.Keep}
	if s.ContactDistance != 0 || s.ZeroContactDistance {
		out.Contact = &wire.Settings_ContactDistance{ContactDistance: s.ContactDistance}
	}
	if s.PenetrationDepth != 0 || s.ZeroPenetrationDepth {
		out.Penetration = &wire.Settings_PenetrationDepth{PenetrationDepth: s.PenetrationDepth}
	}
	if s.Up != (Vec3{}) {
		out.Up = s.Up.encode()
	}
	return out
}

func decodeSettings(in *wire.Settings) Settings {
	return Settings{
		ContactDistance:      in.GetContactDistance(),
		PenetrationDepth:     in.GetPenetrationDepth(),
		ZeroContactDistance:  in.GetContact() != nil && in.GetContactDistance() == 0,
		ZeroPenetrationDepth: in.GetPenetration() != nil && in.GetPenetrationDepth() == 0,
		HistoryTicks:         in.GetHistoryTicks(),
		Up:                   decodeVec3(in.GetUp()),
		Keep:                 in.GetKeep(),
	}
}

func decodeOpened(in *wire.Opened) *Opened {
	return &Opened{in.Epoch, in.Tick, decodeSettings(in.Settings), in.Limits, in.ServerVersion}
}

func decodeStatus(in *wire.Status) *Status {
	return &Status{in.ServerVersion, convert(in.Worlds, func(w *wire.WorldStatus) WorldStatus {
		return WorldStatus{w.Name, w.Tick, w.Shapes, w.Bodies, w.Contacts, w.MemoryBytes, w.Owned,
			w.Epoch, w.Pairs, w.Clients, w.TicksApplied, w.BusyMicroseconds}
	})}
}
