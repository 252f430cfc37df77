//go:build go1.26

package reckonsim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
)

// Service is a fake of something outside the cluster, such as a cloud API or a database. Its calls
// are logged, and are delayed and failed like any request. List it in Test.Services, and make its
// state anew in Test.BeforeRun.
//
// It is an http.RoundTripper. A failed HTTP call gets a response with the status, and a failed Call a
// *Fault. After 504 the call may have been carried out, except for GET, HEAD, OPTIONS and Read. A call
// that the test itself makes, as in BeforeRun, just runs.
type Service struct {
	// Name is its name in stories.
	Name string
	// Handler answers its HTTP requests, in memory.
	Handler http.Handler
	// Host, such as "api.example.com", has http.DefaultTransport send that host's requests to Handler.
	Host string
	// Resources gives all that it holds now: each ID, with anything that describes it as JSON, or
	// nil. The checks treat these as objects, so one that outlives its parent is a LEAK. Without it,
	// the report notes that leftovers were not checked.
	//
	// They are logged after each call as the kind OutsideResource, whose `service` and `attributes` an
	// assertion can read. An ID is in `id` if it is the parent's name or a value in its spec. Any other
	// is in `inventedId`, and may differ between runs wherever it appears in a value.
	Resources func() map[string]any
}

// Fault is the error of a call that the search failed.
type Fault struct {
	// Status is 429, 500 or 504. After 504 the call may have been carried out.
	Status int
}

func (f *Fault) Error() string { return fmt.Sprint(f.Status, " ", http.StatusText(f.Status)) }

// Timeout is as in net.Error.
func (f *Fault) Timeout() bool { return f.Status == http.StatusGatewayTimeout }

// Call runs `do`, which may change the service, when the search lets it. The error is that of `do`,
// or a *Fault. The name is for stories: "CreateBucket blog".
func (s *Service) Call(ctx context.Context, name string, do func() error) error {
	return s.call(ctx, name, true, func() (string, error) { return "", do() })
}

// Read is Call for what changes nothing.
func (s *Service) Read(ctx context.Context, name string, do func() error) error {
	return s.call(ctx, name, false, func() (string, error) { return "", do() })
}

// Client sends all its requests to Handler.
func (s *Service) Client() *http.Client { return &http.Client{Transport: s} }

// RoundTrip has Handler answer the request. A Fault comes as a response with its status.
func (s *Service) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	if s.Handler == nil {
		return nil, fmt.Errorf("reckon: the Service %s has no Handler", s.Name)
	}
	served := request.Clone(request.Context())
	served.Method, served.Host = cmp.Or(request.Method, http.MethodGet), cmp.Or(request.Host, request.URL.Host)
	served.RequestURI = request.URL.RequestURI()
	if served.Body == nil {
		served.Body = http.NoBody
	}
	answer := httptest.NewRecorder()
	writes := !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, served.Method)
	err := s.call(request.Context(), served.Method+" "+request.URL.Path, writes, func() (string, error) {
		s.Handler.ServeHTTP(answer, served)
		return fmt.Sprint(answer.Code, " ", http.StatusText(answer.Code)), nil
	})
	if fault, failed := errors.AsType[*Fault](err); failed {
		answer = httptest.NewRecorder()
		http.Error(answer, fault.Error(), fault.Status)
	} else if err != nil {
		return nil, err
	}
	response := answer.Result()
	response.Request = request
	return response, nil
}

func (s *Service) call(ctx context.Context, name string, writes bool, do func() (result string, err error)) error {
	p := thisProcess()
	if p == nil { // The test itself, as in BeforeRun.
		_, err := do()
		return err
	}
	if !slices.Contains(p.test.Services, s) {
		panic(fmt.Sprintf("the Service %q is not in Test.Services", s.Name))
	}
	if p.alive.Err() != nil {
		return errCrashed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if writes && s.Resources == nil {
		p.note(fmt.Sprintf("the Service %s has no Resources, so what is left in it was not checked", s.Name))
	}
	current := p.reconciliationOf(ctx)
	ask := current.mark(op{Op: "call", Service: s.Name, Call: name, Writes: writes, Resources: s.snapshot()})
	ask.lane += "\x00" + s.Name + " " + name
	answer, err := p.await(ctx, ask)
	if answer.Perform {
		var result string
		if result, err = do(); err != nil {
			result = err.Error()
		}
		p.tell(current.mark(op{Op: "called", ID: answer.ID, Result: result, Resources: s.snapshot()}))
	}
	if answer.Status != 0 {
		return &Fault{answer.Status}
	}
	return err
}

// snapshot is JSON, since the fake may change before the op is sent.
func (s *Service) snapshot() json.RawMessage {
	if s.Resources == nil {
		return nil
	}
	resources, err := json.Marshal(s.Resources())
	if err != nil {
		panic(fmt.Sprintf("the Resources of the Service %q are not JSON: %v", s.Name, err))
	}
	return resources
}
