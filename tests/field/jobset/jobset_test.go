package jobset_test

import (
	"context"
	"errors"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	jobset "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/jobset/pkg/controllers"
	"sigs.k8s.io/jobset/pkg/webhooks"

	"example.com/reckon/clients/go/reckonsim"
	"example.com/reckon/tests/field/check"
)

func operator(t *testing.T) reckonsim.Test {
	if err := jobset.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	return reckonsim.Test{
		Manifests: []string{check.ModuleDirectory(t, "sigs.k8s.io/jobset") + "/config/default"},
		Scenario:  "scenario.yaml",
		Setup: func(mgr ctrl.Manager) error {
			client, recorder := mgr.GetClient(), mgr.GetEventRecorderFor("jobset")
			webhook, err := webhooks.NewJobSetWebhook(client)
			return errors.Join(err,
				controllers.SetupJobSetIndexes(context.Background(), mgr.GetFieldIndexer()),
				controllers.SetupPodIndexes(context.Background(), mgr.GetFieldIndexer()),
				controllers.NewJobSetReconciler(client, mgr.GetScheme(), recorder).SetupWithManager(mgr),
				controllers.NewPodReconciler(client, mgr.GetScheme(), recorder).SetupWithManager(mgr),
				webhook.SetupWebhookWithManager(mgr),
				webhooks.NewPodWebhook(client).SetupWebhookWithManager(mgr))
		},
	}
}

func TestJobSet(t *testing.T) {
	// Reconcile shadows the error of its status update, so only a conflict is retried.
	check.Finds(t, operator(t), check.Bug{
		Finding: "END/jobsets.jobset.x-k8s.io/status.conditions[Completed].status",
		Story:   `FAULT .* update the status of JobSet`,
	}, check.Bug{
		// A finished JobSet deletes the Jobs that its cache calls active, with no precondition.
		Finding: "END/jobs.batch/missing",
		Story:   `(?s)listed jobs .* STALE.* marked Job .* for deletion`,
	})
}
