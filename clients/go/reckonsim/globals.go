//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"math/rand"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	_ "unsafe" // For go:linkname.

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"example.com/reckon/clients/go/internal/overlay"
)

// loggerIsSet is controller-runtime's record that log.SetLogger was called. If it is not set 30 s
// after the start, as a run's clock may say, logging is turned off for good. Calling SetLogger would
// have the same effect, since only the first call counts.
//
//go:linkname loggerIsSet sigs.k8s.io/controller-runtime/pkg/log.logFullfilled
var loggerIsSet atomic.Bool

// neverResync is what an informer with no resync period waits on, in older releases of client-go.
//
//go:linkname neverResync k8s.io/client-go/tools/cache.neverExitWatch
var neverResync <-chan time.Time

// isolate sets aside the process-wide state that would carry from one run to the next, or let an
// operator out of the simulation, until `restore` is called.
func isolate(t T) (restore func(), err error) {
	file, err := os.CreateTemp("", "reckon-kubeconfig-")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(kubeconfig)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	logging, wasSet := klog.CaptureState(), loggerIsSet.Swap(true)
	klog.SetLogger(logr.Discard())
	// One thing happens at a time, and goroutines hand over faster on one thread.
	threads := runtime.GOMAXPROCS(1)
	// Runs make much garbage and keep little.
	collection := debug.SetGCPercent(800)
	undo := []func(){
		// client-go's jitter comes from math/rand, whose Seed otherwise does nothing. Labels in stack
		// headers tell which process a goroutine is of.
		setenv(t, "GODEBUG", os.Getenv("GODEBUG")+",randseednop=0,tracebacklabels=1"),
		setenv(t, "KUBECONFIG", file.Name()),
		setenv(t, "KUBERNETES_SERVICE_HOST", ""),
		replace(&http.DefaultTransport, http.RoundTripper(newDefaultTransport())),
		// The default handlers sleep until just after their last call, which was on another clock.
		replace(&utilruntime.ErrorHandlers, []utilruntime.ErrorHandler{noteHandledError}),
		replace(&utilruntime.PanicHandlers, []func(context.Context, any){reportHandledPanic}),
		replace(&utilruntime.ReallyCrash, false),
		// A wait on a channel from outside the bubble is never idle. A nil one blocks just as well.
		replace(&neverResync, nil),
		replace(&wait.NeverStop, nil),
		replace(&metrics.Registry, metrics.Registry),
		replace(&prometheus.DefaultRegisterer, prometheus.DefaultRegisterer),
		func() { overlay.Guard(nil) },
	}
	overlay.Guard(refusal)
	return func() {
		for _, each := range slices.Backward(undo) {
			each()
		}
		debug.SetGCPercent(collection)
		runtime.GOMAXPROCS(threads)
		logging.Restore()
		loggerIsSet.Store(wasSet)
		seedJitter(time.Now().UnixNano())
		utilrand.Seed(time.Now().UnixNano())
		_ = os.Remove(file.Name())
	}, nil
}

func replace[V any](variable *V, value V) (undo func()) {
	old := *variable
	*variable = value
	return func() { *variable = old }
}

// setenv goes through t, which refuses a parallel test.
func setenv(t T, name, value string) (undo func()) {
	old, was := os.LookupEnv(name)
	t.Setenv(name, value)
	return func() {
		if was {
			_ = os.Setenv(name, old)
		} else {
			_ = os.Unsetenv(name)
		}
	}
}

// resetMetrics lets a new process register the metrics that an earlier one did.
func resetMetrics() {
	metrics.Registry, prometheus.DefaultRegisterer = prometheus.NewRegistry(), prometheus.NewRegistry()
}

// seedJitter holds math/rand, as the overlay does by a stream for each goroutine.
func seedJitter(seed int64) {
	if !overlay.Active() {
		rand.Seed(seed) //nolint:staticcheck // Nothing else reaches the global source.
	}
}

// noteHandledError learns the error of a client-go worker, which returns none.
func noteHandledError(ctx context.Context, err error, message string, _ ...any) {
	p := thisProcess()
	if p == nil {
		return
	}
	if err != nil {
		message = err.Error()
	}
	if current := p.reconciliationOf(ctx); current != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		current.handledError = strings.TrimSpace(message)
	}
}

// reportHandledPanic makes a finding of a panic under utilruntime.HandleCrash, as in wait.Until.
func reportHandledPanic(ctx context.Context, problem any) {
	p := thisProcess()
	if p == nil {
		panic(fmt.Sprint(problem))
	}
	p.tellPanic(p.reconciliationOf(ctx), problem)
}
