//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// careless never retries its Secret.
func careless(name string) func(ctrl.Manager) error {
	return onParents("", 0, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		_, _ = createSecret(ctx, c, name, "")
		return nil
	}).Setup
}

func TestATrustedHelperSuffersNoFaults(t *testing.T) {
	scenario := oneMap + `expect: [{name: issued, rule: "objects.exists(o, o.kind == 'Secret' && o.metadata.name == 'tls')"}]`
	test := onParents(scenario, 100, idle)
	test.Operators = []Operator{{Name: "issuer", Trusted: true, Setup: careless("tls")}}
	clean(t, test)
	test.Operators[0].Trusted = false
	find(t, test, "EXPECT/issued", "issuer/configmap #", "FAULT")
}

func TestOperatorsCrashApart(t *testing.T) {
	starts, seen := map[string]int{}, map[string]bool{}
	counting := func(name string) Operator {
		return Operator{Name: name, Setup: with(onParents("", 0, idle), func(ctrl.Manager) error { starts[name]++; return nil }).Setup}
	}
	clean(t, Test{ScenarioText: oneMap + "faults: [crash]", Seeds: 10, Operators: []Operator{counting("one"), counting("two")},
		BeforeRun: func() {
			seen[fmt.Sprint(starts)] = true
			clear(starts)
		}})
	if !seen["map[one:3 two:2]"] || !seen["map[one:2 two:3]"] {
		t.Errorf("got %v", maps.Keys(seen))
	}
}

func TestEachOperatorServesItsOwnWebhooks(t *testing.T) {
	scenario := twoVersions + `expect: [{name: both, rule: "objects.exists(o, o.metadata.name == 'a' && has(o.data.one) && has(o.data.two))"}]
objects:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: defaults}
    webhooks:`
	var operators []Operator
	for _, name := range []string{"one", "two"} {
		scenario += fmt.Sprintf(`
      - name: %s.example.com
        clientConfig: {service: {namespace: system, name: hooks, path: /%[1]s}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
        sideEffects: None
        admissionReviewVersions: [v1]`, name)
		operators = append(operators, Operator{Name: name, Setup: func(mgr ctrl.Manager) error {
			mgr.GetWebhookServer().Register("/"+name, &admission.Webhook{Handler: admission.HandlerFunc(
				func(context.Context, admission.Request) admission.Response {
					return admission.Patched("", jsonpatch.NewOperation("add", "/data/"+name, "seen"))
				})})
			return nil
		}})
	}
	clean(t, Test{ScenarioText: scenario, Seeds: 3, Operators: operators})
}

func TestBadOperatorsAreNamed(t *testing.T) {
	setup := func(ctrl.Manager) error { return nil }
	for words, operators := range map[string][]Operator{
		"needs a Name":                     {{Setup: setup}},
		"empty needs either Setup or Main": {{Name: "empty"}},
		`two processes are named "twin"`:   {{Name: "twin", Setup: setup}, {Name: "twin", Setup: setup}},
	} {
		_, err := Test{ScenarioText: oneMap, Operators: operators}.Explore(t)
		mustSay(t, fmt.Sprint(err), words)
	}
}

// worker is a controller in the manner of client-go's own examples.
type worker struct {
	client  kubernetes.Interface
	parents listers.ConfigMapLister
	secrets listers.SecretLister
	queue   workqueue.TypedRateLimitingInterface[string]
}

type syncer func(ctx context.Context, w *worker, parent *corev1.ConfigMap) error

func (w *worker) next(ctx context.Context, sync syncer) bool {
	key, shutdown := w.queue.Get()
	if shutdown {
		return false
	}
	defer w.queue.Done(key)
	namespace, name, _ := toolscache.SplitMetaNamespaceKey(key)
	parent, err := w.parents.ConfigMaps(namespace).Get(name)
	if apierrors.IsNotFound(err) || namespace != "default" {
		return true
	}
	if err = sync(ctx, w, parent); err != nil {
		utilruntime.HandleError(err)
		w.queue.AddRateLimited(key)
	} else {
		w.queue.Forget(key)
	}
	return true
}

