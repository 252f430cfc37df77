//go:build go1.26

package reckonsim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/cryptotest"
	"testing/synctest"

	utilrand "k8s.io/apimachinery/pkg/util/rand"
)

// session is one conversation with reckon: a search or a replay.
type session struct {
	test     Test
	programs []program
	search   searchID
	rerun    string
	link     *link
	stop     *interruption
	kinds    sharedMapper
	// How many runs have left goroutines behind.
	leaks int

	notesLock sync.Mutex
	notes     []string
	notesSent int

	// For the watchdog: the command that is being carried out, and the run that it is in.
	busy   atomic.Pointer[command]
	seed   atomic.Uint64
	bubble atomic.Pointer[string]
}

// converse plays runs until reckon reports.
func (s *session) converse(t *testing.T) (Report, error) {
	next, err := s.link.greet(s.greeting())
	// By now reckon catches signals.
	s.stop.forwardTo(s.link.child.Process)
	for err == nil && next.Do != "report" {
		if next.Do == "progress" {
			printNotice("reckon: %s: %s\n", s.search.Test, next.Text)
		} else if err = s.inBubble(t, next); err != nil {
			break
		}
		next, err = s.exchange(reply{})
	}
	switch {
	case err != nil:
		return Report{}, fmt.Errorf("the conversation with `reckon drive` broke off: %w\n%s", err, s.link.close())
	case next.Report == nil:
		return Report{}, errors.New(next.Error)
	}
	next.Report.Text, next.Report.Passed = next.Text, next.OK
	return *next.Report, nil
}

func (s *session) exchange(answer reply) (command, error) {
	s.busy.Store(nil)
	s.notesLock.Lock()
	answer.Notes, s.notesSent = s.notes[s.notesSent:], len(s.notes)
	s.notesLock.Unlock()
	next, err := s.link.exchange(answer)
	s.busy.Store(&next)
	return next, err
}

// note adds a sentence to the report, which has each once.
func (s *session) note(text string) {
	s.notesLock.Lock()
	defer s.notesLock.Unlock()
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// noteLeftovers names the goroutines that the last run left. They would have died with their
// process, so they are no finding, but each keeps its run's memory.
func (s *session) noteLeftovers() {
	// Each dump also has all that earlier runs left, so they are taken ever more seldom.
	if s.leaks++; s.leaks&(s.leaks-1) != 0 {
		return
	}
	var notes []string
	for _, each := range goroutinesOf(*s.bubble.Load()) {
		if functions := slices.DeleteFunc(each.functions(), inRuntime); len(functions) > 1 {
			notes = append(notes, fmt.Sprintf("a goroutine outlived its run, though its context had ended: %s, started by %s",
				shortName(functions[len(functions)-2]), shortName(functions[len(functions)-1])))
		}
	}
	slices.Sort(notes)
	for _, text := range notes {
		s.note(text)
	}
}

// inBubble gives a run a clock of its own.
func (s *session) inBubble(t *testing.T, begin command) (err error) {
	defer func() {
		if problem := recover(); strings.Contains(fmt.Sprint(problem), "blocked goroutines remain") {
			s.noteLeftovers()
		} else if problem != nil {
			panic(problem)
		}
	}()
	s.seed.Store(begin.Seed)
	// Each run tells its own, since reckon may leave out a run that a worker made ahead of time.
	s.notesLock.Lock()
	s.notes, s.notesSent = slices.Clone(s.notes[s.notesSent:]), 0
	s.notesLock.Unlock()
	synctest.Test(t, func(t *testing.T) {
		bubble := thisGoroutine().bubble()
		s.bubble.Store(&bubble)
		// The runs that learn which fields are noise start at other times, and so draw otherwise.
		cryptotest.SetGlobalRandom(t, uint64(begin.Now))
		utilrand.Seed(begin.Now)
		err = newRun(s).play(begin)
	})
	return err
}
