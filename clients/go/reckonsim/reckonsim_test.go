//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"example.com/reckon/clients/go/internal/overlay"
)

// These spend their few schedules on faults. variants_test.go has the variants.
const (
	oneMap = `
variants: []
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
`
	fourMaps = `
variants: []
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: default}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: default}}
`
)

type reconciler func(ctx context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error)

// onMaps reconciles the ConfigMaps of the default namespace, three at a time.
func onMaps(scenario string, seeds int, do reconciler) Test {
	return Test{ScenarioText: scenario, Seeds: seeds, StopAtFirst: true, Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).
			WithOptions(controller.Options{MaxConcurrentReconciles: 3}).
			Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				if request.Namespace != "default" {
					return ctrl.Result{}, nil
				}
				return do(ctx, mgr.GetClient(), request)
			}))
	}}
}

func createSecret(ctx context.Context, c client.Client, name, content string) (ctrl.Result, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, StringData: map[string]string{"content": content}}
	return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, secret))
}

func find(t *testing.T, test Test, name string, words ...string) Finding {
	t.Helper()
	test.Logs = t.TempDir()
	report, err := test.Explore(t)
	if err != nil || len(report.Findings) == 0 || report.Findings[0].Name != name || report.Findings[0].Level != Failure {
		t.Fatalf("want the failure %s, got %v\n%s", name, err, report.Text)
	}
	mustSay(t, report.Text, words...)
	return report.Findings[0]
}

func mustSay(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("want %q in:\n%s", word, text)
		}
	}
}

func TestRequeueAfterIsExactInVirtualTime(t *testing.T) {
	var times []time.Time
	onMaps(oneMap+"  - wait: 8h", 1, func(context.Context, client.Client, ctrl.Request) (ctrl.Result, error) {
		times = append(times, time.Now())
		return ctrl.Result{RequeueAfter: time.Hour}, nil
	}).Run(t)
	for hour := range 9 {
		if got := times[hour].Sub(times[0]); got != time.Duration(hour)*time.Hour {
			t.Fatalf("reconcile %d came after %v", hour, got)
		}
	}
}

func TestFastPollingSettles(t *testing.T) {
	onMaps(oneMap, 5, func(ctx context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error) {
		_, err := createSecret(ctx, c, request.Name, "")
		return ctrl.Result{RequeueAfter: 500 * time.Millisecond}, err
	}).Run(t)
}

func TestCachedListsAreSortedUntilShuffled(t *testing.T) {
	first := onMaps(fourMaps+"faults: [shuffle]", 5, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		var maps corev1.ConfigMapList
		if err := c.List(ctx, &maps, client.InNamespace("default"), client.Limit(3)); err != nil {
			return ctrl.Result{}, err
		}
		return createSecret(ctx, c, "first", maps.Items[0].Name+maps.Items[1].Name+maps.Items[2].Name)
	})
	if found := find(t, first, "END/secrets/data.content", "in any order"); !found.Reproduced || found.Seed == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestSimultaneousRequestsReplay(t *testing.T) {
	test := onMaps(fourMaps+"expect: [{name: never, rule: 'false'}]", 1, func(ctx context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error) {
		var group sync.WaitGroup
		for index := range 4 {
			group.Go(func() { _, _ = createSecret(ctx, c, fmt.Sprint(request.Name, index), "") })
		}
		group.Wait()
		return ctrl.Result{}, nil
	})
	setup := test.Setup
	test.Setup = func(mgr ctrl.Manager) error {
		runtime.GOMAXPROCS(4) // The order must not rest on there being one thread.
		return setup(mgr)
	}
	test.Replay = find(t, test, "EXPECT/never", "RECKON_REPLAY=", "-run '^TestSimultaneousRequestsReplay$'").Log
	for range 3 {
		if report, err := test.Explore(t); err != nil || report.Divergence != "" || report.Events == 0 {
			t.Fatalf("%v\n%s", err, report.Text)
		}
	}
}

