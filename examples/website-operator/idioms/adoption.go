package idioms

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// Adoption takes over a ConfigMap of its App's name if that has no controller, and else makes one.
//
// The bug: it adopts for an App in its cache. If that has been deleted with its children orphaned,
// the garbage collector then deletes the ConfigMap that the user meant to keep.
type Adoption struct{ Base }

func (r *Adoption) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app idiomsv1.App
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	config := &corev1.ConfigMap{ObjectMeta: childMeta(&app, app.Name)}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, config, func() error {
		if !metav1.IsControlledBy(config, &app) {
			if err := r.canAdopt(ctx, &app); err != nil {
				return err
			}
			// This fails if another controls it.
			if err := ctrl.SetControllerReference(&app, config, r.Scheme()); err != nil {
				return err
			}
		}
		if config.Data == nil {
			config.Data = map[string]string{}
		}
		config.Data["image"] = app.Spec.Image
		return nil
	})
	return ctrl.Result{}, err
}

// canAdopt asks the server, as Kubernetes' own controllers do before they adopt.
func (r *Adoption) canAdopt(ctx context.Context, app *idiomsv1.App) error {
	if r.Buggy {
		return nil
	}
	var live idiomsv1.App
	if err := r.APIReader.Get(ctx, client.ObjectKeyFromObject(app), &live); err != nil {
		return err
	}
	if live.UID != app.UID || !live.DeletionTimestamp.IsZero() {
		return fmt.Errorf("the App %s has been deleted", app.Name)
	}
	return nil
}

func (r *Adoption) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Owns(&corev1.ConfigMap{}).Complete(r)
}
