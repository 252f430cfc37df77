//go:build go1.26

package reckonsim

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"example.com/reckon/clients/go/internal/overlay"
)

// windDown is how long the goroutines of crashed processes get to end.
const windDown = time.Minute

// run is one bubble. It releases one thing, waits until all is idle, and tells what happened.
type run struct {
	*session
	// stirred has a value if there may be something to release or to tell.
	stirred chan struct{}

	// mu guards these, and the state of every process. Nothing blocks while holding it.
	mu        sync.Mutex
	processes map[int]*process
	lastID    int64
	ops       []op
	deferred  []deferred
}

// deferred is work that would race with other goroutines. It is done once all are idle, in order
// of rank and key.
type deferred struct {
	rank int
	key  string
	work func()
}

func newRun(s *session) *run {
	return &run{session: s, processes: map[int]*process{}, stirred: make(chan struct{}, 1)}
}

func (r *run) play(begin command) error {
	// Each step draws afresh, so that the order of draws in one cannot disturb the next.
	stepSeeds := rand.NewPCG(begin.Seed, uint64(begin.Now))
	overlay.Seed(stepSeeds.Uint64())
	activeRun.Store(r)
	defer activeRun.Store(nil)
	defer r.end()
	r.advance(begin.Now, false)
	if r.test.BeforeRun != nil {
		r.test.BeforeRun()
		synctest.Wait()
	}
	var answer reply
	for step := int64(0); ; step++ {
		next, err := r.exchange(answer)
		if err != nil || next.Do == "end" {
			return err
		}
		overlay.Seed(stepSeeds.Uint64())
		seedJitter(begin.Now + step)
		r.advance(next.Now, false)
		answer = reply{}
		if next.Do == "sleep" {
			r.advance(next.Until, true)
			answer.Now = time.Now().Add(time.Microsecond - 1).UnixMicro()
		} else if err := r.carryOut(next); err != nil {
			return err
		}
		answer.Ops = r.takeOps()
	}
}

func (r *run) carryOut(next command) error {
	if next.Do == "start" {
		index := slices.IndexFunc(r.programs, func(each program) bool { return each.name() == next.Program })
		r.mu.Lock()
		r.processes[next.Process] = newProcess(r, next.Process, r.programs[index], next.Discover)
		r.mu.Unlock()
	}
	p := r.processes[next.Process]
	if p == nil {
		return fmt.Errorf("%q is for a process that has not started", next.Do)
	}
	if err := p.obey(next); err != nil {
		return err
	}
	r.settle()
	return nil
}

func (r *run) end() {
	for _, p := range r.processes {
		p.kill()
	}
	r.advance(time.Now().Add(windDown).UnixMicro(), false)
}

// advance lets time pass. If lightly, it stops as soon as there is something to tell.
func (r *run) advance(micros int64, lightly bool) {
	until := time.UnixMicro(micros)
	for time.Now().Before(until) && !(lightly && r.hasOps()) {
		timer := time.NewTimer(time.Until(until))
		select {
		case <-timer.C:
		case <-r.stirred:
			timer.Stop()
		}
		r.settle()
	}
}

func (r *run) settle() {
	for {
		synctest.Wait()
		r.mu.Lock()
		batch := r.deferred
		r.deferred = nil
		r.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		slices.SortStableFunc(batch, func(a, b deferred) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.key, b.key)) })
		for _, each := range batch {
			each.work()
			synctest.Wait()
		}
	}
}

func (r *run) whenIdle(rank int, key string, work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deferred = append(r.deferred, deferred{rank, key, work})
	r.stir()
}

// awaitIdle is whenIdle, but returns only once the work is done.
func (r *run) awaitIdle(key string, work func()) {
	done := make(chan struct{})
	r.whenIdle(math.MinInt, key, func() {
		work()
		close(done)
	})
	<-done
}

func (r *run) newID() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	return r.lastID
}

func (r *run) record(o op) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ops = append(r.ops, o)
	r.stir()
}

func (r *run) stir() {
	select {
	case r.stirred <- struct{}{}:
	default:
	}
}

func (r *run) hasOps() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ops) > 0
}

// takeOps gives them in an order that does not depend on which goroutine ran first.
func (r *run) takeOps() []op {
	r.mu.Lock()
	defer r.mu.Unlock()
	ops := r.ops
	r.ops = nil
	slices.SortStableFunc(ops, func(a, b op) int {
		return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.lane, b.lane))
	})
	return ops
}
