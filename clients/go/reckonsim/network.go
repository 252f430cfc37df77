//go:build go1.26

package reckonsim

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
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
	if err := refusal(network, address); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// refusal keeps a simulated process from connecting to a host, or with the network "ip" from looking it up.
func refusal(network, address string) error {
	p := thisProcess()
	if p == nil {
		return nil
	}
	host, _, _ := net.SplitHostPort(address)
	attempt := "dialled"
	if network == "ip" {
		host, attempt = address, "looked up"
	}
	ip, _ := netip.ParseAddr(host)
	if isLocal := host == "localhost" || ip.IsLoopback() || strings.HasPrefix(network, "unix"); isLocal && !p.test.Offline {
		return nil
	}
	err := fmt.Errorf("%s was %s, and refused: fake it with a reckonsim.Service", address, attempt)
	p.note(err.Error())
	return err
}
