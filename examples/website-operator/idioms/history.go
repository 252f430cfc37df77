package idioms

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

const historyLength = 3

// History lists an App's latest releases in its status.
//
// The bug: it records a release only in the reconcile that changed the Deployment, so a failed
// write of the status loses the entry.
type History struct{ Base }

func (r *History) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app idiomsv1.App
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	changed, err := r.deploy(ctx, &app, app.Spec.Image)
	if err != nil || (r.Buggy && !changed) {
		return ctrl.Result{}, err
	}
	history := app.Status.History
	if len(history) > 0 && history[len(history)-1].Image == app.Spec.Image {
		return ctrl.Result{}, nil
	}
	history = append(history, idiomsv1.Release{Image: app.Spec.Image, Time: metav1.Now()})
	app.Status.History = history[max(0, len(history)-historyLength):]
	return ctrl.Result{}, r.Status().Update(ctx, &app)
}

func (r *History) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Owns(&appsv1.Deployment{}).Complete(r)
}
