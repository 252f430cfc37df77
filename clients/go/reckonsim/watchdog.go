//go:build go1.26

package reckonsim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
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
	return Report{}, fmt.Errorf("the operator did not fall idle in %v, in seed %d or a run made from it.\n"+
		"A goroutine that spins, waits for a mutex that is held across a request, or uses a real socket is never idle.\n"+
		"replay: RECKON_SEED=%[2]d %s\nThese were not idle:\n\n%s",
		patience, s.seed.Load(), rerun(t.Name()), restless(*s.bubble.Load()))
}

// restless gives the stacks of the bubble's goroutines that synctest cannot take for idle.
func restless(bubble string) string {
	dump := make([]byte, 16<<20)
	var stacks []string
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		header, _, _ := strings.Cut(stack, "\n")
		if bubblePattern.FindString(header) == bubble && !strings.Contains(header, "(durable)") {
			stacks = append(stacks, stack)
		}
	}
	return strings.Join(stacks, "\n\n")
}

var (
	bubblePattern = regexp.MustCompile(`synctest bubble \d+`)
	tracerPattern = regexp.MustCompile(`TracerPid:\s*[1-9]`)
)

// stackHeader is like "goroutine 7 [running, synctest bubble 1]:".
func stackHeader() string {
	var buffer [96]byte
	header, _, _ := strings.Cut(string(buffer[:runtime.Stack(buffer[:], false)]), "\n")
	return header
}

func bubbleName() string { return bubblePattern.FindString(stackHeader()) }

func goroutineName() string {
	name, _, _ := strings.Cut(stackHeader(), " [")
	return name
}

func debugging() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return tracerPattern.Match(status)
}
