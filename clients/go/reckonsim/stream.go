//go:build go1.26

package reckonsim

import (
	"bytes"
	"context"
)

// stream is the body of a watch. Unlike a socket's, its reader is idle while it waits.
type stream struct {
	*process
	id    int64
	lane  string
	open  context.Context
	close context.CancelFunc
	fed   chan struct{}
	// These are guarded by run.mu.
	unread bytes.Buffer
	ended  bool
}

func (p *process) openStream(ctx context.Context, id int64, lane string) *stream {
	s := &stream{process: p, id: id, lane: lane, fed: make(chan struct{}, 1)}
	s.open, s.close = context.WithCancel(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streams[id] = s
	return s
}

func (s *stream) feed(event command) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread.WriteString(event.Body)
	s.ended = event.Last
	select {
	case s.fed <- struct{}{}:
	default:
	}
}

func (s *stream) Read(buffer []byte) (int, error) {
	for {
		s.mu.Lock()
		count, err := s.unread.Read(buffer)
		ended := s.ended
		s.mu.Unlock()
		if err == nil || ended {
			return count, err
		}
		select {
		case <-s.fed:
		case <-s.open.Done():
			return 0, s.open.Err()
		case <-s.alive.Done():
			return 0, errCrashed
		}
	}
}

func (s *stream) Close() error {
	s.close()
	s.mu.Lock()
	delete(s.streams, s.id)
	s.mu.Unlock()
	s.tell(op{lane: s.lane, Op: "cancel", ID: s.id})
	return nil
}
