//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/reckon/clients/go/reckontest"
)

// onFailedCreate makes a stray Secret after a timeout, and calls onServerError after a 500.
func onFailedCreate(t *testing.T, onServerError func()) Test {
	test := onMaps(oneMap+"faults: [server-error, timeout]\n", 16, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		result, err := createSecret(ctx, c, "wanted", "")
		if apierrors.IsInternalError(err) {
			onServerError()
		} else if err != nil {
			_, _ = createSecret(ctx, c, "stray", "")
		}
		return result, err
	})
	test.StopAtFirst, test.Workers, test.Logs = false, 2, t.TempDir()
	return test
}

func mustExplore(t *testing.T, test Test) Report {
	t.Helper()
	report, err := test.Explore(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTheReportDoesNotDependOnTheWorkers(t *testing.T) {
	test := onFailedCreate(t, func() {})
	told := func() string {
		return regexp.MustCompile(`\S+\.log|RECKON_SEARCH=\d `).ReplaceAllString(mustExplore(t, test).Text, "")
	}
	test.InProcess = true
	alone := told()
	mustSay(t, alone, "FOUND END/secrets/extra")
	test.InProcess, test.Workers = false, 3
	if together := told(); together != alone {
		t.Errorf("in one process:\n%s\nin three workers:\n%s", alone, together)
	}
}

func TestEachFindingGetsItsOwnSecondRun(t *testing.T) {
	strays := 0
	test := onMaps(oneMap+"faults: [server-error, timeout]\n", 16, func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
		result, err := createSecret(ctx, c, "wanted", "")
		if apierrors.IsInternalError(err) {
			panic("oops")
		} else if err != nil {
			strays++
			_, _ = createSecret(ctx, c, fmt.Sprintf("stray-%d-%d", os.Getpid(), strays), "")
		}
		return result, err
	})
	test.StopAtFirst, test.Workers, test.Logs = false, 2, t.TempDir()
	report := mustExplore(t, test)
	replayed := map[string]bool{}
	for _, found := range report.Findings {
		replayed[found.Name] = found.Reproduced
	}
	if want := map[string]bool{"PANIC/configmap": true, "END/secrets/extra": false}; !reflect.DeepEqual(replayed, want) {
		t.Errorf("replayed %v, want %v:\n%s", replayed, want, report.Text)
	}
	mustSay(t, report.Text, "NOT REPLAYED")
}

func spinForEver() {
	for {
		time.Now()
	}
}

func TestALostWorkerCostsOneRun(t *testing.T) {
	for name, each := range map[string]struct {
		end   func()
		words []string
	}{
		"exit":  {func() { os.Exit(3) }, []string{"reconciling ConfigMap default/a, ended its process: exit status 3"}},
		"panic": {func() { go func() { panic("oops") }() }, []string{"ended its process: panic: oops", "worker_test.go:"}},
		"spin":  {spinForEver, []string{"did not fall idle", "spinForEver (worker_test.go)"}},
	} {
		t.Run(name, func(t *testing.T) {
			test := onFailedCreate(t, each.end)
			if name == "spin" {
				test.Seeds, test.Patience = 5, 2*time.Second
			}
			report := mustExplore(t, test)
			lost := slices.IndexFunc(report.Findings, func(found Finding) bool { return found.Name == "PANIC/configmap" })
			if lost < 0 || len(report.Findings) != 2 || report.Schedules != test.Seeds || !report.Findings[lost].Reproduced {
				t.Fatalf("want both findings, and all schedules:\n%s", report.Text)
			}
			mustSay(t, report.Text, append(each.words, "FOUND END/secrets/extra")...)
			if !regexp.MustCompile(fmt.Sprintf(`was replaced, in seeds? %d\b`, report.Findings[lost].Seed)).MatchString(report.Text) {
				t.Errorf("the run is not named:\n%s", report.Text)
			}
		})
	}
}

func TestAnAssertionInAWorkerFailsTheSearch(t *testing.T) {
	_, err := onFailedCreate(t, func() { t.Error("the fake was misused") }).Explore(t)
	mustSay(t, fmt.Sprint(err), "the test failed inside a run", "the fake was misused", "RECKON_SEED=")
}

func TestWorkersThatDifferFromTheTestAreNotUsed(t *testing.T) {
	t.Run("they cannot start", func(t *testing.T) {
		if thisWorker != nil {
			t.Fatal("the port is taken")
		}
		mustSay(t, mustExplore(t, onFailedCreate(t, func() {})).Text, "in 16 schedules", "in the test's own process", "the port is taken")
	})
	t.Run("they lack what an earlier test did", func(t *testing.T) {
		test := onFailedCreate(t, func() {})
		if thisWorker != nil {
			test.Setup = func(ctrl.Manager) error { return os.ErrNotExist }
		}
		report := mustExplore(t, test)
		mustSay(t, report.Text, "1 finding in 16 schedules", "only in a worker does it show PANIC")
	})
}

func TestAWorkerCleansUpAndKeepsOnlyTheTestsOwnFlags(t *testing.T) {
	own := ownArguments([]string{"-test.v", "-test.run", "X", "-test.short", "--test.count=2", "-unknown", "value"})
	if want := []string{"-test.short", "-unknown", "value"}; !slices.Equal(own, want) {
		t.Errorf("got %q", own)
	}
	// The parent of a worker is the test's own process.
	owner := os.Getpid()
	if thisWorker != nil {
		owner = os.Getppid()
	}
	pattern := fmt.Sprintf("reckonsim-test-%d-*", owner)
	made, err := os.MkdirTemp("", pattern)
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(made)
	mustExplore(t, onFailedCreate(t, func() {}))
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), pattern)); !slices.Equal(left, []string{made}) {
		t.Errorf("the workers left %q", left)
	}
}

