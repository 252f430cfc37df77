package simulation_test

import (
	"errors"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/reckon/clients/go/reckonsim"
	webv1 "example.com/reckon/examples/website-operator/api/v1"
	"example.com/reckon/examples/website-operator/internal/controller"
	webhookv1 "example.com/reckon/examples/website-operator/internal/webhook/v1"
)

// The operator proper, with its webhooks, has none of the pitfalls.
func TestWebsite(t *testing.T) {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	reckonsim.Test{
		Scheme:    scheme.Scheme,
		Manifests: []string{"../config/crd/bases", "../config/webhook"},
		Scenario:  "testdata/website.yaml",
		Setup: func(mgr ctrl.Manager) error {
			reconciler := &controller.WebsiteReconciler{Client: mgr.GetClient(), Scheme: mgr.GetScheme()}
			return errors.Join(reconciler.SetupWithManager(mgr), webhookv1.SetupWebsiteWebhookWithManager(mgr))
		},
	}.Run(t)
}
