//go:build go1.26

package reckonsim

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/cryptotest"
	"testing/synctest"

	utilrand "k8s.io/apimachinery/pkg/util/rand"
)

// session is one conversation with reckon: a search or a replay.
type session struct {
	test  Test
	link  *link
	kinds sharedMapper

	// For the watchdog: the command that is being carried out, and the run that it is in.
	busy   atomic.Pointer[command]
	seed   atomic.Uint64
	bubble atomic.Pointer[string]
}

// converse plays runs until reckon reports.
func (s *session) converse(t *testing.T) (Report, error) {
	next, err := s.link.exchange(s.test.greeting(t))
	for err == nil && next.Do == "begin" {
		if err = s.inBubble(t, next); err == nil {
			next, err = s.exchange(reply{})
		}
	}
	switch {
	case err != nil:
		return Report{}, fmt.Errorf("the conversation with `reckon drive` broke off: %w\n%s", err, s.link.close())
	case next.Report == nil:
		return Report{}, errors.New(next.Error)
	}
	next.Report.Text = next.Text
	return *next.Report, nil
}

func (s *session) exchange(answer reply) (command, error) {
	s.busy.Store(nil)
	next, err := s.link.exchange(answer)
	s.busy.Store(&next)
	return next, err
}

// inBubble gives a run a clock of its own.
func (s *session) inBubble(t *testing.T, begin command) (err error) {
	defer func() {
		// A goroutine that ignores its context would have died with its process.
		if problem := recover(); problem != nil && !strings.Contains(fmt.Sprint(problem), "blocked goroutines remain") {
			panic(problem)
		}
	}()
	s.seed.Store(begin.Seed)
	synctest.Test(t, func(t *testing.T) {
		bubble := bubbleName()
		s.bubble.Store(&bubble)
		// The runs that learn which fields are noise start at other times, and so draw otherwise.
		cryptotest.SetGlobalRandom(t, uint64(begin.Now))
		utilrand.Seed(begin.Now)
		err = newRun(s).play(begin)
	})
	return err
}
