//go:build go1.26

package reckonsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"testing"
)

const (
	// workerVariable tells a test binary that it is a worker, and has these descriptors.
	workerVariable = "RECKONSIM_WORKER"

	connectionDescriptor, statusDescriptor, ordersDescriptor = 3, 4, 5

	// A worker's status file has the first once it has come to its search, and then the second or
	// what the runtime prints as it crashes.
	startedMark, failedMark = "started\n", "failed\n"
)

// workerAssignment is the search that a worker is to help with.
type workerAssignment struct {
	Search searchID
	Rerun  string
	// Earlier has the results of the searches that the test makes on its way there.
	Earlier []pastSearch
}

// workerProcess is a copy of the test binary, which makes the runs that reckon gives it.
type workerProcess struct {
	workerAssignment
	status *os.File
	// dismissed is closed once the search is over, or the process that started it has gone.
	dismissed chan struct{}
}

// thisWorker is nil unless this process is one.
var thisWorker = readAssignment()

func readAssignment() *workerProcess {
	if os.Getenv(workerVariable) == "" {
		return nil
	}
	_ = os.Unsetenv(workerVariable)
	for _, descriptor := range []int{connectionDescriptor, statusDescriptor, ordersDescriptor} {
		syscall.CloseOnExec(descriptor)
	}
	w := &workerProcess{status: os.NewFile(statusDescriptor, "status"), dismissed: make(chan struct{})}
	orders := os.NewFile(ordersDescriptor, "orders")
	if err := json.NewDecoder(orders).Decode(&w.workerAssignment); err != nil {
		fmt.Fprintln(os.Stderr, "reckon: a worker got no assignment:", err)
		os.Exit(1)
	}
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		close(w.dismissed)
	}()
	return w
}

// recall stands in for any search but the worker's own.
func (w *workerProcess) recall(search searchID) (Report, error) {
	for _, each := range w.Earlier {
		if each.ID == search {
			return each.result()
		}
	}
	return Report{Passed: true}, nil
}

// work does not return. It ends the test, so that its clean-up runs and nothing else of it does.
func (w *workerProcess) work(t T, s *session) {
	if err := w.makeRuns(t, s); err != nil {
		t.Log(err)
	}
	if t, ok := t.(interface{ SkipNow() }); ok {
		t.SkipNow()
	}
	t.Fatal("the worker is done")
	os.Exit(0)
}

func (w *workerProcess) makeRuns(t T, s *session) error {
	hasFailed := func() bool {
		t, ok := t.(interface{ Failed() bool })
		return ok && t.Failed()
	}
	if hasFailed() {
		return errors.New("the test failed before the search")
	}
	restore, err := isolate(t)
	if err != nil {
		return err
	}
	defer restore()
	forwardSignals()
	_, _ = w.status.WriteString(startedMark)
	_ = debug.SetCrashOutput(w.status, debug.CrashOptions{})
	_ = syscall.SetNonblock(connectionDescriptor, true)
	connection := os.NewFile(connectionDescriptor, "reckon")
	s.link = new(link)
	s.link.connect(connection, connection)
	_, err = s.watch(bubbleParent(t), w.dismissed, func(parent *testing.T) (Report, error) {
		next, err := s.link.exchange(map[string]int{"pid": os.Getpid()})
		for err == nil && s.inBubble(parent, next) == nil {
			if hasFailed() {
				return Report{}, errFailedInRun
			}
			next, err = s.exchange(reply{})
		}
		return Report{}, nil
	})
	if stall, ok := errors.AsType[*stallError](err); ok {
		return json.NewEncoder(connection).Encode(stall.reply())
	}
	if err != nil {
		fmt.Fprintf(w.status, "%s%v, in seed %d or a run made from it.\nreplay: RECKON_SEED=%[3]d %s", failedMark, err, s.seed.Load(), w.Rerun)
	}
	return nil
}

// forwardSignals has a signal to a worker act as one to the test.
func forwardSignals() {
	signals, parent := make(chan os.Signal, 1), os.Getppid()
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		if caught := <-signals; os.Getppid() == parent {
			_ = syscall.Kill(parent, caught.(syscall.Signal))
		}
	}()
}
