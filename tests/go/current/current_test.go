// Package current tests the Go driver with what only the newest controller-runtime has.
package current

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/reckon/clients/go/reckonsim"
)

// Its controllers are only as whole as a test of the libraries needs, so it has no variants.
const twoParents = `
variants: []
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}
steps:
  - patch: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: "2"}}
`

type reconciler func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error)

func onParents(mgr ctrl.Manager, do reconciler) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).WithOptions(controller.Options{MaxConcurrentReconciles: 2}).
		Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			parent := &corev1.ConfigMap{}
			if err := mgr.GetClient().Get(ctx, request.NamespacedName, parent); err != nil || request.Namespace != "default" {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return do(ctx, mgr.GetClient(), parent)
		}))
}

// oneChild is right only if a read shows the reconciler's own writes.
func oneChild(mgr ctrl.Manager) error {
	return onParents(mgr, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) (ctrl.Result, error) {
		labels := map[string]string{"parent": parent.Name}
		var children corev1.SecretList
		if err := c.List(ctx, &children, client.MatchingLabels(labels)); err != nil || len(children.Items) > 0 {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "child-", Labels: labels}})
	})
}

func mustFind(t *testing.T, test reckonsim.Test, words ...string) {
	t.Helper()
	test.StopAtFirst, test.Logs = true, t.TempDir()
	report, err := test.Explore(t)
	if err != nil || len(report.Findings) == 0 || !report.Findings[0].Reproduced || strings.Contains(report.Text, "another order") {
		t.Fatalf("want a finding that replays exactly, got %v\n%s", err, report.Text)
	}
	for _, word := range words {
		if !strings.Contains(report.Text, word) {
			t.Errorf("want %q in:\n%s", word, report.Text)
		}
	}
}

func readsOwnWrites() (options ctrl.Options) {
	options.Client.Cache = &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}
	return options
}

func TestTheReadYourWritesClient(t *testing.T) {
	test := reckonsim.Test{ScenarioText: twoParents + "faults: [lag, reorder, early-step]", Seeds: 150, Setup: oneChild}
	mustFind(t, test, "END/secrets/extra", "STALE")
	test.Options = readsOwnWrites
	test.Run(t)
	// It cannot wait for a write whose answer was lost.
	test.ScenarioText, test.Seeds = twoParents+"faults: [lag, lost-answer]", 1000
	mustFind(t, test, "END/secrets/extra", "from its cache", "STALE")
}

func TestTheReadYourWritesClientMeetsEveryFault(t *testing.T) {
	reckonsim.Test{
		ScenarioText: twoParents + "  - delete: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		Seeds:        300,
		Options:      readsOwnWrites,
		Setup: func(mgr ctrl.Manager) error {
			return onParents(mgr, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) (ctrl.Result, error) {
				child := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: parent.Namespace, Name: parent.Name}}
				_, err := ctrl.CreateOrUpdate(ctx, c, child, func() error {
					child.Data = map[string][]byte{"v": []byte("v" + parent.Data["v"])}
					return ctrl.SetControllerReference(parent, child, c.Scheme())
				})
				return ctrl.Result{RequeueAfter: 5 * time.Minute}, err
			})
		},
	}.Run(t)
}

func TestWarmup(t *testing.T) {
	test := reckonsim.Test{ScenarioText: twoParents + "faults: [lag, early-step]", Setup: oneChild, Options: func() (options ctrl.Options) {
		options.Controller.EnableWarmup = new(true)
		return options
	}}
	mustFind(t, test, "END/secrets/extra", "STALE")
	test.ScenarioText, test.Seeds = twoParents, 100
	test.Setup = func(mgr ctrl.Manager) error {
		return onParents(mgr, func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
			return ctrl.Result{}, nil
		})
	}
	test.Run(t)
}

func TestTheEventsAPI(t *testing.T) {
	// A series is written again after half an hour, with the recorder's mutex held.
	const scenario = twoParents + `  - wait: 40m
`
	const expect = `
expect:
  - {name: both reasons, rule: "['Read', 'Synced'].all(r, objects.exists(o, o.kind == 'Event' && o.reason == r))"}
  - {name: a long series, rule: "objects.exists(o, o.kind == 'Event' && has(o.series) && o.series.count > 20)"}
`
	test := reckonsim.Test{ScenarioText: scenario + expect, Seeds: 1, Setup: func(mgr ctrl.Manager) error {
		recorder := mgr.GetEventRecorder("poller")
		return onParents(mgr, func(_ context.Context, _ client.Client, parent *corev1.ConfigMap) (ctrl.Result, error) {
			recorder.Eventf(parent, nil, "Normal", "Read", "Read", "read")
			recorder.Eventf(parent, nil, "Normal", "Synced", "Sync", "in sync")
			return ctrl.Result{RequeueAfter: time.Minute}, nil
		})
	}}
	test.Run(t)
	test.ScenarioText, test.Seeds = scenario, 60
	test.Run(t)
	test.ScenarioText = scenario + "expect: [{name: never, rule: 'false'}]"
	mustFind(t, test, "EXPECT")
}
