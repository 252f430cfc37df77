// Added to package internal/sync: a Mutex knows whether its holder is in a seeded bubble.
//
// A wait for a holder inside the bubble is idle. A holder outside goes on in real time, so the
// bubble must wait for it. The mark is a bit of the state, since some libraries rely on the size.

package sync

import _ "unsafe" // For go:linkname.

//go:linkname reckonAnySeeded runtime.reckonAnySeeded
func reckonAnySeeded() bool

//go:linkname reckonSeeded runtime.reckonSeeded
func reckonSeeded() bool

//go:linkname reckonAwaitLock runtime.reckonAwaitLock
func reckonAwaitLock(heldOutside bool)

//go:linkname reckonPause runtime.reckonPause
func reckonPause()

// reckonLocked gives the bits that the caller sets as it takes a Mutex.
func reckonLocked() int32 {
	if reckonSeeded() {
		return mutexLocked | mutexInBubble
	}
	return mutexLocked
}

// ReckonHeldOutside says whether a goroutine outside the bubble holds m.
func (m *Mutex) ReckonHeldOutside() bool {
	return m.state&(mutexLocked|mutexInBubble) == mutexLocked
}

// reckonWanted is the Mutex that the bubble is polling. It is a hint, and not atomic, since the race
// detector would take from that an order which the program lacks.
var reckonWanted *Mutex

// reckonGiveWay keeps a goroutine outside the bubble from taking a Mutex again and again.
func (m *Mutex) reckonGiveWay() {
	for reckonWanted == m && !reckonSeeded() {
		reckonPause()
	}
}

// reckonPolled pauses, if the caller must not join the queue of a Mutex in this state. Only the
// bubble's goroutines join it, and only behind one another, so real time never changes its order.
func (m *Mutex) reckonPolled(state int32, woken bool) bool {
	if !reckonSeeded() {
		if state == 0 || woken && state&mutexLocked == 0 || !reckonAnySeeded() {
			return false
		}
		reckonPause()
		return true
	}
	if state&(mutexLocked|mutexInBubble) != mutexLocked {
		return false
	}
	reckonWanted = m
	reckonPause()
	reckonWanted = nil
	return true
}
