//go:build go1.26

package reckonsim

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
)

const (
	apiHost = "reckon.invalid"
	// kubeconfig is for an operator that makes a client of its own, as with ctrl.GetConfig.
	kubeconfig = `{"apiVersion": "v1", "kind": "Config", "current-context": "reckon",
"contexts": [{"name": "reckon", "context": {"cluster": "reckon"}}],
"clusters": [{"name": "reckon", "cluster": {"server": "http://` + apiHost + `"}}]}`
)

// newDefaultTransport stands in for http.DefaultTransport. It takes a simulated process's requests
// to the cluster or to a Service, and lets none of them leave this machine. It is an
// *http.Transport because much code clones the default.
func newDefaultTransport() *http.Transport {
	transport := &http.Transport{
		DialContext:  dialLoopback,
		TLSNextProto: map[string]func(string, *tls.Conn) http.RoundTripper{},
		// The reader of a kept connection would never be idle.
		DisableKeepAlives: true,
	}
	transport.RegisterProtocol("http", router{})
	transport.RegisterProtocol("https", router{})
	return transport
}

type router struct{}

func (router) RoundTrip(request *http.Request) (*http.Response, error) {
	p := thisProcess()
	if p == nil {
		return nil, http.ErrSkipAltProtocol
	}
	if request.URL.Host == apiHost {
		return p.RoundTrip(request)
	}
	for _, service := range p.test.Services {
		if service.Host != "" && (service.Host == request.URL.Host || service.Host == request.URL.Hostname()) {
			return service.RoundTrip(request)
		}
	}
	return nil, http.ErrSkipAltProtocol
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host)
	if p := thisProcess(); p != nil && host != "localhost" && !ip.IsLoopback() {
		err := fmt.Errorf("%s was dialled, and refused: fake it with a reckonsim.Service", address)
		p.note(err.Error())
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
