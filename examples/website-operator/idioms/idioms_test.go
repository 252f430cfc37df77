package idioms_test

import (
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/reckon/clients/go/reckonsim"
	"example.com/reckon/examples/website-operator/idioms"
	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

func init() {
	if err := idiomsv1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

type reconciler interface{ SetupWithManager(ctrl.Manager) error }

type idiom struct {
	name, scenario string
	// The bug's finding, and the object that it is about.
	finding, object string
	make            func(idioms.Base) reconciler
}

var all = []idiom{
	{"Revisions", "releases", "END/controllerrevisions.apps/extra", "default/shop-756801e1",
		func(base idioms.Base) reconciler { return &idioms.Revisions{Base: base} }},
	{"History", "releases", "END/apps.idioms.example.com/status.history[].image", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.History{Base: base} }},
	{"FailureCount", "upgrade", "END/deployments.apps/missing", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.FailureCount{Base: base} }},
	{"RetainedClaim", "claims", "LEAK/persistentvolumeclaims", "default/preview-data",
		func(base idioms.Base) reconciler { return &idioms.RetainedClaim{Base: base} }},
	{"Adoption", "adopt", "END/configmaps/missing", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.Adoption{Base: base} }},
	{"Pool", "ports", "END/configmaps/data.9002", "default/ports",
		func(base idioms.Base) reconciler { return &idioms.Pool{Base: base} }},
	{"Schedule", "schedule", "END/apps.idioms.example.com/schedule-stopped", "default/backup",
		func(base idioms.Base) reconciler { return &idioms.Schedule{Base: base} }},
	{"Annotations", "annotate", "FRESH/serviceaccounts/metadata.annotations.example.com/role", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.Annotations{Base: base} }},
	{"EmptyDefault", "drop_args", "FRESH/deployments.apps/spec.template.spec.containers[app].args[]", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.EmptyDefault{Base: base} }},
	{"TextGeneration", "rollout", "LINT/generation-behind", "default/shop",
		func(base idioms.Base) reconciler { return &idioms.TextGeneration{Base: base} }},
}

func (i idiom) test(t *testing.T, buggy bool) reckonsim.Test {
	return reckonsim.Test{
		Manifests: []string{"crds"},
		Scenario:  "testdata/" + i.scenario + ".yaml",
		Logs:      t.TempDir(),
		Setup: func(mgr ctrl.Manager) error {
			return i.make(idioms.Base{Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), Buggy: buggy}).SetupWithManager(mgr)
		},
	}
}

func TestCorrect(t *testing.T) {
	for _, each := range all {
		t.Run(each.name, func(t *testing.T) { each.test(t, false).Run(t) })
	}
}

func TestBuggy(t *testing.T) {
	for _, each := range all {
		t.Run(each.name, func(t *testing.T) {
			test := each.test(t, true)
			test.StopAtFirst = true
			report, err := test.Explore(t)
			if err != nil {
				t.Fatal(err)
			}
			t.Log("\n" + report.Text)
			failures := report.Failures()
			if len(failures) != 1 || failures[0].Name != each.finding || failures[0].Object != each.object || !failures[0].Reproduced {
				t.Errorf("want one failure that replays: %s, of %s", each.finding, each.object)
			}
		})
	}
}
