//go:build go1.26

package reckonsim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/reckon/clients/go/internal/overlay"
)

const (
	defaultPatience = 20 * time.Second
	// Glances are counted, so that a machine that was suspended has not stalled.
	glances = 10
)

var errFailedInRun = errors.New("the test failed inside a run")

func (s *session) patience() time.Duration { return cmp.Or(s.test.Patience, defaultPatience) }

// watch holds a conversation, and looks on from outside the bubble for a stall. Once dismissed, it
// waits only a moment longer.
func (s *session) watch(t *testing.T, dismissed <-chan struct{}, converse func(*testing.T) (Report, error)) (Report, error) {
	var report Report
	failure := errFailedInRun
	done := make(chan struct{})
	go func() {
		defer close(done)
		report, failure = converse(t)
	}()
	patience := s.patience()
	var last *command
	for stuck := 0; stuck < glances; {
		select {
		case <-done:
			return report, failure
		case <-dismissed:
			dismissed, patience = nil, min(patience, time.Second)
		case <-time.After(patience / glances):
		}
		if busy := s.busy.Load(); busy != nil && busy == last && !debugging() {
			stuck++
		} else {
			last, stuck = busy, 0
		}
	}
	busy := slices.DeleteFunc(goroutinesOf(*s.bubble.Load()), func(each goroutine) bool { return strings.Contains(each.header, "(durable)") })
	return Report{}, &stallError{s, busy}
}

// stallError has the bubble's goroutines that synctest cannot take for idle.
type stallError struct {
	*session
	goroutines []goroutine
}

func (s *stallError) cause() string {
	if !overlay.Active() && slices.ContainsFunc(s.goroutines, func(each goroutine) bool { return strings.Contains(each.header, "Mutex.") }) {
		return "A goroutine waits for a mutex that is held across a request or a timer, which `go test` does not count as idle. " +
			"`reckon test` does: run it in place of `go test`."
	}
	return "A goroutine that spins, uses a real socket, or waits on a channel that was made outside the run is never idle."
}

func (s *stallError) Error() string {
	var stacks []string
	for _, each := range s.goroutines {
		stacks = append(stacks, each.stack)
	}
	return fmt.Sprintf("the operator did not fall idle in %v, in seed %d or a run made from it.\n%s\n"+
		"replay: RECKON_SEED=%[2]d %[4]s\nThese were not idle:\n\n%s",
		s.patience(), s.seed.Load(), s.cause(), s.rerun, strings.Join(stacks, "\n\n"))
}

// reply has no line numbers, since a loop is caught at any of its lines.
func (s *stallError) reply() reply {
	var stack strings.Builder
	for _, each := range s.goroutines {
		frames := framesToShow(each.frames())
		if stack.Len() > 0 && !slices.ContainsFunc(frames, isOwn) {
			continue
		}
		stack.Reset()
		for _, frame := range frames {
			fmt.Fprintf(&stack, "%s (%s)\n", shortName(frame.Function), path.Base(frame.File))
		}
	}
	return reply{Lost: "hung", Error: fmt.Sprintf("it was busy for %v. %s", s.patience(), s.cause()), Stack: stack.String()}
}

var tracerPattern = regexp.MustCompile(`TracerPid:\s*[1-9]`)

func debugging() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return tracerPattern.Match(status)
}
