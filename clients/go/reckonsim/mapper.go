//go:build go1.26

package reckonsim

import (
	"net/http"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// firstDiscovery is the number of requests that teach a mapper every kind: /api and /apis.
const firstDiscovery = 2

// sharedMapper lets all processes of a search use one REST mapper, since reading discovery anew
// takes a quarter of a schedule's time.
type sharedMapper struct {
	meta.RESTMapper
	link     *link
	requests atomic.Int64
}

func (p *process) newMapper(config *rest.Config, own *http.Client) (meta.RESTMapper, error) {
	s := p.session
	// If it has looked for a kind that came later or never, a new process must not know of that.
	if p.discovers || s.kinds.requests.Load() > firstDiscovery {
		return apiutil.NewDynamicRESTMapper(config, own)
	}
	var err error
	if s.kinds.RESTMapper == nil {
		s.kinds.link = s.link
		s.kinds.RESTMapper, err = apiutil.NewDynamicRESTMapper(config, &http.Client{Transport: &s.kinds})
		if err == nil {
			// Only the first run reads discovery, so it must do so before any goroutine could notice.
			_, err = s.kinds.RESTMapping(schema.GroupKind{Kind: "Namespace"})
		}
	}
	return s.kinds.RESTMapper, err
}

func (m *sharedMapper) RoundTrip(request *http.Request) (*http.Response, error) {
	m.requests.Add(1)
	answer, err := m.link.ask(op{Method: request.Method, URL: request.URL.RequestURI(), Headers: request.Header})
	if err != nil {
		return nil, err
	}
	return responseTo(request, answer), nil
}
