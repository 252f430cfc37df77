//go:build go1.26

package reckonsim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var errCrashed = errors.New("the process has crashed")

// resourcePath matches all but discovery, OpenAPI and the like.
var resourcePath = regexp.MustCompile(`^/(api|apis/[^/]+)/[^/]+/[^/]`)

// RoundTrip parks a request until the scheduler answers it.
func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	o := op{Op: "request", Method: request.Method, URL: withoutInformerTimeout(*request.URL), Headers: request.Header}
	var err error
	if request.Body != nil {
		defer request.Body.Close()
		o.Body64, err = io.ReadAll(request.Body)
	}
	if p.alive.Err() != nil {
		return nil, errCrashed
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	var answer command
	if resourcePath.MatchString(request.URL.Path) {
		current := p.reconciliationOf(ctx)
		o = current.mark(o)
		// It is ordered by its content, after all else that its reconcile did in this step.
		o.lane += fmt.Sprintf("\x00%s %s %s", o.Method, o.URL, o.Body64)
		if current == nil {
			if response := p.adaptEvent(&o, request); response != nil {
				return response, nil
			}
		}
		answer, err = p.await(ctx, o)
		p.noteAnswer(current, o, answer)
	} else {
		// The REST mapper holds a mutex meanwhile, so nothing could be idle if this were parked.
		answer, err = p.link.ask(o)
	}
	if err != nil {
		return nil, err
	}
	response := responseTo(request, answer)
	if answer.Stream {
		response.Body = p.openStream(ctx, answer.ID)
	}
	return response, nil
}

func responseTo(request *http.Request, answer command) *http.Response {
	return &http.Response{
		Request: request, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: -1,
		StatusCode: answer.Status, Status: fmt.Sprint(answer.Status, " ", http.StatusText(answer.Status)),
		Header: answer.Headers, Body: io.NopCloser(strings.NewReader(answer.Body)),
	}
}

// withoutInformerTimeout leaves out the time after which an informer asks that its watch be ended.
// It draws that at random, in a race with the others, and resumes unnoticed.
func withoutInformerTimeout(address url.URL) string {
	query := address.Query()
	if query.Has("timeoutSeconds") && slices.ContainsFunc(callers(), func(function string) bool {
		return strings.HasPrefix(function, "k8s.io/client-go/tools/cache.(*Reflector).")
	}) {
		query.Del("timeoutSeconds")
		query.Del("timeout")
		address.RawQuery = query.Encode()
	}
	return address.RequestURI()
}

func (p *process) noteAnswer(current *reconciliation, request op, answer command) {
	if current == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	current.requestError = ""
	// A worker that waits for an object may well poll for it.
	if answer.Status >= http.StatusBadRequest && (answer.Status != http.StatusNotFound || request.Method != http.MethodGet) {
		current.requestError = fmt.Sprint(request.Method, " ", request.URL, ": ", answer.Status, " ", http.StatusText(answer.Status))
	}
}

// stream is the body of a watch. Unlike a socket's, its reader is idle while it waits.
type stream struct {
	*process
	id    int64
	open  context.Context
	close context.CancelFunc
	fed   chan struct{}
	// These are guarded by run.mu.
	unread bytes.Buffer
	ended  bool
}

func (p *process) openStream(ctx context.Context, id int64) *stream {
	s := &stream{process: p, id: id, fed: make(chan struct{}, 1)}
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
	s.tell(op{Op: "cancel", ID: s.id})
	return nil
}
