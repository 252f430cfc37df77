// Package overlay reaches the edits that `reckon test` makes to Go's runtime, which
// docs/go-replay.md describes. It builds with or without them.
package overlay

import (
	"net"
	"runtime"
)

// The edits add these methods to a type of the runtime. Unlike a function, a method can be looked
// for without a build tag.
var edited, active = any(new(runtime.Frames)).(interface {
	ReckonSeed(seed uint64)
	ReckonGoroutine() uint64
})

// Active reports whether this binary was built with the overlay.
func Active() bool { return active }

// Seed makes map order, select, math/rand and the order of goroutines and timers in the caller's
// synctest bubble a function of seed, until the next call. From the first call, a wait for a mutex
// that is held inside the bubble counts as idle.
//
// Call it first thing in the bubble, and afterwards only while the bubble's other goroutines are
// idle. It does nothing outside a bubble or without the overlay.
func Seed(seed uint64) {
	if active {
		edited.ReckonSeed(seed)
	}
}

// Goroutine gives the caller's ID, for which Go would otherwise walk its stack. It needs the overlay.
func Goroutine() uint64 { return edited.ReckonGoroutine() }

// Guard has guard asked before each connection that package net makes, and with the network "ip"
// before it looks up a host. An error refuses it. Nil ends that. It does nothing without the overlay.
func Guard(guard func(network, address string) error) {
	if edited, ok := any(new(net.Resolver)).(interface {
		ReckonGuard(func(network, address string) error)
	}); ok {
		edited.ReckonGuard(guard)
	}
}
