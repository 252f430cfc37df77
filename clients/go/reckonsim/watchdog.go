//go:build go1.26

package reckonsim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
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

// watch holds the conversation, and looks on from outside the bubble for a stall.
func (s *session) watch(t *testing.T) (Report, error) {
	var report Report
	failure := errors.New("the test failed inside a run")
	done := make(chan struct{})
	go func() {
		defer close(done)
		report, failure = s.converse(t)
	}()
	patience := cmp.Or(s.test.Patience, defaultPatience)
	var last *command
	for stuck := 0; stuck < glances; {
		select {
		case <-done:
			return report, failure
		case <-time.After(patience / glances):
		}
		if busy := s.busy.Load(); busy != nil && busy == last && !debugging() {
			stuck++
		} else {
			last, stuck = busy, 0
		}
	}
	return Report{}, s.stall(patience)
}

// stall shows the bubble's goroutines that synctest cannot take for idle.
func (s *session) stall(patience time.Duration) error {
	cause := "A goroutine that spins, uses a real socket, or waits on a channel that was made outside the run is never idle."
	var stacks []string
	for _, each := range goroutinesOf(*s.bubble.Load()) {
		if strings.Contains(each.header, "(durable)") {
			continue
		}
		stacks = append(stacks, each.stack)
		if strings.Contains(each.header, "Mutex.") && !overlay.Active() {
			cause = "A goroutine waits for a mutex that is held across a request or a timer, which `go test` does not take for idle.\n" +
				"`reckon test` does: run it in place of `go test`."
		}
	}
	return fmt.Errorf("the operator did not fall idle in %v, in seed %d or a run made from it.\n%s\n"+
		"replay: RECKON_SEED=%[2]d %[4]s\nThese were not idle:\n\n%s",
		patience, s.seed.Load(), cause, s.rerun, strings.Join(stacks, "\n\n"))
}

var tracerPattern = regexp.MustCompile(`TracerPid:\s*[1-9]`)

func debugging() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return tracerPattern.Match(status)
}
