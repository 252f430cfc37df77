//go:build go1.26

package overlay_test

import (
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
)

// conflicts gives pairs of locks, of which the first keeps out the second.
func conflicts() map[string][2]sync.Locker {
	mu, a, b, c := new(sync.Mutex), new(sync.RWMutex), new(sync.RWMutex), new(sync.RWMutex)
	return map[string][2]sync.Locker{
		"Mutex":               {mu, mu},
		"writer after writer": {a, a},
		"reader after writer": {b, b.RLocker()},
		"writer after reader": {c.RLocker(), c},
	}
}

// pass starts a goroutine that takes and releases a lock, and counts that.
func pass(lock sync.Locker, count *atomic.Int32) {
	go func() {
		lock.Lock()
		defer lock.Unlock()
		count.Add(1)
	}()
}

func TestAWaitForAHolderInsideIsIdle(t *testing.T) {
	for name, locks := range conflicts() {
		inBubble(t, 1, func() {
			var passed atomic.Int32
			locks[0].Lock()
			pass(locks[1], &passed)
			pass(locks[1], &passed)
			time.Sleep(time.Hour)
			before := passed.Load()
			locks[0].Unlock()
			synctest.Wait()
			if before != 0 || passed.Load() != 2 {
				t.Errorf("%s: %d passed while it was held, and %d in all", name, before, passed.Load())
			}
		})
	}
}

func TestAWaitForAOnceIsIdle(t *testing.T) {
	inBubble(t, 1, func() {
		start, slow := time.Now(), sync.OnceFunc(func() { time.Sleep(time.Hour) })
		together(3, func(int) { slow() })
		if time.Since(start) != time.Hour {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}

func TestAWaitForAHolderOutsideIsNotIdle(t *testing.T) {
	for name, locks := range conflicts() {
		locks[0].Lock()
		time.AfterFunc(20*time.Millisecond, locks[0].Unlock)
		inBubble(t, 1, func() {
			var passed atomic.Int32
			pass(locks[1], &passed)
			pass(locks[1], &passed)
			synctest.Wait()
			if passed.Load() != 2 {
				t.Errorf("%s: the bubble was idle when only %d had passed", name, passed.Load())
			}
		})
	}
}

func TestAWriterAwaitsReadersOnBothSides(t *testing.T) {
	var rw sync.RWMutex
	rw.RLock()
	time.AfterFunc(20*time.Millisecond, rw.RUnlock)
	inBubble(t, 1, func() {
		var passed atomic.Int32
		rw.RLock()
		pass(&rw, &passed)
		time.Sleep(time.Hour)
		rw.RUnlock()
		synctest.Wait()
		if passed.Load() != 1 {
			t.Error("the bubble was idle before the writer had passed")
		}
	})
}

func TestAHolderInASystemCallIsNotIdle(t *testing.T) {
	inBubble(t, 1, func() {
		var mu sync.Mutex
		var passed atomic.Int32
		go func() {
			mu.Lock()
			defer mu.Unlock()
			pass(&mu, &passed)
			runtime.Gosched()
			realSleep(20 * time.Millisecond)
		}()
		synctest.Wait()
		if passed.Load() != 1 {
			t.Error("the bubble was idle too soon")
		}
	})
}

func TestALockThatIsSharedWithTheOutsideReordersNothing(t *testing.T) {
	var mu sync.Mutex
	program := func(say note) {
		together(4, func(i int) {
			for range 20 {
				mu.Lock()
				time.Sleep(time.Second)
				say(i, time.Now())
				mu.Unlock()
				time.Sleep(time.Minute)
			}
		})
	}
	alone := record(t, 1, program)
	var done atomic.Bool
	defer done.Store(true)
	go func() {
		for !done.Load() {
			mu.Lock()
			time.Sleep(100 * time.Microsecond)
			mu.Unlock()
			runtime.Gosched()
		}
	}()
	for range 10 {
		time.Sleep(time.Millisecond) // So that the outside mostly holds it as the bubble begins.
		if shared := record(t, 1, program); shared != alone {
			t.Fatalf("got\n%s\nand then\n%s", alone, shared)
		}
	}
}

func TestWaitsThatAreNotIdleLetOthersRun(t *testing.T) {
	global := make(chan int)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	const size = 1 << 20
	inBubble(t, 1, func() {
		go func() {
			defer writer.Close()
			_, _ = writer.Write(make([]byte, <-global))
		}()
		global <- size
		if read, err := io.Copy(io.Discard, reader); read != size {
			t.Errorf("read %d bytes: %v", read, err)
		}
	})
}

func TestASpinOnAVariableEnds(t *testing.T) {
	inBubble(t, 1, func() {
		var set atomic.Bool
		go set.Store(true)
		for !set.Load() { //nolint:staticcheck // The spin is the subject.
		}
	})
}

// Libraries pad their structs to a cache line by these sizes.
func TestLocksKeepTheirSize(t *testing.T) {
	if mutex, rw := unsafe.Sizeof(sync.Mutex{}), unsafe.Sizeof(sync.RWMutex{}); mutex != 8 || rw != 24 {
		t.Errorf("got %d and %d bytes", mutex, rw)
	}
}
