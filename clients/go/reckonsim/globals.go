//go:build go1.26

package reckonsim

import (
	"math/rand"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/go-logr/logr"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// isolate sets aside the process-wide state that would carry from one run to the next, until
// its result is called.
func isolate(t *testing.T) (restore func()) {
	// client-go's jitter comes from math/rand, whose Seed otherwise does nothing.
	t.Setenv("GODEBUG", os.Getenv("GODEBUG")+",randseednop=0")
	// The default handlers sleep until just after their last call, which was on another clock.
	handlers := utilruntime.ErrorHandlers
	utilruntime.ErrorHandlers = nil
	logging := klog.CaptureState()
	klog.SetLogger(logr.Discard())
	// Only the first call counts. With none, controller-runtime prints a stack once time has passed.
	log.SetLogger(logr.Discard())
	// One thing happens at a time, and goroutines hand over faster on one thread.
	threads := runtime.GOMAXPROCS(1)
	// Runs make much garbage and keep little.
	collection := debug.SetGCPercent(800)
	return func() {
		debug.SetGCPercent(collection)
		runtime.GOMAXPROCS(threads)
		logging.Restore()
		utilruntime.ErrorHandlers = handlers
		seedJitter(time.Now().UnixNano())
		utilrand.Seed(time.Now().UnixNano())
	}
}

func seedJitter(seed int64) {
	rand.Seed(seed) //nolint:staticcheck // Nothing else reaches the global source.
}
