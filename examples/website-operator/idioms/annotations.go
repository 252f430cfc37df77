package idioms

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// Annotations copies an App's annotations to its ServiceAccount, and leaves those of others alone.
//
// The bug: it is woken only by a new generation, which an edit of an annotation does not make.
type Annotations struct{ Base }

func (r *Annotations) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app idiomsv1.App
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	account := &corev1.ServiceAccount{ObjectMeta: childMeta(&app, app.Name)}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, account, func() error {
		for key, value := range app.Annotations {
			if key != corev1.LastAppliedConfigAnnotation {
				metav1.SetMetaDataAnnotation(&account.ObjectMeta, key, value)
			}
		}
		return ctrl.SetControllerReference(&app, account, r.Scheme())
	})
	return ctrl.Result{}, err
}

func (r *Annotations) SetupWithManager(mgr ctrl.Manager) error {
	var edits predicate.Predicate = predicate.GenerationChangedPredicate{}
	if !r.Buggy {
		edits = predicate.Or(edits, predicate.AnnotationChangedPredicate{})
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&idiomsv1.App{}, builder.WithPredicates(edits)).
		Owns(&corev1.ServiceAccount{}).
		Complete(r)
}