func TestStateThatOutlivesARunIsNotCalledReplayed(t *testing.T) {
	count := 0
	test := onMaps(oneMap+"expect: [{name: never, rule: 'false'}]", 1, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		count++
		return createSecret(ctx, c, fmt.Sprint("number-", count), "")
	})
	if find(t, test, "EXPECT/never", "NOT REPLAYED", "number-", "likely cause").Reproduced {
		t.Error("it was reported as reproduced")
	}
}

func TestRequestsWithoutTheContextKeepTheirReconcile(t *testing.T) {
	scenario := oneMap + "  - delete: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	find(t, onMaps(scenario, 1, func(_ context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error) {
		if err := c.Get(context.TODO(), request.NamespacedName, &corev1.ConfigMap{}); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return createSecret(context.TODO(), c, "orphan", "")
	}), "LEAK/secrets", "orphan")
}

func TestCrashWhileAnIndexFills(t *testing.T) {
	with(onParents(oneMap+"faults: [crash]", 5, idle), func(mgr ctrl.Manager) error {
		return mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.ConfigMap{}, "none", func(client.Object) []string { return nil })
	}).Run(t)
}

func TestPanicIsAFinding(t *testing.T) {
	find(t, onMaps(oneMap, 1, func(context.Context, client.Client, ctrl.Request) (ctrl.Result, error) {
		var absent map[string]int
		absent["a"]++
		return ctrl.Result{}, nil
	}), "PANIC/configmap", "nil map", "TestPanicIsAFinding")
}

func TestFailedSetupIsAFinding(t *testing.T) {
	find(t, Test{ScenarioText: oneMap, Setup: func(ctrl.Manager) error { return errors.New("no licence") }}, "PANIC/operator", "no licence")
}

func TestWebhookMayReadItsCache(t *testing.T) {
	test := Test{Seeds: 1, ScenarioText: oneMap + `
objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: names}
    webhooks:
      - name: names.example.com
        clientConfig: {service: {namespace: system, name: hooks, path: /names}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
        sideEffects: None
        admissionReviewVersions: [v1]
`, Setup: func(mgr ctrl.Manager) error {
		// Both of these make requests before the first review comes.
		if err := errors.Join(mgr.GetAPIReader().List(context.Background(), &corev1.NodeList{}),
			mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Secret{}, "none", func(client.Object) []string { return nil })); err != nil {
			return err
		}
		mgr.GetWebhookServer().Register("/names", &admission.Webhook{Handler: admission.HandlerFunc(
			func(ctx context.Context, request admission.Request) admission.Response {
				key := client.ObjectKey{Namespace: request.Namespace, Name: request.Name}
				return admission.ValidationResponse(mgr.GetClient().Get(ctx, key, &corev1.Secret{}) != nil, "a Secret has that name")
			})})
		return nil
	}}
	report, err := test.Explore(t)
	mustSay(t, fmt.Sprint(err, report.Text), "step 1", "a Secret has that name")
}

func TestBadInputIsNamed(t *testing.T) {
	setup := func(ctrl.Manager) error { return nil }
	for word, test := range map[string]Test{
		"no Setup":    {ScenarioText: oneMap},
		"no scenario": {Setup: setup},
		"absent.yaml": {Setup: setup, Scenario: "absent.yaml"},
		"absent-crds": {Setup: setup, ScenarioText: oneMap, Manifests: []string{"absent-crds"}},
		"absent.log":  {Setup: setup, ScenarioText: oneMap, Replay: "absent.log"},
	} {
		_, err := test.Explore(t)
		mustSay(t, fmt.Sprint(err), word)
	}
}

// Without the overlay, this leaves its bubble behind.
func TestWatchdogNamesAMutex(t *testing.T) {
	var lock sync.Mutex
	test := onMaps(fourMaps, 1, func(ctx context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error) {
		lock.Lock()
		defer lock.Unlock()
		return createSecret(ctx, c, request.Name, "")
	})
	test.Patience = 3 * time.Second
	if overlay.Active() {
		test.Run(t)
		return
	}
	_, err := test.Explore(t)
	mustSay(t, fmt.Sprint(err), "did not fall idle", "`reckon test` does", "sync.Mutex.Lock", "TestWatchdogNamesAMutex")
}
