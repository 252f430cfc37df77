//go:build go1.26

package reckonsim

import (
	"context"
	"slices"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const alwaysFails = "expect: [{name: never, rule: 'false'}]\n"

// replayAfter finds something, makes a change, and replays the finding.
func replayAfter(t *testing.T, test Test, name string, change func()) Report {
	t.Helper()
	test.Replay = find(t, test, name).Log
	change()
	report, err := test.Explore(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// dropsAnError creates the Secrets in the order of `names`, and never retries "b".
func dropsAnError(names *[]string) Test {
	return onParents(oneMap+"faults: [server-error]", 30, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		for _, name := range *names {
			if _, err := createSecret(ctx, c, name, ""); err != nil && name != "b" {
				return err
			}
		}
		return nil
	})
}

func TestAReplayCarriesOnPastAnotherOrder(t *testing.T) {
	names := []string{"a", "b", "c"}
	report := replayAfter(t, dropsAnError(&names), "END/secrets/missing", func() { slices.Reverse(names) })
	if !report.Harmless || len(report.Findings) == 0 || report.Divergence == "" {
		t.Errorf("got %+v", report)
	}
	mustSay(t, report.Text, "FOUND END/secrets/missing", "the same finding came again")
}

func TestAReplaySaysIfTheFindingIsGone(t *testing.T) {
	names := []string{"a", "b", "c"}
	report := replayAfter(t, dropsAnError(&names), "END/secrets/missing", func() { names = []string{"c", "a"} })
	if report.Harmless || report.Passed || len(report.Findings) > 0 {
		t.Errorf("got %+v", report)
	}
	mustSay(t, report.Text, "the same finding did not come again", "RECKON_GUIDED=1")
}

func TestAnOrderThatChangesFromRunToRunIsReproduced(t *testing.T) {
	names := []string{"a", "b", "c"}
	test := dropsAnError(&names)
	test.BeforeRun = func() { names = append(names[1:], names[0]) }
	test.Logs = t.TempDir()
	report, err := test.Explore(t)
	if err != nil || len(report.Findings) != 1 || !report.Findings[0].Reproduced || strings.Contains(report.Text, "NOT REP") {
		t.Fatalf("%v\n%s", err, report.Text)
	}
	mustSay(t, report.Text, "replayed in another order")
}

func TestARealDifferenceNamesItsField(t *testing.T) {
	colour := "red"
	test := onParents(oneMap+alwaysFails, 1, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		child := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "child"}}
		child.Labels = map[string]string{"colour": colour}
		return client.IgnoreAlreadyExists(c.Create(ctx, child))
	})
	report := replayAfter(t, test, "EXPECT/never", func() { colour = "blue" })
	if report.Harmless {
		t.Error("it was called harmless")
	}
	mustSay(t, report.Divergence, `metadata.labels.colour was "red", and is now "blue"`)
}

const mutatesMaps = `
objects:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: defaults}
    webhooks:
      - name: defaults.example.com
        clientConfig: {service: {namespace: system, name: hooks, path: /default}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
        sideEffects: None
        admissionReviewVersions: [v1]
`

func patchesWith(patches *[]jsonpatch.Operation) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/default", &admission.Webhook{Handler: admission.HandlerFunc(
			func(context.Context, admission.Request) admission.Response { return admission.Patched("", *patches...) })})
		return nil
	}
}

func TestTheOrderOfAWebhooksPatchIsNoDifference(t *testing.T) {
	patches := []jsonpatch.Operation{jsonpatch.NewOperation("add", "/data/x", "1"), jsonpatch.NewOperation("add", "/data/y", "2")}
	test := with(onParents(twoVersions+mutatesMaps+alwaysFails, 1, idle), patchesWith(&patches))
	if report := replayAfter(t, test, "EXPECT/never", func() { slices.Reverse(patches) }); report.Divergence != "" {
		t.Error(report.Text)
	}
	// Unless it decides what is stored.
	patches[1].Path = patches[0].Path
	mustSay(t, replayAfter(t, test, "EXPECT/never", func() { slices.Reverse(patches) }).Divergence, "data.y was")
}

func TestAnotherHostIsNoDifference(t *testing.T) {
	host, reason := "laptop", "Synced"
	test := onParents(oneMap+alwaysFails, 1, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a.1"}, InvolvedObject: corev1.ObjectReference{Namespace: "default"},
			Reason: reason, ReportingInstance: "operator-" + host, Source: corev1.EventSource{Host: host},
		}))
	})
	if report := replayAfter(t, test, "EXPECT/never", func() { host = "runner-7" }); report.Divergence != "" {
		t.Error(report.Text)
	}
	mustSay(t, replayAfter(t, test, "EXPECT/never", func() { reason = "Failed" }).Divergence, "reason was")
}

func TestAPanicInAWebhookIsAFinding(t *testing.T) {
	find(t, with(onParents(oneMap+mutatesMaps, 1, idle), func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/default", &admission.Webhook{Handler: admission.HandlerFunc(
			func(context.Context, admission.Request) admission.Response { panic("no default") })})
		return nil
	}), "PANIC/webhooks", "no default")
}

func TestTheReplayCommandPicksOneOfATestsSearches(t *testing.T) {
	clean(t, onParents(twoVersions, 1, idle))
	found := find(t, onParents(oneMap+alwaysFails, 1, idle), "EXPECT/never", ".log RECKON_SEARCH=2 ")
	t.Run("as printed", func(t *testing.T) {
		t.Setenv("RECKON_REPLAY", found.Log)
		t.Setenv("RECKON_SEARCH", "2")
		mustSay(t, clean(t, onParents(twoVersions, 1, idle)).Text, "search 1 was skipped")
		if report, err := onParents(oneMap+alwaysFails, 1, idle).Explore(t); err != nil || len(report.Findings) != 1 {
			t.Errorf("%v\n%s", err, report.Text)
		}
	})
}
