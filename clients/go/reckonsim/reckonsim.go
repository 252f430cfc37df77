//go:build go1.26

// Package reckonsim runs a controller-runtime operator under reckon's deterministic simulator,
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
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
)

// Test is an operator, and what to put it through.
type Test struct {
	// Scheme has the operator's types. The default has client-go's.
	Scheme *runtime.Scheme
	// Manifests are files or directories of CRDs, webhook configurations and other objects.
	Manifests []string
	// Scenario is the path of a scenario. ScenarioText gives its YAML instead.
	Scenario, ScenarioText string
	// Setup registers controllers, indexes and webhooks. It runs at each start of the operator,
	// so make in-memory state here: a crash must lose it.
	Setup func(ctrl.Manager) error

	// Options gives the manager's cache, client, controller and logger options. It is called
	// at each start. Listeners and leader election are turned off.
	Options func() ctrl.Options
	// Seeds is how many schedules to try; 1,000 by default. RECKON_SEEDS overrides it.
	Seeds int
	// StopAtFirst ends the search at its first finding.
	StopAtFirst bool
	// Logs is the directory for the logs of findings; by default a new temporary one.
	Logs string
	// Replay is a finding's log, to run again in place of a search.
	Replay string
	// Guided lets that replay carry on where the code has changed, as a regression test must.
	Guided bool
	// Patience is how long the operator may go, in real time, without falling idle; 20 s by
	// default. It does not apply under a debugger.
	Patience time.Duration
}

// Report is the result of a search or a replay.
type Report struct {
	// Text is all of it in words, with the story of each finding.
	Text     string    `json:"-"`
	Findings []Finding `json:"findings"`
	// Schedules is how many a search tried.
	Schedules int `json:"schedules"`
	// Fired counts a search's faults by kind.
	Fired map[string]int `json:"fired"`
	// Divergence is the first difference between a strict replay and its log.
	Divergence string `json:"divergence"`
	// Events is how many a replay logged.
	Events int `json:"events"`
}

// Finding is one way in which the operator breaks.
type Finding struct {
	// Name starts with that of the check: "LEAK/configmaps".
	Name    string `json:"name"`
	Message string `json:"message"`
	// Seed, Log and Reproduced are given only by a search.
	Seed uint64 `json:"seed"`
	Log  string `json:"log"`
	// Reproduced says that a second run had the same events as the log.
	Reproduced bool `json:"reproduced"`
}

// Run fails the test, with a story and the command that replays it, if anything is found.
func (test Test) Run(t *testing.T) {
	t.Helper()
	report, err := test.Explore(t)
	switch {
	case err != nil:
		t.Fatal(err)
	case len(report.Findings) > 0 || report.Divergence != "":
		t.Fatal("\n" + report.Text)
	default:
		t.Log(strings.TrimSpace(report.Text))
	}
}

// Explore leaves the judgement to its caller. An error means that there is no result.
func (test Test) Explore(t *testing.T) (Report, error) {
	if test.Setup == nil {
		return Report{}, errors.New("reckon: the test has no Setup")
	}
	defer isolate(t)()
	link, err := dial()
	if err != nil {
		return Report{}, err
	}
	defer link.close()
	report, err := (&session{test: test, link: link}).watch(t)
	if err != nil {
		return Report{}, fmt.Errorf("reckon: %w", err)
	}
	return report, nil
}

func (test Test) greeting(t *testing.T) map[string]any {
	return map[string]any{
		"protocol":     1,
		"hiddenTimers": true,
		"programs":     []map[string]any{{"name": "operator"}, {"name": webhookProgram, "webhooks": true}},
		"name":         t.Name(),
		"scenario":     test.Scenario,
		"scenarioText": test.ScenarioText,
		"files":        test.Manifests,
		"seeds":        test.Seeds,
		"stopAtFirst":  test.StopAtFirst,
		"logs":         test.Logs,
		"replay":       test.Replay,
		"guided":       test.Guided,
		"rerun":        rerun(t.Name()),
	}
}

// rerun is the command that runs one test alone, from any directory.
func rerun(name string) string {
	levels := strings.Split(name, "/")
	for index, level := range levels {
		levels[index] = "^" + regexp.QuoteMeta(level) + "$"
	}
	directory, _ := os.Getwd()
	return fmt.Sprintf("go test -C %s -count=1 -run %s", shellWord(directory), shellWord(strings.Join(levels, "/")))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
