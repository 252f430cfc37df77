//go:build go1.26

// Package reckonsim runs a controller-runtime or client-go operator under reckon's deterministic simulator,
// which searches for the schedules and faults that break it.
//
//	reckonsim.Test{
//		Scheme:    scheme,
//		Manifests: []string{"config/crd/bases"},
//		Scenario:  "testdata/scenario.yaml",
//		Setup: func(mgr ctrl.Manager) error {
//			return (&WidgetReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
//		},
//	}.Run(t)
//
// It cannot be used in a parallel test. While it runs it seeds the process's randomness, sets
// GOMAXPROCS to 1, silences klog, and replaces KUBECONFIG, http.DefaultTransport and the metrics
// registries. All are put back.
//
// # How faults reach the operator
//
//   - crash: no further request is sent, the manager is cancelled, and Setup is called on a new one,
//     with empty metrics registries.
//   - refused-connection, reset-connection: a *net.OpError with ECONNREFUSED or ECONNRESET. It arises
//     below client-go, which retries a read that was reset.
//   - sigterm: the context of the manager or of Main ends, and requests in flight fail with
//     context.Canceled. The process exits when that returns, or is killed after 30 s. A manager first
//     waits for its caches to fill, as a real one does.
//   - failed-discovery, late-crd: a new REST mapper, whose discovery gets 503 or lacks the kind.
//   - overlap: a second call of Setup or Main while the first replica still runs. With LeaderElection
//     in Options, the new manager starts only once the old one has ended.
//   - depose: the process only exits, since it holds no Lease.
//
// # Differences from a real process
//
//   - Simultaneous requests and additions to queues are sorted by priority and content. A cached list
//     is sorted too, except under the fault shuffle.
//   - crypto/rand, math/rand and client-go's jitter are seeded, and reconcile IDs count up.
//   - Webhook calls are routed by the path in the webhook's configuration. No listener is opened.
//   - A manager that stops with an error after a fault or a delay is restarted. Otherwise that is a PANIC.
//   - The reads of a second cache or cluster are logged once it is passed to mgr.Add, without their
//     label selectors.
//   - timeoutSeconds ends a watch, but not an informer's, which would resume unnoticed.
//   - Events of one virtual instant get names a nanosecond apart. The events API's recorder does not
//     wait for the update of a series.
//   - reckon cannot see the operator's timers, so the system is at rest only after the scenario's whole
//     quiet period, in virtual time.
//   - A goroutine that outlives its run is named in the report's notes.
package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/reckon/clients/go/internal/overlay"
)

// Test is an operator, and what to put it through.
type Test struct {
	// Scheme has the operator's types. The default has client-go's.
	Scheme *runtime.Scheme
	// Manifests hold CRDs, webhook configurations and other objects: files, directories, kustomize
	// directories such as config/default, and Helm charts. A Chart's String gives one with values.
	Manifests []string
	// StandInKinds are other projects' kinds that the operator watches, and that Manifests do not define.
	// Each gets a CRD that accepts any fields. It is namespaced, unless the kind starts with "Cluster".
	// A CRD in Manifests wins.
	StandInKinds []client.Object
	// Scenario is the path of a scenario. ScenarioText gives its YAML instead.
	Scenario, ScenarioText string
	// KubernetesVersion, such as "1.35", and FeatureGates override the scenario's cluster section.
	// RECKON_KUBERNETES_VERSION and RECKON_FEATURE_GATES override them.
	KubernetesVersion string
	FeatureGates      map[string]bool
	// Setup registers controllers, indexes and webhooks. It runs at each start of the operator,
	// so make in-memory state here: a crash must lose it.
	Setup func(ctrl.Manager) error
	// Main takes the place of Setup for a plain client-go controller. It is to work until its
	// context ends, and to call Observe. It serves no webhooks: for those, add one of Operators
	// whose Setup registers their handlers.
	Main func(context.Context, *rest.Config) error

	// BeforeRun is called before each run of the scenario. Make anew here what outlives a crash,
	// such as the state of a fake.
	BeforeRun func()
	// Services are the fakes of what the operators call outside the cluster.
	Services []*Service
	// Offline refuses connections to this machine too, where a port may be forwarded to a real service.
	// It needs the overlay of `reckon test`.
	Offline bool
	// Operators are further processes: other operators, and trusted helpers.
	Operators []Operator

	// Options gives the manager's cache, client, controller and logger options. It is called
	// at each start. Listeners are turned off. With LeaderElection no Lease is written, but a new
	// replica waits for the old one to end.
	Options func() ctrl.Options
	// Seeds is how many schedules to try; 1,000 by default. RECKON_SEEDS overrides it.
	Seeds int
	// Time ends the search after this long, in real time. Seeds then has no default.
	Time time.Duration
	// Workers is how many processes make the runs; by default one for each core, and none for under
	// 50 Seeds. Each is a copy of the test binary that runs this test up to its search.
	// RECKON_WORKERS overrides it. A t.Error or t.Fatal in a worker's run ends the search with that
	// message and the seed.
	//
	// Fault-free runs, replays, RECKON_SEED and a test under a debugger use the test's own process. So
	// does a search whose workers cannot start, as when a fixed port is taken, or whose fault-free run
	// fails only in a worker. A note then says why.
	Workers int
	// InProcess makes all runs in the test's own process, on one core. It is for a test that reads
	// what the runs leave in its variables. RECKON_IN_PROCESS=1 does the same.
	InProcess bool
	// StopAtFirst ends the search at its first failure.
	StopAtFirst bool
	// Strict has a warning fail the test too. RECKON_STRICT overrides it.
	Strict bool
	// Keep is a seed whose log is saved even if it passes: new(uint64(0)) for the fault-free run.
	// RECKON_KEEP overrides it.
	Keep *uint64
	// Logs is the directory for the logs of findings; by default RECKON_LOG_DIR, or a new temporary one.
	Logs string
	// Replay is a finding's log, to run again in place of a search.
	Replay string
	// Guided lets that replay carry on where the code has changed, as a regression test must.
	Guided bool
	// Patience is how long the operator may go, in real time, without falling idle; 20 s by
	// default. It does not apply under a debugger.
	Patience time.Duration
}

