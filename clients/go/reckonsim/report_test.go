//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// keepsEachValue ends with more Secrets than if it had started late, which may be intended.
func keepsEachValue() Test {
	return onParents(twoVersions+"faults: [server-error]\n", 5, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
		_, err := createSecret(ctx, c, "version-"+parent.Data["v"], "")
		return err
	})
}

func explore(t *testing.T, test Test) Report {
	t.Helper()
	test.Logs = t.TempDir()
	report, err := test.Explore(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAWarningFailsOnlyAStrictTest(t *testing.T) {
	test := keepsEachValue()
	if report := explore(t, test); !report.Passed || len(report.Warnings()) != 1 || len(report.Failures()) > 0 || report.Findings[0].Level != "warning" {
		t.Errorf("got %+v", report)
	}
	test.Strict = true
	if report := explore(t, test); report.Passed || len(report.Warnings()) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestAFindingNamesItsSubjectAndItsWaiver(t *testing.T) {
	test := onParents(oneMap+"faults: [server-error]\n", 20, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		_, _ = createSecret(ctx, c, "one", "")
		_, _ = createSecret(ctx, c, "two", "")
		return nil
	})
	var objects, waivers []string
	for scenario := test.ScenarioText; ; test.ScenarioText = scenario + "waive: [" + strings.Join(waivers, ", ") + "]" {
		report := explore(t, test)
		if report.Passed {
			break
		}
		found := report.Failures()[0]
		if slices.Contains(objects, found.Object) || found.Kind != "Secret" || len(found.Choices) != 1 || found.Choices[0].Kind != "server-error" {
			t.Fatalf("got %+v", found)
		}
		objects, waivers = append(objects, found.Object), append(waivers, found.Waivers...)
	}
	if slices.Sort(objects); !slices.Equal(objects, []string{"default/one", "default/two"}) {
		t.Errorf("waiving one at a time showed %v", objects)
	}
}

func TestCoverageSaysWhatWasTried(t *testing.T) {
	test := onParents(twoVersions+"ignore: [status.typo]\n", 10, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		_, err := createSecret(ctx, c, "password", rand.String(8))
		return err
	})
	coverage := clean(t, test).Coverage
	var tried, possible int
	for _, step := range coverage.Steps {
		tried, possible = tried+step.Tried, possible+step.Possible
	}
	if len(coverage.Steps) != 3 || coverage.Steps[2].Step != 2 || tried == 0 || tried >= possible || tried != coverage.Tried || possible != coverage.Possible {
		t.Fatalf("got %+v", coverage)
	}
	mustSay(t, coverage.Steps[2].Description, "patch ConfigMap a")
	mustSay(t, fmt.Sprint(coverage.Noise), "data.content")
	mustSay(t, fmt.Sprint(coverage.Unmatched), "status.typo")
}

func TestThePassingLogOfAnySeedCanBeKept(t *testing.T) {
	for _, seed := range []uint64{0, 2} {
		test := onParents(oneMap, 3, makesSecret)
		test.Keep = &seed
		if test.Replay = explore(t, test).KeptLog; !strings.Contains(test.Replay, fmt.Sprint("seed-", seed)) {
			t.Fatalf("seed %d was kept as %q", seed, test.Replay)
		}
		if again := explore(t, test); !again.Passed || again.Events == 0 {
			t.Error(again.Text)
		}
	}
}

func TestTimeEndsASearch(t *testing.T) {
	test := onParents(oneMap, 1<<40, makesSecret)
	test.Time = 300 * time.Millisecond
	if report := explore(t, test); report.Interrupted {
		t.Error(report.Text)
	}
}

func TestARegressionTestFollowsItsFault(t *testing.T) {
	name, drops := "before", true
	test := onParents(oneMap+"faults: [server-error]", 20, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		if _, err := createSecret(ctx, c, name, ""); !drops {
			return err
		}
		return nil
	})
	test.Replay, test.Guided = find(t, test, "END/secrets/missing").Log, true
	name = "after"
	for _, drops = range []bool{true, false} {
		if report := explore(t, test); report.Passed == drops || len(report.Unfired) != 1 {
			t.Errorf("got %+v", report)
		}
	}
}

func TestAPassWithAWarningIsToldWithoutV(t *testing.T) {
	const variable = "RECKONSIM_WARNS"
	if logs := os.Getenv(variable); logs != "" {
		test := keepsEachValue()
		test.Logs = logs
		test.Run(t)
		return
	}
	runWith := func(notices string) string {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+t.TempDir(), noticesVariable+"="+notices)
		output, err := child.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	mustSay(t, runWith(""), "WARNING FRESH", "waive:", "tried:")

	notices := filepath.Join(t.TempDir(), "notices")
	if err := os.WriteFile(notices, []byte("earlier\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output := runWith(notices); strings.Contains(output, "WARNING") {
		t.Errorf("it was told twice:\n%s", output)
	}
	told, _ := os.ReadFile(notices)
	mustSay(t, string(told), "earlier\nreckon: "+t.Name(), "WARNING FRESH")
}
