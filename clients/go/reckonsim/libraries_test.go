//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	handlers "sigs.k8s.io/controller-runtime/pkg/handler"
)

const (
	twoVersions = `
variants: []
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: "1"}}
  - patch: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: "2"}}
`
	deleteMap = "  - delete: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
)

type parentReconciler func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error

// onParents is onMaps for a reconciler that has read its ConfigMap from the cache.
func onParents(scenario string, seeds int, do parentReconciler) Test {
	return onMaps(scenario, seeds, func(ctx context.Context, c client.Client, request ctrl.Request) (ctrl.Result, error) {
		parent := &corev1.ConfigMap{}
		if err := c.Get(ctx, request.NamespacedName, parent); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{}, do(ctx, c, parent)
	})
}

func idle(context.Context, client.Client, *corev1.ConfigMap) error { return nil }

// with runs `more` before the test's Setup.
func with(test Test, more func(ctrl.Manager) error) Test {
	setup := test.Setup
	test.Setup = func(mgr ctrl.Manager) error { return errors.Join(more(mgr), setup(mgr)) }
	return test
}

func clean(t *testing.T, test Test) Report {
	t.Helper()
	report, err := test.Explore(t)
	if err != nil || len(report.Findings) > 0 {
		t.Fatalf("%v\n%s", err, report.Text)
	}
	return report
}

func secret(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
}

func TestAnOrdinaryOperatorGetsNoNote(t *testing.T) {
	if report := clean(t, onParents(twoVersions, 150, idle)); len(report.Notes) > 0 {
		t.Error(report.Text)
	}
}

func TestAStaleRestartIsStale(t *testing.T) {
	scenario := twoVersions + "  - apply: {apiVersion: v1, kind: Secret, metadata: {name: data}}\nfaults: [stale-restart]"
	find(t, onParents(scenario, 30, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
		if parent.Data["v"] != "1" {
			return nil
		}
		return client.IgnoreNotFound(c.Delete(ctx, secret("data")))
	}), "END/secrets/missing", "FAULT stale-restart", "STALE")
}

func TestAManagerThatWasDelayedIsRestarted(t *testing.T) {
	starts := 0
	test := with(onParents(oneMap+"faults: [lag]", 40, idle), func(ctrl.Manager) error { starts++; return nil })
	most := 0
	test.BeforeRun = func() { most, starts = max(most, starts), 0 }
	test.Options = func() (options ctrl.Options) {
		options.Controller.CacheSyncTimeout = 5 * time.Second
		return options
	}
	// Each run has two starts, the second in its last probe.
	if clean(t, test); most <= 2 {
		t.Errorf("no manager gave up: at most %d starts", most)
	}
}

func TestAManagerThatCanNeverRunAgainIsAFinding(t *testing.T) {
	// After a lost answer, the Secret is there and the process stops at each start.
	test := Test{ScenarioText: oneMap + "faults: [lost-answer]\nwaive: [RESYNC]", Seeds: 10, StopAtFirst: true, Setup: func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			lock := secret("lock")
			if err := mgr.GetClient().Create(ctx, lock); err != nil {
				return err
			}
			return mgr.GetClient().Delete(ctx, lock)
		}))
	}}
	find(t, test, "PANIC/operator", "lost-answer", "already exists")
}

func TestAMissingCRDIsNamed(t *testing.T) {
	find(t, Test{ScenarioText: oneMap, Setup: func(mgr ctrl.Manager) error {
		widget := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
		return ctrl.NewControllerManagedBy(mgr).For(widget).Complete(looseReconciler{})
	}}, "PANIC/operator", "operator watches Widget, which no CRD in Manifests defines")
}

