//go:build go1.26

package reckonsim

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// webhookServer takes the operator's handlers, and opens no listener.
type webhookServer struct {
	mux     *http.ServeMux
	started chan struct{}
	// Whether the operator has any handler.
	used atomic.Bool
}

func newWebhookServer() *webhookServer {
	return &webhookServer{mux: http.NewServeMux(), started: make(chan struct{})}
}

func (s *webhookServer) NeedLeaderElection() bool        { return false }
func (s *webhookServer) StartedChecker() healthz.Checker { return healthz.Ping }
func (s *webhookServer) WebhookMux() *http.ServeMux      { return s.mux }

func (s *webhookServer) Register(path string, hook http.Handler) {
	s.used.Store(true)
	s.mux.Handle(path, hook)
}

func (s *webhookServer) Start(ctx context.Context) error {
	close(s.started)
	<-ctx.Done()
	return nil
}

func (p *process) review(call command) {
	select {
	case <-p.webhooks.started:
	case <-p.alive.Done():
		return
	}
	// The manager starts its caches just after its webhook server, and a handler may read them.
	p.awaitIdle("", func() {})
	request := httptest.NewRequestWithContext(p.alive, http.MethodPost, call.URL, strings.NewReader(call.Body))
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	p.webhooks.mux.ServeHTTP(answer, request)
	if answer.Code == http.StatusNotFound && !p.webhooks.used.Load() {
		answer.Code = http.StatusNotImplemented
	}
	p.tell(op{Op: "review", ID: call.ID, Status: answer.Code, Body: answer.Body.String()})
}
