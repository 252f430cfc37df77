//go:build timed

// This Finds is for tools/bench, which also builds it with the first release's driver.

package check

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/reckon/clients/go/reckonsim"
)

var (
	rendered = flag.String("rendered", "", "a file of CRDs and webhook configurations, in place of the operator's manifests")
	waive    = flag.Bool("waive", false, "accept the findings, so that no time goes into shrinking them")
	assets   = flag.String("envtest", "", "the directory of a real etcd and kube-apiserver, to take the steps on")
)

// Finds only prints the report, or the seconds that the steps take under envtest.
func Finds(t *testing.T, test reckonsim.Test, _ Bug, _ ...Bug) {
	if *assets != "" {
		fmt.Println("seconds:", timeUnderEnvtest(t, test).Seconds())
		return
	}
	if *rendered != "" {
		test.Manifests = []string{*rendered}
	}
	if *waive {
		text, err := os.ReadFile(test.Scenario)
		must(t, err)
		checks := "PANIC LINT SETTLE STUCK LEAK END CHURN FRESH RESYNC"
		if *rendered == "" {
			checks += " DRIFT NO-EFFECT"
		}
		test.Scenario, test.ScenarioText = "", fmt.Sprintf("%swaive: [%s]\n", text, strings.ReplaceAll(checks, " ", ", "))
	}
	test.Logs = t.TempDir()
	report, err := test.Explore(t)
	must(t, err)
	fmt.Printf("schedules: %d\nreport:\n%s\nend of report\n", report.Schedules, strings.ReplaceAll(report.Text, test.Logs, ""))
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}
