//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const wantsSecret = "expect: [{name: made, rule: \"objects.exists(o, o.kind == 'Secret')\"}]\n"

func makesSecret(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
	_, err := createSecret(ctx, c, "child", "")
	return err
}

func mustFire(t *testing.T, report Report, kinds ...string) {
	t.Helper()
	for _, kind := range kinds {
		if report.Fired[kind] == 0 {
			t.Errorf("%s never fired:\n%s", kind, report.Text)
		}
	}
}

func TestABrokenConnectionIsTheErrorThatClientGoGives(t *testing.T) {
	for fault, errno := range map[string]syscall.Errno{"refused-connection": syscall.ECONNREFUSED, "reset-connection": syscall.ECONNRESET} {
		t.Run(fault, func(t *testing.T) {
			var reads, slowReads, writes int
			mustFire(t, clean(t, onParents(oneMap+"faults: ["+fault+"]", 12, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
				// An unstructured object is read from the server.
				live, began := &unstructured.Unstructured{}, time.Now()
				live.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
				if err := c.Get(ctx, client.ObjectKeyFromObject(parent), live); errors.Is(err, errno) {
					reads++
				} else if time.Since(began) == time.Second {
					slowReads++
				}
				err := makesSecret(ctx, c, parent)
				if errors.Is(err, errno) {
					writes++
				}
				return err
			})), fault)
			// client-go retries only a read that was reset, after a second.
			if retried := errno == syscall.ECONNRESET; writes == 0 || (reads == 0) != retried || retried && slowReads == 0 {
				t.Errorf("%d writes and %d reads failed, and %d reads were slow", writes, reads, slowReads)
			}
		})
	}
}

func TestSigtermCancelsAReconcileAndWaitsForIt(t *testing.T) {
	const neverFailed = "expect: [{name: never failed, rule: '!objects.exists(o, has(o.data) && has(o.data.failed))'}]\n"
	// It takes a shutdown for a lasting error, and says so with a context of its own.
	test := onParents(oneMap+neverFailed+"faults: [sigterm]", 30, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
		if parent.Data["failed"] != "" {
			return nil
		}
		if err := makesSecret(ctx, c, parent); errors.Is(err, context.Canceled) {
			parent.Data = map[string]string{"failed": "yes"}
			return c.Update(context.WithoutCancel(ctx), parent)
		}
		return nil
	})
	mustReplayExactly(t, test, find(t, test, "EXPECT/never failed", "gets SIGTERM"))
}

func TestSigtermAtAnyPointEndsInAPromptExit(t *testing.T) {
	var stopped time.Time
	var longest time.Duration
	test := with(onParents(twoVersions+wantsSecret+"faults: [sigterm]", 40, makesSecret), func(mgr ctrl.Manager) error {
		if !stopped.IsZero() {
			longest, stopped = max(longest, time.Since(stopped)), time.Time{}
		}
		// An index makes the manager wait for its cache, when it cannot be stopped.
		return errors.Join(
			mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Secret{}, "none", func(client.Object) []string { return nil }),
			mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
				<-ctx.Done()
				if thisProcess().alive.Err() == nil {
					stopped = time.Now()
				}
				return nil
			})))
	})
	test.BeforeRun = func() { stopped = time.Time{} }
	mustFire(t, clean(t, test), "sigterm")
	if longest == 0 || longest >= 30*time.Second {
		t.Errorf("a restart came up to %v after SIGTERM", longest)
	}
	mustFire(t, clean(t, onWorker(twoVersions+"faults: [sigterm]", 20, true, childOf(metav1.ObjectMeta{Name: "child"}, true))), "sigterm")
}

const gadgets = `
variants: []
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
steps:
  - apply: {apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}
`

