package idioms

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

const claimFinalizer = "idioms.example.com/claim"

// RetainedClaim gives each App a claim, which outlives it if its spec says so. The claim has no
// owner, so that no kind of deletion can take it along.
//
// The bug: it only logs a failure to delete a claim that is not to be kept.
type RetainedClaim struct{ Base }

func (r *RetainedClaim) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	// From an old view it would make a claim for an App that is gone.
	var app idiomsv1.App
	if err := r.APIReader.Get(ctx, req.NamespacedName, &app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: childMeta(&app, app.Name+"-data"),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}
	if !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.finalize(ctx, &app, claim)
	}
	if controllerutil.AddFinalizer(&app, claimFinalizer) {
		if err := r.Update(ctx, &app); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := r.APIReader.Get(ctx, client.ObjectKeyFromObject(claim), claim); !apierrors.IsNotFound(err) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Create(ctx, claim)
}

func (r *RetainedClaim) finalize(ctx context.Context, app *idiomsv1.App, claim *corev1.PersistentVolumeClaim) error {
	if !controllerutil.RemoveFinalizer(app, claimFinalizer) {
		return nil
	}
	if !app.Spec.RetainClaim {
		if err := client.IgnoreNotFound(r.Delete(ctx, claim)); err != nil {
			if !r.Buggy {
				return err
			}
			ctrl.LoggerFrom(ctx).Error(err, "cannot delete the claim")
		}
	}
	return client.IgnoreNotFound(r.Update(ctx, app))
}

func (r *RetainedClaim) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Complete(r)
}
