package pitfalls_test

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"example.com/reckon/clients/go/reckonsim"
	webv1 "example.com/reckon/examples/website-operator/api/v1"
	"example.com/reckon/examples/website-operator/internal/controller"
)

var (
	reference = flag.String("reference", "", "the directory of a real etcd and kube-apiserver, to time against")
	port      = flag.Int("port", 16443, "the first of three ports for them")
)

func setUpController(mgr ctrl.Manager) error {
	return (&controller.WebsiteReconciler{Client: mgr.GetClient(), Scheme: mgr.GetScheme()}).SetupWithManager(mgr)
}

// TestBesideReference is a benchmark, and a test only because synctest needs a *testing.T.
func TestBesideReference(t *testing.T) {
	if *reference == "" {
		t.Skip("needs -reference")
	}
	start := time.Now()
	report := explore(t, reckonsim.Test{
		Manifests: []string{"../config/crd/bases"}, Scenario: "testdata/upgrade.yaml", Setup: setUpController, Seeds: 100,
	})
	simulated := time.Since(start) / time.Duration(report.Schedules)
	real := timeUpgradeOnReference(t)
	t.Logf("one of %d schedules: %v; the reference: %v; ratio 1:%d", report.Schedules, simulated, real, real/simulated)
}

// timeUpgradeOnReference takes the steps of upgrade.yaml under envtest. Stopping is not timed.
func timeUpgradeOnReference(t *testing.T) time.Duration {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctrl.SetLogger(logr.Discard())
	t.Setenv("KUBEBUILDER_ASSETS", *reference)
	start := time.Now()
	environment := &envtest.Environment{CRDDirectoryPaths: []string{"../config/crd/bases"}, ControlPlaneStartTimeout: 5 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	loopback := func(offset int) *url.URL {
		return &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", *port+offset)}
	}
	server := environment.ControlPlane.GetAPIServer()
	server.Address, server.Port = "127.0.0.1", fmt.Sprint(*port)
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	environment.ControlPlane.Etcd = &envtest.Etcd{URL: loopback(1)}
	environment.ControlPlane.Etcd.Configure().Set("listen-peer-urls", loopback(2).String())
	config, err := environment.Start()
	check(err)
	t.Cleanup(func() { check(environment.Stop()) })
	mgr, err := ctrl.NewManager(config, ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}})
	check(err)
	check(setUpController(mgr))
	go func() { _ = mgr.Start(t.Context()) }()
	user, err := client.New(config, client.Options{})
	check(err)

	site := &webv1.Website{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "blog"}, Spec: webv1.WebsiteSpec{Image: "nginx:1.27"}}
	handled := func(ctx context.Context) (bool, error) {
		var deployment appsv1.Deployment
		key := client.ObjectKeyFromObject(site)
		if user.Get(ctx, key, &deployment) != nil || user.Get(ctx, key, site) != nil {
			return false, nil
		}
		return deployment.Spec.Template.Spec.Containers[0].Image == site.Spec.Image &&
			len(site.Status.Conditions) > 0 && site.Status.Conditions[0].ObservedGeneration == site.Generation, nil
	}
	check(user.Create(t.Context(), site))
	check(wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, handled))
	patch := client.MergeFrom(site.DeepCopy())
	site.Spec.Image = "nginx:1.28"
	check(user.Patch(t.Context(), site, patch))
	check(wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, handled))
	return time.Since(start)
}
