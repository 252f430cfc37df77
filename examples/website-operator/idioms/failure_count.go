package idioms

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// FailureCount counts in an App's status how often it has failed to deploy it.
//
// The bug: it returns only the error of the status update, so a failure is counted and not retried.
type FailureCount struct{ Base }

func (r *FailureCount) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app idiomsv1.App
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Deployed", ObservedGeneration: app.Generation}
	_, failure := r.deploy(ctx, &app, app.Spec.Image)
	if failure != nil {
		app.Status.Failures++
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "DeployFailed", failure.Error()
	}
	var err error
	if meta.SetStatusCondition(&app.Status.Conditions, ready) || failure != nil {
		err = r.Status().Update(ctx, &app)
	}
	if r.Buggy {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, errors.Join(failure, err)
}

func (r *FailureCount) SetupWithManager(mgr ctrl.Manager) error {
	// Without the predicate, each count would bring on the next attempt with no back-off.
	return ctrl.NewControllerManagedBy(mgr).
		For(&idiomsv1.App{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&appsv1.Deployment{}).
		Complete(r)
}
