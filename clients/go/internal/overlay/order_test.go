//go:build go1.26

package overlay_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	oldrand "math/rand"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"example.com/reckon/clients/go/internal/overlay"
)

// inBubble runs body as the driver runs an operator.
func inBubble(t *testing.T, seed uint64, body func()) {
	t.Helper()
	if !overlay.Active() {
		t.Skip("needs `reckon test`")
	}
	synctest.Test(t, func(*testing.T) {
		overlay.Seed(seed)
		body()
	})
}

// note adds to the record of a run.
type note func(...any)

func record(t *testing.T, seed uint64, body func(note)) string {
	t.Helper()
	var mu sync.Mutex
	var text []byte
	inBubble(t, seed, func() {
		body(func(values ...any) {
			mu.Lock()
			defer mu.Unlock()
			text = fmt.Appendln(text, values...)
		})
	})
	return string(text)
}

func numbers(count int) map[int]bool {
	all := map[int]bool{}
	for i := range count {
		all[i] = true
	}
	return all
}

func keys[K comparable, V any](m map[K]V) []K   { return slices.Collect(maps.Keys(m)) }
func values[K comparable, V any](m map[K]V) []V { return slices.Collect(maps.Values(m)) }

func together(count int, body func(int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { body(i) })
	}
	group.Wait()
}

var (
	// Its keys were inserted in an order that no seed decides.
	madeAtInit = maps.Collect(maps.All(numbers(6)))
	seedAtInit = maphash.MakeSeed()
	kept       = map[int]bool{}
	garbage    atomic.Pointer[[]*int]
)

var programs = map[string]func(note){
	"map on the stack": func(say note) {
		m := map[string]int{"a": 1, "b": 2, "c": 3}
		for i := range 20 {
			m[fmt.Sprint(i)] = i
		}
		for _, value := range m {
			say(value)
		}
	},
	"small map":  func(say note) { say(keys(numbers(4))) },
	"large map":  func(say note) { say(keys(numbers(3000))) },
	"cloned map": func(say note) { say(keys(maps.Clone(numbers(30)))) },
	"global map": func(say note) { say(keys(madeAtInit)) },
	"map from an earlier run": func(say note) {
		for key := range numbers(7) {
			kept[key] = true
		}
		say(keys(kept))
	},
	"reflect": func(say note) {
		for each := reflect.ValueOf(numbers(30)).MapRange(); each.Next(); {
			say(each.Key().Int())
		}
	},
	"mixed keys": func(say note) {
		type name struct{ space, name string }
		say(values(map[any]int{nil: 0, 1: 1, "1": 2, 1.5: 3, name{"a", "b"}: 4, name{"a", "c"}: 5, [2]int8{1, 2}: 6,
			reflect.TypeFor[int](): 7, reflect.TypeFor[name](): 8, reflect.TypeFor[[]name](): 9}))
	},
	"pointer keys": func(say note) {
		type pair struct {
			owner *[]byte
			done  chan int
		}
		plain, boxed, paired := map[*[]byte]int{}, map[any]int{}, map[pair]int{}
		for i := range 40 {
			key := new([]byte)
			plain[key], boxed[key], paired[pair{key, make(chan int)}] = i, i, i
		}
		say(values(plain), values(boxed), values(paired))
	},
	"sync.Map": func(say note) {
		var m sync.Map
		for i := range 20 {
			m.Store(i, i)
			m.LoadOrStore(new(string), -i)
		}
		for _, value := range m.Range {
			say(value)
		}
	},
	"cancellation": func(say note) {
		parent, cancel := context.WithCancel(context.Background())
		for i := range 20 {
			context.AfterFunc(parent, func() { say(i) })
		}
		cancel()
		synctest.Wait()
	},
	"select": func(say note) {
		left, right, room := make(chan int), make(chan int), make(chan int, 30)
		close(left)
		close(right)
		for range 30 {
			select {
			case <-left:
				say("left")
			case <-right:
				say("right")
			case room <- 0:
				say("room")
			}
		}
	},
	"rand": func(say note) {
		bytes := make([]byte, 3)
		oldrand.Read(bytes) //nolint:staticcheck // Old operators call it.
		say(rand.Int(), oldrand.Int(), bytes)
	},
	"maphash": func(say note) {
		say(maphash.String(seedAtInit, "a"), maphash.Comparable(maphash.MakeSeed(), 1))
	},
	"timers": func(say note) {
		for i := range 8 {
			time.AfterFunc(time.Second, func() { say(i, rand.Int()) })
		}
		together(8, func(i int) {
			<-time.After(time.Second)
			say(-i)
		})
		synctest.Wait()
	},
	"goroutines": func(say note) {
		work := make(chan int)
		go func() {
			defer close(work)
			for i := range 50 {
				work <- i
			}
		}()
		together(400, func(worker int) {
			for item := range work {
				say(worker, item)
				runtime.Gosched()
			}
		})
	},
	"contended locks": func(say note) {
		var mu sync.Mutex
		var rw sync.RWMutex
		locks := []sync.Locker{&mu, &rw, rw.RLocker()}
		together(9, func(i int) {
			for range 5 {
				locks[i%3].Lock()
				time.Sleep(time.Duration(rand.N(3)) * time.Millisecond)
				say(i)
				locks[i%3].Unlock()
			}
		})
	},
	"coroutines": func(say note) {
		together(5, func(i int) {
			next, stop := iter.Pull(func(yield func(int) bool) {
				for step := 0; yield(step); step++ {
					time.Sleep(time.Second)
				}
			})
			defer stop()
			for range 3 {
				step, _ := next()
				say(i, step)
			}
		})
	},
	"preemption, collection and system calls": func(say note) {
		together(4, func(i int) {
			say("begins", i)
			switch i {
			case 0:
				for start := realTime(); realTime()-start < 25*time.Millisecond; {
					junk := make([]*int, 1<<14)
					garbage.Store(&junk)
				}
			case 1:
				runtime.GC()
			case 2:
				realSleep(2 * time.Millisecond)
			case 3:
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
				runtime.Gosched()
			}
			say("ends", i)
		})
	},
	"spin on a closed channel": func(say note) {
		ctx, cancel := context.WithCancel(context.Background())
		closed := make(chan int)
		close(closed)
		together(4, func(i int) {
			for spins := 0; i > 0; spins++ {
				select {
				case <-ctx.Done():
					say(i, spins)
					return
				case <-closed:
				}
			}
			runtime.Gosched()
			cancel()
		})
	},
}