func TestShardsShareTheWorkAndTheirReportsMerge(t *testing.T) {
	test := onFailedCreate(t, func() {})
	test.InProcess = true
	whole := mustExplore(t, test)
	reports, status := t.TempDir(), filepath.Join(t.TempDir(), "status")
	t.Setenv("TEST_TOTAL_SHARDS", "2")
	t.Setenv("TEST_SHARD_STATUS_FILE", status)
	t.Setenv("RECKON_REPORTS", reports)
	fired := map[string]int{}
	for _, index := range []string{"0", "1"} {
		delete(pastSearches, t.Name()) // Each shard is a new process, where this is the first search.
		t.Setenv("TEST_SHARD_INDEX", index)
		shard := mustExplore(t, test)
		mustSay(t, shard.Text, "in 8 schedules", "shard: "+index+"/2")
		for kind, count := range shard.Fired {
			fired[kind] += count
		}
	}
	if !reflect.DeepEqual(fired, whole.Fired) {
		t.Errorf("the shards fired %v, and one search %v", fired, whole.Fired)
	}
	binary, _ := reckontest.Binary()
	merged, err := exec.Command(binary, "merge", reports).CombinedOutput()
	_, summary, _ := strings.Cut(whole.Text, "\n"+t.Name()+": ")
	summary, _, _ = strings.Cut(summary, "note: ")
	mustSay(t, fmt.Sprint(string(merged), err), summary, whole.Findings[0].Message, "replay: RECKON_REPLAY=", "exit status 1")

	// As rules_go does, which gives each shard other tests.
	t.Setenv("RECKON_REPORTS", "")
	if err := os.WriteFile(status, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	mustSay(t, mustExplore(t, test).Text, "in 16 schedules")
}

func TestFindingsAreShownAsTheyCome(t *testing.T) {
	notices := filepath.Join(t.TempDir(), "notices")
	if err := os.WriteFile(notices, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(noticesVariable, notices)
	shownDuringTheSearch := false
	test := onFailedCreate(t, func() {})
	test.InProcess, test.BeforeRun = true, func() {
		text, _ := os.ReadFile(notices)
		shownDuringTheSearch = strings.Contains(string(text), "shows the failure END/secrets/extra")
	}
	if mustExplore(t, test); !shownDuringTheSearch {
		t.Error("the finding was not shown before the last run")
	}
}