func onWorker(scenario string, seeds int, observed bool, sync syncer) Test {
	return Test{ScenarioText: scenario, Seeds: seeds, StopAtFirst: true, Main: func(ctx context.Context, config *rest.Config) error {
		clientset := kubernetes.NewForConfigOrDie(config)
		factory := informers.NewSharedInformerFactory(clientset, 0)
		w := &worker{clientset, factory.Core().V1().ConfigMaps().Lister(), factory.Core().V1().Secrets().Lister(),
			workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())}
		defer func() { w.queue.ShutDown() }()
		add := func(item any) { w.queue.Add(keyOf(item)) }
		if _, err := factory.Core().V1().ConfigMaps().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: add, UpdateFunc: func(_, item any) { add(item) }, DeleteFunc: add,
		}); err != nil {
			return err
		}
		if observed {
			Observe(&corev1.ConfigMap{}, w, factory)
		}
		factory.Start(ctx.Done())
		factory.WaitForCacheSync(ctx.Done())
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			for w.next(ctx, sync) {
			}
		}, time.Second)
		<-ctx.Done()
		return nil
	}}
}

// childOf makes a Secret unless the lister has one.
func childOf(name metav1.ObjectMeta, owned bool) syncer {
	return func(ctx context.Context, w *worker, parent *corev1.ConfigMap) error {
		if children, err := w.secrets.Secrets(parent.Namespace).List(labels.Everything()); err != nil || len(children) > 0 {
			return err
		}
		child := &corev1.Secret{ObjectMeta: name}
		if owned {
			child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(parent, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
		}
		_, err := w.client.CoreV1().Secrets(parent.Namespace).Create(ctx, child, metav1.CreateOptions{})
		return client.IgnoreAlreadyExists(err)
	}
}

func TestAClientGoController(t *testing.T) {
	named, generated := metav1.ObjectMeta{Name: "child"}, metav1.ObjectMeta{GenerateName: "child-"}
	t.Run("is clean if it is correct", func(t *testing.T) {
		if report := clean(t, onWorker(twoVersions+deleteMap, 300, true, childOf(named, true))); len(report.Notes) > 0 {
			t.Error(report.Text)
		}
	})
	t.Run("has its stale reads told", func(t *testing.T) {
		found := find(t, onWorker(twoVersions+"faults: [lag, early-step]", 300, true, childOf(generated, true)), "END/secrets/extra", "configmap #", "STALE")
		if !found.Reproduced {
			t.Error("it did not replay")
		}
	})
	t.Run("has its leaks found", func(t *testing.T) {
		find(t, onWorker(oneMap+deleteMap, 1, true, childOf(named, false)), "LEAK/secrets", "outlives ConfigMap default/a")
	})
	t.Run("has its errors found", func(t *testing.T) {
		find(t, onWorker(oneMap, 1, true, func(context.Context, *worker, *corev1.ConfigMap) error { return errors.New("no licence") }),
			"SETTLE/configmap/errors", "no licence")
	})
	t.Run("has its panics found", func(t *testing.T) {
		find(t, onWorker(oneMap, 1, true, func(context.Context, *worker, *corev1.ConfigMap) error { panic("oops") }),
			"PANIC/operator", "oops", "TestAClientGoController")
	})
	t.Run("is resynced", func(t *testing.T) {
		find(t, onWorker(oneMap, 1, true, func(ctx context.Context, w *worker, _ *corev1.ConfigMap) error {
			_, err := w.client.CoreV1().Secrets("default").Create(ctx, &corev1.Secret{ObjectMeta: generated}, metav1.CreateOptions{})
			return err
		}), "RESYNC/secrets/created", "after a resync")
	})
	t.Run("is searched and named if it is not observed", func(t *testing.T) {
		find(t, onWorker(twoVersions, 100, false, childOf(generated, true)), "END/secrets/extra", "never called reckonsim.Observe")
	})
}