func TestAConflictLeavesNothingToCopy(t *testing.T) {
	copies := func(retries bool) Test {
		return onParents(twoVersions+"faults: [conflict, lag, reorder]", 60, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
			if len(parent.Annotations) > 0 {
				if _, err := createSecret(ctx, c, "annotated", ""); err != nil {
					return err
				}
			}
			if parent.Labels["v"] == parent.Data["v"] {
				return nil
			}
			parent.Labels = map[string]string{"v": parent.Data["v"]}
			err := c.Update(ctx, parent)
			if err != nil && !retries {
				_, err = createSecret(ctx, c, "gave-up", "")
			}
			return err
		})
	}
	if report := clean(t, copies(true)); report.Fired["conflict"] == 0 {
		t.Error(report.Text)
	}
	find(t, copies(false), "END/secrets/extra", "FAULT conflict", "409")
}

func TestAWatchEndsAtItsTimeout(t *testing.T) {
	var lasted []time.Duration
	var secrets kubernetes.Interface
	clean(t, with(onParents(oneMap, 1, func(ctx context.Context, _ client.Client, _ *corev1.ConfigMap) error {
		watch, err := secrets.CoreV1().Secrets("default").Watch(ctx, metav1.ListOptions{TimeoutSeconds: ptr.To[int64](3)})
		if err != nil {
			return err
		}
		began := time.Now()
		for range watch.ResultChan() {
		}
		lasted = append(lasted, time.Since(began))
		return nil
	}), func(mgr ctrl.Manager) (err error) {
		secrets, err = kubernetes.NewForConfig(mgr.GetConfig())
		return err
	}))
	if lasted[0] != 3*time.Second {
		t.Errorf("the watches lasted %v", lasted)
	}
}

func TestReadsOfASecondCacheAreLogged(t *testing.T) {
	for name, filledEarly := range map[string]bool{"an informer made later": false, "one made before Add": true} {
		t.Run(name, func(t *testing.T) {
			var second cache.Cache
			test := onParents(twoVersions+"faults: [lag, early-step]", 300, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
				var children corev1.SecretList
				// The manager's cache watches the same kind, and may be ahead.
				if err := errors.Join(c.List(ctx, &corev1.SecretList{}), second.List(ctx, &children)); err != nil || len(children.Items) > 0 {
					return err
				}
				return c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "child-"}})
			})
			find(t, with(test, func(mgr ctrl.Manager) (err error) {
				second, err = cache.New(mgr.GetConfig(), cache.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
				if err == nil && filledEarly {
					_, err = second.GetInformer(context.Background(), &corev1.Secret{})
				}
				return errors.Join(err, mgr.Add(second))
			}), "END/secrets/extra", "listed secrets from its cache: 0 found", "STALE")
		})
	}
}

func TestThePriorityQueueKeepsItsPriorities(t *testing.T) {
	var order []string
	// What a controller finds at its start has a low priority, and what it hears of later goes first.
	scenario := fourMaps + "steps: [{wait: 1500ms}, {apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: new}}}]"
	clean(t, Test{ScenarioText: scenario, Seeds: 1, Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).
			WithOptions(controller.Options{UsePriorityQueue: ptr.To(true)}).
			Complete(reconcile.Func(func(_ context.Context, request ctrl.Request) (ctrl.Result, error) {
				if request.Namespace == "default" {
					order = append(order, request.Name)
					time.Sleep(time.Second)
				}
				return ctrl.Result{}, nil
			}))
	}})
	if want := []string{"a", "b", "new", "c", "d"}; !slices.Equal(order[:5], want) {
		t.Errorf("got %v, want %v", order[:5], want)
	}
}

