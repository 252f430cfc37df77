//go:build go1.26

package reckonsim

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	// A search ends when a fifth of the test's time is left, or this much if that is less.
	longestMargin = 30 * time.Second
	// One Ctrl-C can come twice: from the terminal, and from a parent that forwards it.
	echoPeriod = 2 * time.Second
)

var processStart = time.Now()

// interruption ends a search with the findings so far, on a signal or before the test times out.
type interruption struct {
	deadline time.Time // Zero if there is none.
	caught   atomic.Int32
	// Ginkgo gives up on a spec that is interrupted, and goes on to its cleanups.
	abandoned atomic.Bool
	// ending has the signal that reckon is to get.
	ending chan os.Signal

	done chan struct{}
	text string // The report's, once done is closed.
}

// watchForInterruption catches SIGINT and SIGTERM until finish is called.
func watchForInterruption(t T) *interruption {
	i := &interruption{deadline: searchDeadline(t), ending: make(chan os.Signal, 1), done: make(chan struct{})}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		i.catch(signals)
	}()
	_, plain := t.(*testing.T)
	t.Cleanup(func() {
		i.abandoned.Store(true)
		i.end(syscall.SIGTERM)
		<-stopped
		i.afterTest(plain)
	})
	return i
}

func searchDeadline(t T) time.Time {
	var end time.Time
	if t, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		end, _ = t.Deadline()
	} else if given := flag.Lookup("test.timeout"); given != nil {
		// Ginkgo does not hand on the suite's deadline.
		if timeout, _ := time.ParseDuration(given.Value.String()); timeout > 0 {
			end = processStart.Add(timeout)
		}
	}
	if end.IsZero() {
		return end
	}
	return end.Add(-min(end.Sub(processStart)/5, longestMargin))
}

func (i *interruption) catch(signals chan os.Signal) {
	defer signal.Stop(signals)
	var first time.Time
	for {
		select {
		case <-i.done:
			return
		case caught := <-signals:
			if i.caught.CompareAndSwap(0, int32(caught.(syscall.Signal))) {
				first = time.Now()
				i.end(caught)
			} else if caught == syscall.SIGINT && time.Since(first) > echoPeriod {
				signal.Stop(signals)
				raise(syscall.SIGINT)
			}
		}
	}
}

func (i *interruption) end(cause os.Signal) {
	select {
	case i.ending <- cause:
	default:
	}
}

func (i *interruption) forwardTo(reckon *os.Process) {
	go func() {
		select {
		case cause := <-i.ending:
			_ = reckon.Signal(cause)
		case <-i.done:
		}
	}()
}

// finish stops catching signals. An interrupted search that found no failure has no result.
func (i *interruption) finish(report Report, err error) (Report, error) {
	defer close(i.done)
	if report.Interrupted && !i.deadline.IsZero() && time.Now().After(i.deadline) {
		report.Text += "note: the test was about to time out; give `go test` a longer -timeout, or try fewer seeds\n"
	}
	if i.caught.Load() != 0 || i.abandoned.Load() {
		i.text = report.Text
	}
	if err == nil && report.Interrupted && len(report.Failures()) == 0 {
		return report, fmt.Errorf("the search did not finish:\n%s", report.Text)
	}
	return report, err
}

// afterTest lets a signal end the program, as it would have. Ginkgo sees to that itself.
func (i *interruption) afterTest(plain bool) {
	// Without -v, the test's output would be printed only after its cleanups.
	if !plain || !testing.Verbose() {
		fmt.Print(i.text)
	}
	if caught := syscall.Signal(i.caught.Load()); plain && caught != 0 {
		raise(caught)
		time.Sleep(echoPeriod) // It arrives on another thread.
	}
}

func raise(ending os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(ending)
	}
}
