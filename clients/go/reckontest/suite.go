package reckontest

import (
	"context"
	"net/http"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Test is what Mark needs of a *testing.T, or of Ginkgo's GinkgoT().
type Test interface {
	Helper()
	Name() string
	Errorf(format string, args ...any)
}

// Mark records in the cluster's log that a test begins, for `reckon log --test` and `reckon check`.
// It serves a suite whose tests share one cluster, as under envtest. A real API server ignores it.
//
//	var _ = BeforeEach(func() { reckontest.Mark(GinkgoT(), config) })
func Mark(t Test, config *rest.Config) {
	t.Helper()
	client, err := discovery.NewDiscoveryClientForConfig(As("test", config))
	if err == nil {
		request := client.RESTClient().Get().AbsPath("/version").Param("reckonTest", t.Name())
		err = request.Do(context.Background()).Error()
	}
	if err != nil {
		t.Errorf("reckon: cannot mark the test: %v", err)
	}
}

// As gives a copy of config whose requests the log credits to actor. Name the test's own client
// "test". Nothing else about a request changes, and a real API server ignores the name.
func As(actor string, config *rest.Config) *rest.Config {
	named := rest.CopyConfig(config)
	named.Wrap(func(next http.RoundTripper) http.RoundTripper { return namingTransport{actor, next} })
	return named
}

type namingTransport struct {
	actor string
	next  http.RoundTripper
}

func (t namingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	const header = "Reckon-Actor"
	// The transport of the latest call to As comes first.
	if request.Header.Get(header) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(header, t.actor)
	}
	return t.next.RoundTrip(request)
}
