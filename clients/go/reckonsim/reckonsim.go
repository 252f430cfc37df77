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
// It seeds the process's randomness, so it cannot be used in a parallel test.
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
	// context ends, and to call Observe.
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
	// RECKON_WORKERS overrides it.
	Workers int
	// InProcess makes all runs in the test's own process, on one core. It is for a test that reads
	// what the runs leave in its variables. RECKON_IN_PROCESS=1 does the same.
	InProcess bool
	// StopAtFirst ends the search at its first failure.
	StopAtFirst bool
	// Strict has a warning fail the test too. RECKON_STRICT overrides it.
	Strict bool
	// Keep is a seed whose log is saved even if it passes. RECKON_KEEP overrides it.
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

// T is a *testing.T, or Ginkgo's GinkgoT().
type T interface {
	Helper()
	Name() string
	Setenv(name, value string)
	Cleanup(func())
	Fatal(args ...any)
	Log(args ...any)
}

// HasOverlay says whether the test was built by `reckon test`, or with the overlay that it uses.
func HasOverlay() bool { return overlay.Active() }

// Run fails the test, with a story and the command that replays it, if a failure is found.
// A pass prints its warnings and what it tried, even without -v.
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