func realTime() time.Duration {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now)
	return time.Duration(now.Nano())
}

func realSleep(duration time.Duration) {
	wait := syscall.NsecToTimeval(duration.Nanoseconds())
	_, _ = syscall.Select(0, nil, nil, nil, &wait)
}

// tests/overlay compares the digests between processes, toolchains and kinds of build.
func TestTheSeedAloneDecides(t *testing.T) {
	for name, program := range programs {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			records := make([]string, 8)
			for _, seed := range rand.Perm(len(records)) {
				records[seed] = record(t, uint64(seed), program)
			}
			for _, threads := range []int{1, 4} {
				runtime.GOMAXPROCS(threads)
				for seed, first := range records {
					if again := record(t, uint64(seed), program); again != first {
						t.Fatalf("seed %d gave\n%s\nand then, on %d threads,\n%s", seed, first, threads, again)
					}
				}
			}
			if len(slices.Compact(slices.Sorted(slices.Values(records)))) < 4 {
				t.Errorf("the seed changes too little: %q", records)
			}
			fmt.Printf("digest of %s: %x\n", name, sha256.Sum256(fmt.Append(nil, records)))
		})
	}
}

func TestWorkThatOnlyTheFirstRunDoesChangesNothing(t *testing.T) {
	var once sync.Once
	pool := sync.Pool{New: func() any { return keys(numbers(20)) }}
	program := func(say note) {
		once.Do(func() {
			rand.Int()
			go rand.Int()
			programs["select"](func(...any) {})
		})
		pool.Put(pool.Get())
		for _, name := range []string{"large map", "select", "rand", "goroutines"} {
			programs[name](say)
		}
	}
	if first, second := record(t, 1, program), record(t, 1, program); first != second {
		t.Errorf("got\n%s\nand then\n%s", first, second)
	}
}