func TestControllersThatAreNotObservedAreNamed(t *testing.T) {
	report := explore(t, Test{ScenarioText: oneMap, Seeds: 1, Setup: func(mgr ctrl.Manager) error {
		return builder.TypedControllerManagedBy[string](mgr).Named("by-name").
			Watches(&corev1.ConfigMap{}, handlers.TypedFuncs[client.Object, string]{
				CreateFunc: func(_ context.Context, e event.CreateEvent, q workqueue.TypedRateLimitingInterface[string]) {
					q.Add(e.Object.GetName())
				},
			}).
			Complete(reconcile.TypedFunc[string](func(context.Context, string) (ctrl.Result, error) { return ctrl.Result{}, nil }))
	}})
	mustSay(t, report.Text, "note: the controller by-name has a request type of its own")

	report = explore(t, Test{ScenarioText: oneMap, Seeds: 1, Setup: func(mgr ctrl.Manager) error {
		c, err := controller.NewUnmanaged("loose", controller.Options{SkipNameValidation: ptr.To(true), Reconciler: looseReconciler{mgr.GetClient()}})
		if err != nil {
			return err
		}
		return errors.Join(c.Watch(source.Kind[client.Object](mgr.GetCache(), &corev1.ConfigMap{}, &handlers.EnqueueRequestForObject{})),
			mgr.Add(manager.RunnableFunc(c.Start)))
	}})
	mustSay(t, report.Text, "note: the controller of reckonsim.looseReconciler.Reconcile was not added to the manager")
}

type looseReconciler struct{ client.Client }

func (r looseReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, client.IgnoreNotFound(r.Get(ctx, request.NamespacedName, &corev1.ConfigMap{}))
}

func tickForEver() {
	wait.Until(func() {}, time.Hour, wait.NeverStop)
}

func TestAGoroutineThatOutlivesItsRunIsNamed(t *testing.T) {
	report := clean(t, with(onParents(oneMap, 1, idle), func(ctrl.Manager) error {
		go tickForEver()
		return nil
	}))
	mustSay(t, report.Text, "note: a goroutine outlived its run", "reckonsim.tickForEver")
}

func TestASearchLeavesTheProcessAsItWas(t *testing.T) {
	var lines []string
	logger := funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{})
	defer klog.CaptureState().Restore()
	klog.SetLogger(logger)
	t.Setenv("KUBECONFIG", "mine")
	transport, registry := http.DefaultTransport, metrics.Registry

	clean(t, onParents(oneMap, 1, idle))

	klog.Info("through klog")
	ctrl.SetLogger(logger) // Only the first call counts.
	ctrl.Log.Info("through controller-runtime")
	mustSay(t, fmt.Sprint(lines), "through klog", "through controller-runtime")
	if os.Getenv("KUBECONFIG") != "mine" || http.DefaultTransport != transport || metrics.Registry != registry {
		t.Error("a global was not put back")
	}
}

func TestEachStartMayRegisterItsMetrics(t *testing.T) {
	clean(t, with(onParents(oneMap, 3, idle), func(ctrl.Manager) error {
		counter := prometheus.NewCounter(prometheus.CounterOpts{Name: "widgets_total"})
		return errors.Join(metrics.Registry.Register(counter), prometheus.Register(counter))
	}))
}

func TestAClientOfTheOperatorsOwnReachesTheSimulatedCluster(t *testing.T) {
	scenario := oneMap + `expect: [{name: made, rule: "objects.exists(o, o.kind == 'Secret' && o.metadata.name == 'own')"}]`
	clean(t, onParents(scenario, 10, func(ctx context.Context, _ client.Client, _ *corev1.ConfigMap) error {
		config, err := ctrl.GetConfig()
		if err != nil {
			return err
		}
		_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("default").Create(ctx, secret("own"), metav1.CreateOptions{})
		return client.IgnoreAlreadyExists(err)
	}))
}

func TestEventsOfOneInstantAreAllKept(t *testing.T) {
	scenario := oneMap + `expect: [{name: both, rule: "['First', 'Second'].all(r, objects.exists(o, o.kind == 'Event' && o.reason == r))"}]`
	var record func(*corev1.ConfigMap, string)
	clean(t, with(onParents(scenario, 1, func(_ context.Context, _ client.Client, parent *corev1.ConfigMap) error {
		record(parent, "First")
		record(parent, "Second")
		return nil
	}), func(mgr ctrl.Manager) error {
		recorder := mgr.GetEventRecorderFor("test") //nolint:staticcheck // Every supported release has it.
		record = func(parent *corev1.ConfigMap, reason string) { recorder.Event(parent, "Normal", reason, "") }
		return nil
	}))
}
