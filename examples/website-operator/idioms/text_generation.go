package idioms

import (
	"context"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// TextGeneration reports the generation that it has seen as a string.
//
// The bug: it reports it only when the Deployment changes, so whoever waits for another edit to be
// observed waits for ever.
type TextGeneration struct{ Base }

func (r *TextGeneration) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var rollout idiomsv1.Rollout
	if err := r.Get(ctx, req.NamespacedName, &rollout); err != nil || !rollout.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	changed, err := r.deploy(ctx, &rollout, rollout.Spec.Image)
	generation := strconv.FormatInt(rollout.Generation, 10)
	if err != nil || rollout.Status.ObservedGeneration == generation || (r.Buggy && !changed) {
		return ctrl.Result{}, err
	}
	rollout.Status.ObservedGeneration = generation
	return ctrl.Result{}, r.Status().Update(ctx, &rollout)
}

func (r *TextGeneration) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.Rollout{}).Owns(&appsv1.Deployment{}).Complete(r)
}