func TestEachStepDrawsAfresh(t *testing.T) {
	after := func(draws int) string {
		return record(t, 1, func(say note) {
			for range draws {
				rand.Int()
			}
			overlay.Seed(2)
			say(rand.Int())
		})
	}
	if after(0) != after(5) {
		t.Error("one step's draws changed the next step's")
	}
}

func TestRandomNumbersDoNotCollide(t *testing.T) {
	var seen sync.Map
	draw := func() {
		if _, again := seen.LoadOrStore(rand.Uint64(), true); again {
			t.Error("a number came twice")
		}
	}
	inBubble(t, 1, func() {
		for step := range uint64(5) {
			overlay.Seed(step)
			together(10, func(int) {
				sync.OnceFunc(draw)()
				sync.OnceFunc(draw)()
				draw()
				together(10, func(int) { draw(); draw() })
			})
		}
	})
}

func TestMapsKeepTheLanguagesRules(t *testing.T) {
	inBubble(t, 1, func() {
		m, visits := numbers(100), map[int]int{}
		for key, fresh := range m {
			if key < 100 && fresh != (len(visits) == 0) {
				t.Errorf("%d has a stale value", key)
			}
			visits[key]++
			delete(m, key^1)
			for other := range m {
				m[other] = false
			}
			if key < 100 {
				m[1000+2*key] = false
			}
		}
		for key := 0; key < 100; key += 2 {
			if visits[key]+visits[key+1] != 1 {
				t.Errorf("%d and %d, which delete each other, had %d and %d visits", key, key+1, visits[key], visits[key+1])
			}
		}
		if got := values(map[float64]int{math.NaN(): 1, math.NaN(): 1, 0: 1}); len(got) != 3 {
			t.Errorf("with NaNs as keys, got %v", got)
		}
		if got := keys(map[[40]string]int{{"a"}: 1, {"b"}: 2}); got[0][0]+got[1][0] != "ab" && got[0][0]+got[1][0] != "ba" {
			t.Errorf("with large keys, got %v", got)
		}
	})
}

func TestALargeMapIsSortedAgainOnceItHasChanged(t *testing.T) {
	inBubble(t, 1, func() {
		changed, fresh := map[string]bool{}, map[string]bool{}
		for i := range 100 {
			changed[fmt.Sprint(i)], fresh[fmt.Sprint(100-i)] = true, true
		}
		if first, again := keys(changed), keys(changed); !slices.Equal(first, again) {
			t.Errorf("first %v, and then %v", first, again)
		}
		delete(changed, "0")
		changed["100"] = true
		if got, want := keys(changed), keys(fresh); !slices.Equal(got, want) {
			t.Errorf("got %v, but a new map with those keys gives %v", got, want)
		}
	})
}

func TestGoroutineIsTheNumberInAStackTrace(t *testing.T) {
	inBubble(t, 1, func() {
		stack := make([]byte, 64)
		if runtime.Stack(stack, false); !bytes.HasPrefix(stack, fmt.Appendf(nil, "goroutine %d [", overlay.Goroutine())) {
			t.Errorf("got %d for %s", overlay.Goroutine(), stack)
		}
	})
}

func TestOutsideABubbleAllIsStillRandom(t *testing.T) {
	overlay.Seed(1)
	orders, draws := map[string]bool{}, map[int]bool{}
	for range 50 {
		overlay.Seed(1)
		orders[fmt.Sprint(keys(numbers(30)))] = true
		draws[rand.Int()] = true
	}
	if len(orders) < 45 || len(draws) < 50 {
		t.Errorf("50 tries gave %d orders and %d numbers", len(orders), len(draws))
	}
}

func TestActiveUnderReckonTest(t *testing.T) {
	if os.Getenv("RECKON_TEST") != "" && !overlay.Active() {
		t.Error("the overlay was not applied")
	}
}
