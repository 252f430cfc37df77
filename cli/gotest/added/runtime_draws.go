// Added to package runtime: the seed of a synctest bubble, and the random draws that it decides.
//
// A run must not depend on what ran before it in the process, yet lazy initialisation draws only
// the first time. So there is no shared stream. A draw is a hash of the seed, the goroutine's
// lineage, the draw's purpose, and how many such draws that goroutine has made under this seed.

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // For go:linkname.
)

// reckonBubble is a field of each bubble.
type reckonBubble struct {
	// epoch counts the calls of ReckonSeed. While it is 0, the bubble is Go's own.
	epoch uint64
	seed  uint64
	turns reckonTurns
	// serials says when each pointer was last stored in a map's key.
	serials    reckonTable
	lastSerial atomic.Int64
	// readers counts the bubble's readers of each RWMutex.
	readers reckonTable
}

// reckonG is a field of each goroutine.
type reckonG struct {
	// lineage is drawn by the goroutine's parent. Unlike its ID, it is the same in every process.
	lineage uint64
	// epoch is the one in which drawn was counted.
	epoch uint64
	// drawn counts draws by purpose, apart for those within a sync.Once.
	drawn     [2][reckonPurposes]uint32
	onceDepth int32
	// idleOnLock says that the lock which it waits for is held inside its bubble.
	idleOnLock bool
	turn       reckonTurn
}

const (
	reckonForChild = iota
	reckonForHash
	reckonForRand
	reckonForSelect
	reckonForTimer
	reckonForTurn
	reckonPurposes
)

// ReckonSeed is what the driver's overlay.Seed calls. The receiver means nothing.
func (*Frames) ReckonSeed(seed uint64) {
	gp := getg()
	if gp.bubble == nil {
		return
	}
	b := &gp.bubble.reckon
	if b.epoch == 0 {
		gp.reckon.lineage = 1
		gp.bubble.root.reckon.epoch = 0 // It may have been the root of another bubble.
		b.turns.start(gp)
		// Each run starts hundreds of goroutines, which would otherwise copy their stacks as they grow.
		debug.adaptivestackstart, startingStackSize = 0, 32<<10
	}
	b.seed = seed
	b.epoch++
}

// ReckonGoroutine is what the driver's overlay.Goroutine calls.
func (*Frames) ReckonGoroutine() uint64 { return getg().goid }

// reckonBubbleOf gives nil unless gp is in a bubble that has a seed.
//
//go:nosplit
func reckonBubbleOf(gp *g) *reckonBubble {
	if gp.bubble == nil || gp.bubble.reckon.epoch == 0 {
		return nil
	}
	return &gp.bubble.reckon
}

//go:linkname reckonSeeded
//go:nosplit
func reckonSeeded() bool { return reckonBubbleOf(getg()) != nil }

// reckonMix hashes two numbers, with the finaliser of SplitMix64.
func reckonMix(a, b uint64) uint64 {
	x := a + (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (b *reckonBubble) draw(gp *g, purpose int) uint64 {
	if gp.m != nil && gp == gp.m.g0 {
		// A timer's function runs on the system stack, for the goroutine that set it off.
		if curg := gp.m.curg; curg != nil {
			gp = curg
		} else {
			gp = gp.bubble.root
		}
	}
	r := &gp.reckon
	if r.epoch != b.epoch {
		r.epoch, r.drawn = b.epoch, [2][reckonPurposes]uint32{}
	}
	lazy := min(r.onceDepth, 1)
	r.drawn[lazy][purpose]++
	return reckonMix(reckonMix(reckonMix(b.seed, 0), r.lineage),
		uint64(r.drawn[lazy][purpose])<<8|uint64(purpose)<<1|uint64(lazy))
}

// reckonShuffle permutes items as seed alone decides.
func reckonShuffle[T any](items []T, seed uint64) {
	for i := len(items) - 1; i > 0; i-- {
		j := reckonMix(seed, uint64(i)) % uint64(i+1)
		items[i], items[j] = items[j], items[i]
	}
}

// reckonSpawn is called for each new goroutine.
func reckonSpawn(parent, child *g, reason waitReason) {
	child.reckon = reckonG{}
	if b := reckonBubbleOf(child); b != nil {
		child.reckon.lineage = b.draw(parent, reckonForChild)
		child.reckon.turn.coroutine = reason == waitReasonCoroutine
	}
}

//go:linkname reckonOnce
func reckonOnce(change int32) { getg().reckon.onceDepth += change }

// reckonRand is the source of math/rand and math/rand/v2.
//
//go:linkname reckonRand
func reckonRand() uint64 {
	if b := reckonBubbleOf(getg()); b != nil {
		return b.draw(getg(), reckonForRand)
	}
	return rand()
}

var reckonHashSeeds, reckonHashKeys atomic.Uint64

// reckonHashSeed is the source of hash/maphash, whose seeds are often made as packages initialise.
//
//go:linkname reckonHashSeed
func reckonHashSeed() uint64 {
	if b := reckonBubbleOf(getg()); b != nil {
		return b.draw(getg(), reckonForHash)
	}
	return reckonMix(1, reckonHashSeeds.Add(1))
}

// reckonHashKey gives the keys of the hash function, so that maphash agrees in every process.
//
//go:linkname reckonHashKey
func reckonHashKey() uint64 { return reckonMix(2, reckonHashKeys.Add(1)) }

// reckonTimerRank orders timers that fire at one instant.
func reckonTimerRank() uint32 {
	if b := reckonBubbleOf(getg()); b != nil {
		return uint32(b.draw(getg(), reckonForTimer))
	}
	return cheaprand()
}

// reckonSelectPlace keeps a select's cases in the order of the source, for reckonSelectOrder.
func reckonSelectPlace(count uint32) uint32 {
	if reckonSeeded() {
		return count - 1
	}
	return cheaprandn(count)
}

// reckonSelectOrder draws only if several cases are ready. The channels are locked.
func reckonSelectOrder(cases []scase, order []uint16, sends int) {
	b := reckonBubbleOf(getg())
	if b == nil {
		return
	}
	ready := 0
	for _, index := range order {
		c := cases[index].c
		if c.closed != 0 ||
			int(index) < sends && (c.recvq.first != nil || c.qcount < c.dataqsiz) ||
			int(index) >= sends && (c.sendq.first != nil || c.qcount > 0) {
			ready++
		}
	}
	if ready > 1 {
		reckonShuffle(order, b.draw(getg(), reckonForSelect))
	}
}