// ifServed starts a controller for Gadgets, unless `absent` takes discovery's error to say that
// the cluster has none.
func ifServed(fault string, absent func(error) bool) Test {
	kind := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Gadget"}
	return Test{ScenarioText: gadgets + wantsSecret + "faults: [" + fault + "]", Seeds: 4, Setup: func(mgr ctrl.Manager) error {
		if _, err := mgr.GetRESTMapper().RESTMapping(kind.GroupKind()); absent(err) {
			return nil
		}
		gadget := &unstructured.Unstructured{}
		gadget.SetGroupVersionKind(kind)
		return ctrl.NewControllerManagedBy(mgr).For(gadget).Complete(reconcile.Func(func(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
			return createSecret(ctx, mgr.GetClient(), "child", "")
		}))
	}}
}

func TestDiscoveryMayFailOrLackAKind(t *testing.T) {
	find(t, ifServed("failed-discovery", func(err error) bool { return err != nil }), "EXPECT/made", "503 from discovery")
	mustFire(t, clean(t, ifServed("failed-discovery", meta.IsNoMatchError)), "failed-discovery")
	find(t, ifServed("late-crd", meta.IsNoMatchError), "EXPECT/made", "before the CRD gadgets.example.com")
	mustFire(t, clean(t, ifServed("late-crd", func(error) bool { return false })), "late-crd")
}

// replicas counts how many run at once.
type replicas struct{ now, most int }

func (r *replicas) run(ctx context.Context) error {
	r.now++
	r.most = max(r.most, r.now)
	<-ctx.Done()
	r.now--
	return nil
}

func TestTwoReplicasRunAtOnceUnlessTheyElectALeader(t *testing.T) {
	for _, elects := range []bool{false, true} {
		var live replicas
		test := with(onParents(twoVersions+wantsSecret+"faults: [overlap, sigterm]", 40, makesSecret), func(mgr ctrl.Manager) error {
			return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
				// A crash ends it at once, though its context ends a moment later.
				ctx, cancel := context.WithCancel(ctx)
				defer context.AfterFunc(thisProcess().alive, cancel)()
				return live.run(ctx)
			}))
		})
		test.Options = func() ctrl.Options { return ctrl.Options{LeaderElection: elects} }
		if mustFire(t, clean(t, test), "overlap"); live.most == 0 || (live.most == 1) != elects {
			t.Errorf("with LeaderElection %v, %d ran at once", elects, live.most)
		}
	}
}

func TestAMainMayHoldARealLease(t *testing.T) {
	var leaders replicas
	test := onWorker(oneMap+wantsSecret+"quiet: 1m\nfaults: [overlap, sigterm]", 30, true, childOf(metav1.ObjectMeta{Name: "child"}, true))
	work := test.Main
	test.Main = func(ctx context.Context, config *rest.Config) error {
		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta:  metav1.ObjectMeta{Namespace: "default", Name: "leader"},
				Client:     kubernetes.NewForConfigOrDie(config).CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: rand.String(8)},
			},
			LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second, ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{OnStoppedLeading: func() {}, OnStartedLeading: func(ctx context.Context) {
				go func() { _ = work(ctx, config) }()
				_ = leaders.run(ctx)
			}},
		})
		return errors.New("no longer the leader")
	}
	if mustFire(t, clean(t, test), "overlap", "sigterm"); leaders.most != 1 {
		t.Errorf("%d led at once", leaders.most)
	}
}

func parseSize(text string) { resource.MustParse(text) }

func TestAPanicsStackLeadsWithTheOperatorsFrames(t *testing.T) {
	test := onParents(oneMap, 1, func(context.Context, client.Client, *corev1.ConfigMap) error {
		_ = slices.ContainsFunc([]string{"huge"}, func(text string) bool { parseSize(text); return false })
		return nil
	})
	found := find(t, test, "PANIC/configmap", "in resource.MustParse")
	frames := regexp.MustCompile(`\S+ \(\w+\.go:\d+\)`).FindAllString(found.Story, -1)
	if len(frames) < 4 || !strings.HasPrefix(frames[0], "reckonsim.parseSize (faults_test.go:") ||
		!strings.Contains(frames[len(frames)-1], "(reckonsim_test.go:") || strings.Contains(found.Story, "0x") {
		t.Errorf("got\n%s", found.Story)
	}
	mustReplayExactly(t, test, found)
}
