// Added to package runtime: the order of a seeded bubble's goroutines, and when they are idle.
//
// One goroutine of the bubble has the turn, and the scheduler sets the others aside. The turn
// passes when that goroutine waits for another, yields or ends. Preemption, garbage collection and
// system calls do not pass it, so they cannot reorder anything.

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

const (
	// reckonPollLimit is how many channel polls end a turn. client-go spins on a closed channel
	// until another goroutine cancels its context.
	reckonPollLimit = 1000
	// A turn that keeps others waiting for reckonTickLimit ticks of real time is ended. Its holder
	// may be spinning on a variable, or be in a system call, until one of them acts. A late tick
	// does not count, so that a stop in a debugger changes nothing.
	reckonTick      = 100e6
	reckonTickLimit = 30
)

// reckonTurns is a bubble's queue for the turn. Its lock is taken only on the system stack.
type reckonTurns struct {
	lock   mutex
	holder guintptr
	// first is the head of a list in order of place.
	first guintptr
	// place is the holder's. A goroutine joins at a drawn distance behind it, so none starves, and
	// one goroutine more does not reorder the rest.
	place  uint64
	ticks  int
	ticker timer
}

// reckonTurn is a goroutine's part in that queue.
type reckonTurn struct {
	next   guintptr
	place  uint64
	queued bool
	// aside says that it is runnable, but in none of the scheduler's queues.
	aside bool
	// coroutine says that it is iter.Pull's, and shares the turn of its caller.
	coroutine bool
	polls     uint32
}

// reckonBubbles counts the seeded bubbles that have not ended.
var reckonBubbles atomic.Int32

//go:linkname reckonAnySeeded
func reckonAnySeeded() bool { return reckonBubbles.Load() > 0 }

func (t *reckonTurns) start(gp *g) {
	reckonBubbles.Add(1)
	t.holder.set(gp)
	t.ticker.init(reckonOnTick, t)
	t.ticker.reset(nanotime()+reckonTick, reckonTick)
}

// reckonEndBubble is called by the bubble's root as it leaves.
func reckonEndBubble(root *g) {
	if b := reckonBubbleOf(root); b != nil {
		reckonBubbles.Add(-1)
		b.turns.ticker.stop()
		systemstack(func() { b.leave(root, false) })
	}
}

func reckonOnTick(turns any, _ uintptr, late int64) {
	t := turns.(*reckonTurns)
	lock(&t.lock)
	if t.first != 0 && late < reckonTick/2 {
		t.ticks++
	}
	if t.ticks < reckonTickLimit {
		unlock(&t.lock)
		return
	}
	t.passAndUnlock()
}

func (t *reckonTurns) passAndUnlock() {
	t.holder, t.ticks = t.first, 0
	next := t.holder.ptr()
	if next == nil {
		unlock(&t.lock)
		return
	}
	turn := &next.reckon.turn
	aside := turn.aside
	t.first, t.place = turn.next, turn.place
	turn.queued, turn.aside, turn.polls = false, false, 0
	unlock(&t.lock)
	if aside {
		runqput(getg().m.p.ptr(), next, true)
		wakep()
	}
}

// enqueue is called with the lock.
func (b *reckonBubble) enqueue(gp *g) {
	turn := &gp.reckon.turn
	turn.queued, turn.place = true, b.turns.place+b.draw(gp, reckonForTurn)>>32
	link := &b.turns.first
	for *link != 0 && int64(link.ptr().reckon.turn.place-turn.place) <= 0 {
		link = &link.ptr().reckon.turn.next
	}
	turn.next = *link
	link.set(gp)
}

// ask gives gp the turn, or else a place in the queue. It is called with the lock.
func (b *reckonBubble) ask(gp *g) (granted bool) {
	if b.turns.holder == 0 {
		b.turns.holder.set(gp)
		gp.reckon.turn.polls = 0
	}
	granted = b.turns.holder.ptr() == gp
	if !granted && !gp.reckon.turn.queued {
		b.enqueue(gp)
	}
	return granted
}

// leave takes the turn from gp. In a switch of coroutines it is kept for the other one.
func (b *reckonBubble) leave(gp *g, switching bool) {
	lock(&b.turns.lock)
	switch turn := &gp.reckon.turn; {
	case b.turns.holder.ptr() == gp && switching:
		b.turns.holder.set(getg().m.g0)
	case b.turns.holder.ptr() == gp:
		b.turns.passAndUnlock()
		return
	case turn.queued:
		// It ran out of turn, after a wait that was over as it began.
		link := &b.turns.first
		for link.ptr() != gp {
			link = &link.ptr().reckon.turn.next
		}
		*link, turn.queued = turn.next, false
	}
	unlock(&b.turns.lock)
}