// T is a *testing.T, or Ginkgo's GinkgoT(). With the latter, a replay command runs only that spec.
type T interface {
	Helper()
	Name() string
	Setenv(name, value string)
	Cleanup(func())
	Fatal(args ...any)
	Log(args ...any)
}

// HasOverlay says whether the test was built by `reckon test`, or with the overlay that it uses.
//
// With the overlay, a run's seed decides the order of maps (also through reflect and sync.Map), select,
// math/rand, math/rand/v2, maphash, timers that tie, and the order of goroutines. Those run one at a
// time, each until it waits, ends, calls runtime.Gosched or has polled channels 1,000 times. A Mutex,
// RWMutex or Once may be held across a request; a holder outside the run is waited for in real time.
// A run comes out the same in any process, under -race and in Delve, within these limits:
//
//   - A map's order stays random if it has a NaN as a key, or more than eight keys that are pointers
//     to the heap and were stored outside the run.
//   - Between two actions of the scheduler, ranging twice over the same keys gives the same order. A
//     range never meets an entry that it adds.
//   - A goroutine that keeps others waiting for 3 s of real time, as by spinning on a variable, loses
//     its turn at a point that no seed decides.
//   - maphash's values differ between Go releases and between kinds of processor.
func HasOverlay() bool { return overlay.Active() }

// Run fails the test, with a story and the command that replays it, if a failure is found.
// A pass prints its warnings and what it tried, even without -v. But unless it has -v or -json, a plain
// `go test` with named packages drops that.
func (test Test) Run(t T) {
	t.Helper()
	report, err := test.Explore(t)
	switch {
	case err != nil:
		t.Fatal(err)
	case !report.Passed:
		t.Fatal("\n" + report.Text)
	case showsLog(t):
		t.Log(strings.TrimSpace(report.Text))
	default:
		announce(t.Name(), report)
	}
}

// Explore leaves the judgement to its caller. An error means that there is no result.
//
// A search ends early on SIGINT or SIGTERM, which then ends the program. It also ends when a fifth of
// `go test`'s -timeout is left, or 30 s if that is less. With no failure by then, that is an error.
func (test Test) Explore(t T) (Report, error) {
	search := nextSearch(t)
	report, err := test.explore(t, search)
	rememberSearch(search, report, err)
	if err != nil {
		return Report{}, fmt.Errorf("reckon: %w", err)
	}
	return report, nil
}

func (test Test) explore(t T, search searchID) (Report, error) {
	if picked := os.Getenv(searchVariable); picked != "" && picked != strconv.Itoa(search.Number) {
		return Report{Text: fmt.Sprintf("search %d was skipped, as %s is %s", search.Number, searchVariable, picked), Passed: true}, nil
	}
	if thisWorker != nil && thisWorker.Search != search {
		return thisWorker.recall(search)
	}
	programs, err := test.programs()
	if err != nil {
		return Report{}, err
	}
	if slices.ContainsFunc(test.Services, func(each *Service) bool { return each == nil || each.Name == "" }) {
		return Report{}, errors.New("each of Services needs a Name")
	}
	if test.Offline && !overlay.Active() {
		return Report{}, errors.New("Test.Offline needs `reckon test`: run that in place of `go test`")
	}
	s := &session{test: test, programs: programs, search: search}
	if thisWorker != nil {
		thisWorker.work(t, s)
	}
	s.rerun = rerun(t, search.Number)
	if s.test.Manifests, err = test.withStandInKinds(t); err != nil {
		return Report{}, err
	}
	var requests *os.File
	if !test.InProcess && !debugging() {
		workers, err := offerWorkers(t, search, s.rerun)
		if err != nil {
			return Report{}, err
		}
		defer workers.close()
		requests = workers.theirs
	}
	if s.link, err = dial(requests); err != nil {
		return Report{}, err
	}
	defer s.link.close()
	restore, err := isolate(t)
	if err != nil {
		return Report{}, err
	}
	defer restore()
	s.stop = watchForInterruption(t)
	return s.stop.finish(s.watch(bubbleParent(t), nil, s.converse))
}

// bubbleParent makes one for Ginkgo, which does not hand on the suite's.
func bubbleParent(t T) *testing.T {
	if parent, ok := t.(*testing.T); ok {
		return parent
	}
	return new(testing.T)
}
