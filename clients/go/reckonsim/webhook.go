//go:build go1.26

package reckonsim

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// webhookServer takes the operator's handlers, and opens no listener.
type webhookServer struct {
	mux     *http.ServeMux
	started chan struct{}
}

func newWebhookServer() *webhookServer {
	return &webhookServer{http.NewServeMux(), make(chan struct{})}
}

func (s *webhookServer) NeedLeaderElection() bool                { return false }
func (s *webhookServer) Register(path string, hook http.Handler) { s.mux.Handle(path, hook) }
func (s *webhookServer) StartedChecker() healthz.Checker         { return healthz.Ping }
func (s *webhookServer) WebhookMux() *http.ServeMux              { return s.mux }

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
	request := httptest.NewRequestWithContext(p.alive, http.MethodPost, call.URL, strings.NewReader(call.Body))
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	p.webhooks.mux.ServeHTTP(answer, request)
	p.tell(op{Op: "review", ID: call.ID, Status: answer.Code, Body: answer.Body.String()})
}