// reckonStatusChanged is called for each change of status of a goroutine in a bubble.
func reckonStatusChanged(gp *g, from, to uint32) {
	b := reckonBubbleOf(gp)
	if b == nil || gp.m != nil && gp == gp.m.g0 {
		return
	}
	woken, parked := from == _Gwaiting && to == _Grunnable, from == _Grunning && to == _Gwaiting
	switching := gp.waitreason == waitReasonCoroutine
	switch {
	case woken && switching:
		lock(&b.turns.lock)
		if b.turns.holder.ptr() == getg().m.g0 {
			b.turns.holder.set(gp)
		}
		unlock(&b.turns.lock)
	case woken && gp.reckonAwaitsAnother(), from == _Gdead && to == _Grunnable:
		lock(&b.turns.lock)
		b.ask(gp)
		unlock(&b.turns.lock)
	case parked && gp.reckonAwaitsAnother():
		b.leave(gp, switching)
	case from == _Grunning && to == _Gdead:
		b.leave(gp, gp.reckon.turn.coroutine)
	}
}

// reckonAwaitsAnother says whether another goroutine of the bubble may have to run to end gp's wait.
func (gp *g) reckonAwaitsAnother() bool {
	switch gp.waitreason {
	case waitReasonChanReceive, waitReasonChanSend, waitReasonSelect, waitReasonSyncWaitGroupWait, waitReasonIOWait:
		return true
	}
	return gp.reckonIdle()
}

// reckonIdle says whether gp's wait is one that synctest.Wait does not outwait.
func (gp *g) reckonIdle() bool {
	return gp.waitreason.isIdleInSynctest() || gp.reckon.idleOnLock && gp.waitreason.isMutexWait()
}

// reckonSetAside is called by the scheduler, which forgets gp if the answer is true.
func reckonSetAside(gp *g) bool {
	b := reckonBubbleOf(gp)
	if b == nil {
		return false
	}
	lock(&b.turns.lock)
	aside := !b.ask(gp)
	gp.reckon.turn.aside = aside
	unlock(&b.turns.lock)
	return aside
}

// reckonGosched passes the turn on, unless the caller is the runtime, which yields as timing has it.
func reckonGosched(caller uintptr) {
	if reckonSeeded() && !stringslite.HasPrefix(funcname(findfunc(caller)), "runtime.") {
		reckonYield()
	}
}

// reckonYield puts the holder back in the queue. The caller must then enter the scheduler.
func reckonYield() {
	gp := getg()
	gp.reckon.turn.polls = 0
	systemstack(func() {
		b := &gp.bubble.reckon
		lock(&b.turns.lock)
		if b.turns.holder.ptr() != gp {
			unlock(&b.turns.lock)
			return
		}
		b.enqueue(gp)
		b.turns.passAndUnlock()
	})
}

// reckonPoll is called before each channel operation that a loop could spin on.
func reckonPoll() {
	gp := getg()
	if reckonBubbleOf(gp) == nil || gp != gp.m.curg || gp.m.locks > 0 {
		return
	}
	if gp.reckon.turn.polls++; gp.reckon.turn.polls >= reckonPollLimit {
		reckonYield()
		mcall(gosched_m)
	}
}

// reckonFileWait is the reason for a wait until another goroutine is done with a file or socket.
func reckonFileWait() waitReason {
	if reckonSeeded() {
		return waitReasonIOWait
	}
	return waitReasonSemacquire
}

// reckonAwaitLock is called before each wait for a Mutex or RWMutex.
//
//go:linkname reckonAwaitLock
func reckonAwaitLock(heldOutside bool) { getg().reckon.idleOnLock = !heldOutside && reckonSeeded() }

// reckonPause lets a moment of real time pass. It keeps the turn.
//
//go:linkname reckonPause
func reckonPause() {
	const micros = 100
	if getg().bubble == nil {
		timeSleep(micros * 1000)
		return
	}
	usleep(micros)
	mcall(gosched_m)
}

// reckonCountReaders changes and gives the count of this bubble's readers of an RWMutex.
//
//go:linkname reckonCountReaders
//go:nosplit
func reckonCountReaders(rw unsafe.Pointer, change int64) int64 {
	if b := reckonBubbleOf(getg()); b != nil {
		return b.readers.add(uintptr(rw), change)
	}
	return 0
}
