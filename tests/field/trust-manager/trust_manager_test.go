package trustmanager_test

import (
	"context"
	"errors"
	"testing"

	trust "github.com/cert-manager/trust-manager/pkg/apis/trust/v1alpha1"
	"github.com/cert-manager/trust-manager/pkg/bundle"
	"github.com/cert-manager/trust-manager/pkg/bundle/controller"
	"github.com/cert-manager/trust-manager/pkg/webhook"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/reckon/clients/go/reckonsim"
	"example.com/reckon/tests/field/check"
)

func operator(t *testing.T) reckonsim.Test {
	if err := trust.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	options := controller.Options{Namespace: "cert-manager"}
	return reckonsim.Test{
		Manifests: []string{check.ModuleDirectory(t, "github.com/cert-manager/trust-manager") + "/deploy/charts/trust-manager"},
		Scenario:  "scenario.yaml",
		Options:   func() ctrl.Options { return ctrl.Options{Cache: bundle.CacheOpts(options)} },
		Setup: func(mgr ctrl.Manager) error {
			return errors.Join(bundle.SetupWithManager(context.Background(), mgr, options), webhook.SetupWebhookWithManager(mgr))
		},
	}
}

func TestTrustManager(t *testing.T) {
	// reconcileBundle only logs the error of CleanupTarget.
	check.Finds(t, operator(t), check.Bug{
		Finding: "END/configmaps/extra",
		Story:   `(?s)patched Namespace shop.* FAULT [^\n]* ConfigMap shop/roots`,
	}, check.Bug{
		// mustBundleList ends the process if the cache of Bundles never fills.
		Finding:  "PANIC/operator",
		Story:    `(?s)FAULT outage.*mustBundleList`,
		Intended: true,
	})
}
