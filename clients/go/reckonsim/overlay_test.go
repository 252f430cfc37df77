//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/reckon/clients/go/internal/overlay"
)

const noSecrets = `
invariants:
  - {name: no Secrets, each: {apiVersion: v1, kind: Secret}, rule: "false"}
`

func needOverlay(t *testing.T) {
	if !overlay.Active() {
		t.Skip("needs `reckon test`")
	}
}

func mustReplayExactly(t *testing.T, test Test, found Finding) {
	t.Helper()
	test.Replay = found.Log
	for range 10 {
		if report, err := test.Explore(t); err != nil || report.Divergence != "" || len(report.Findings) == 0 {
			t.Fatalf("%v\n%s", err, report.Text)
		}
	}
}

func TestOverlayVariesMapOrder(t *testing.T) {
	needOverlay(t)
	test := onMaps(oneMap+noSecrets, 100, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		if slices.IsSorted(slices.Collect(maps.Keys(map[int]bool{3: true, 1: true, 2: true, 4: true}))) {
			return createSecret(ctx, c, "sorted", "")
		}
		return ctrl.Result{}, nil
	})
	mustReplayExactly(t, test, find(t, test, "INVARIANT/no Secrets"))
}

// The finding is in the first run, which alone fills the shared REST mapper.
func TestOverlayHoldsGoroutinesThatReadDiscovery(t *testing.T) {
	needOverlay(t)
	var mu sync.Mutex
	var order []any
	test := onMaps(oneMap+noSecrets, 1, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		mu.Lock()
		defer mu.Unlock()
		return createSecret(ctx, c, "order", fmt.Sprint(order...))
	})
	setUp := test.Setup
	test.Setup = func(mgr ctrl.Manager) error {
		order = nil
		for index := range 9 {
			_ = mgr.Add(manager.RunnableFunc(func(context.Context) (err error) {
				switch index % 3 {
				case 0:
					_, err = mgr.GetRESTMapper().RESTMapping(schema.GroupKind{Kind: "Pod"})
				case 1:
					_, err = discovery.NewDiscoveryClientForConfigOrDie(mgr.GetConfig()).ServerVersion()
				}
				mu.Lock()
				defer mu.Unlock()
				order = append(order, index, rand.Int())
				return err
			}))
		}
		return setUp(mgr)
	}
	mustReplayExactly(t, test, find(t, test, "INVARIANT/no Secrets"))
}

func TestOverlayKeepsAnOfflineOperatorFromItsOwnSockets(t *testing.T) {
	needOverlay(t)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	for _, each := range []struct {
		note    string
		connect func() error
	}{
		{address.String() + " was dialled", func() error { _, err := net.Dial("tcp", address.String()); return err }},
		{address.String() + " was dialled", func() error { _, err := net.DialTCP("tcp", nil, address); return err }},
		{"localhost was looked up", func() error { _, err := net.LookupHost("localhost"); return err }},
		{"localhost was looked up", func() error { _, err := net.LookupIP("localhost"); return err }},
	} {
		test := onParents(oneMap, 1, func(context.Context, client.Client, *corev1.ConfigMap) error { return each.connect() })
		test.Offline = true
		find(t, test, "SETTLE/configmap/errors", each.note+", and refused")
	}
	// The test's own goroutines are free, and theirs is the first connection.
	own, err := net.Dial("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	if first, err := listener.Accept(); err != nil || first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("the operator connected: %v", err)
	}
}
