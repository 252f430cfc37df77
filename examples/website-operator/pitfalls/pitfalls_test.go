package pitfalls_test

import (
	"flag"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/reckon/clients/go/reckonsim"
	webv1 "example.com/reckon/examples/website-operator/api/v1"
	"example.com/reckon/examples/website-operator/pitfalls"
)

func init() {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

var replays = flag.Int("replays", 1, "how often to replay each finding")

type reconciler interface{ SetupWithManager(ctrl.Manager) error }

type pitfall struct {
	name, scenario, finding string
	make                    func(mgr ctrl.Manager, fixed bool) reconciler
}

var all = []pitfall{
	{"UnseenCreate", "unlabel", "END/pods/extra", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.UnseenCreate{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"OldSpec", "scale", "CHURN/pods/deleted", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.OldSpec{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"Tombstone", "lose_server", "END/pods/missing", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.Tombstone{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"StandIn", "upgrade", "END/configmaps/data.image", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.StandIn{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"TimeoutAsSuccess", "create", "END/pods/missing", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.TimeoutAsSuccess{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"LateFinalizer", "delete", "LEAK/configmaps", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.LateFinalizer{Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), Fixed: fixed}
	}},
	{"SharedList", "other_finalizer", "LINT/foreign-finalizer", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.SharedList{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"RebuiltChildren", "delete_foreground", "LINT/rebuilt-in-deletion", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.RebuiltChildren{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"ClockInStatus", "wait", "SETTLE/websites.web.example.com/writes", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.ClockInStatus{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"DefaultsFight", "create", "LINT/futile-write", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.DefaultsFight{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"AdditionsOnly", "unlabel", "FRESH/pods/metadata.labels.tier", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.AdditionsOnly{Client: mgr.GetClient(), Fixed: fixed}
	}},
	{"LostStatus", "create", "LINT/status-dropped", func(mgr ctrl.Manager, fixed bool) reconciler {
		return &pitfalls.LostStatus{Client: mgr.GetClient(), Fixed: fixed}
	}},
}

func (p pitfall) test(fixed bool) reckonsim.Test {
	return reckonsim.Test{
		Manifests: []string{"../config/crd/bases"},
		Scenario:  "testdata/" + p.scenario + ".yaml",
		Setup:     func(mgr ctrl.Manager) error { return p.make(mgr, fixed).SetupWithManager(mgr) },
	}
}

func explore(t *testing.T, test reckonsim.Test) reckonsim.Report {
	t.Helper()
	report, err := test.Explore(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestFound(t *testing.T) {
	for _, p := range all {
		t.Run(p.name, func(t *testing.T) {
			test := p.test(false)
			test.StopAtFirst, test.Logs = true, t.TempDir()
			level := reckonsim.Failure
			// It only wastes requests. A warning ends no search, and this one needs no fault.
			if p.name == "DefaultsFight" {
				level, test.Seeds = reckonsim.Warning, 1
			}
			report := explore(t, test)
			t.Log("\n" + report.Text)
			if len(report.Findings) == 0 || report.Findings[0].Name != p.finding || report.Findings[0].Level != level {
				t.Fatalf("want the %s %s", level, p.finding)
			}
			found := report.Findings[0]
			test.Replay = found.Log
			for count := range *replays {
				again := explore(t, test)
				if again.Divergence != "" || len(again.Findings) == 0 || again.Findings[0].Name != found.Name {
					t.Fatalf("replay %d is not the same:\n%s", count+1, again.Text)
				}
			}
		})
	}
}

func TestFixed(t *testing.T) {
	for _, p := range all {
		t.Run(p.name, func(t *testing.T) {
			test := p.test(true)
			test.Logs = t.TempDir()
			report := explore(t, test)
			t.Log("\n" + report.Text)
			for _, found := range report.Findings {
				// They are too small to repair all drift or to read each field, which variants warn of.
				if found.Level == reckonsim.Failure || found.Variant == "" || found.Name == p.finding {
					t.Errorf("want no %s", found.Name)
				}
			}
		})
	}
}
