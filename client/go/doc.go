// Package collide is the Go client of Collide, a collision query server for multiplayer games.
//
// Space is right-handed, in metres and radians. Ids are yours to choose and are never 0. Zero values
// mean the defaults. The types mirror the protocol, whose comments give the exact meanings.
//
// What you pass in is borrowed only for the call, and what you get back is yours. Structs gain
// fields, so name the fields in their literals; only Vec3, DVec3 and Quat never change.
package collide

//go:generate internal/wire/generate
