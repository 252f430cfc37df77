//go:build go1.26

package reckonsim

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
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
		if answer.Broken != "" {
			err = connectionError(answer.Broken)
		}
		p.noteAnswer(current, o, answer)
	} else {
		// The REST mapper holds a mutex meanwhile, so nothing could be idle if this were parked.
		o.Process = p.id
		answer, err = p.link.ask(o)
	}
	if err != nil {
		return nil, err
	}
	response := responseTo(request, answer)
	if answer.Stream {
		response.Body = p.openStream(ctx, answer.ID, o.lane)
	}
	return response, nil
}

// connectionError is what package net gives, since client-go retries by its errno and its text.
func connectionError(how string) error {
	if how == "refused" {
		return &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	}
	return &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)}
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
	polls := answer.Status == http.StatusNotFound && request.Method == http.MethodGet
	if answer.Broken != "" {
		current.requestError = fmt.Sprint(request.Method, " ", request.URL, ": ", connectionError(answer.Broken))
	} else if answer.Status >= http.StatusBadRequest && !polls {
		current.requestError = fmt.Sprint(request.Method, " ", request.URL, ": ", answer.Status, " ", http.StatusText(answer.Status))
	}
}
