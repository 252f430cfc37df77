package idioms

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// EmptyDefault sends values that are empty and have defaults. Its update of an App leaves out a
// pullPolicy of "", which the CRD puts back, and the Deployment's is filled in by the server.
//
// The bug: to spare that write it compares by DeepDerivative, which passes over every empty value,
// so arguments can never be removed.
type EmptyDefault struct{ Base }

func (r *EmptyDefault) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app idiomsv1.App
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	metav1.SetMetaDataLabel(&app.ObjectMeta, appLabel, app.Name)
	if err := r.Update(ctx, &app); err != nil {
		return ctrl.Result{}, err
	}
	deployment := newDeployment(&app)
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		wanted := []corev1.Container{{Name: "app", Image: app.Spec.Image, Args: app.Spec.Args, ImagePullPolicy: app.Spec.PullPolicy}}
		if pod := &deployment.Spec.Template.Spec; !r.Buggy || !equality.Semantic.DeepDerivative(wanted, pod.Containers) {
			pod.Containers = wanted
		}
		return ctrl.SetControllerReference(&app, deployment, r.Scheme())
	})
	return ctrl.Result{}, err
}

func (r *EmptyDefault) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Owns(&appsv1.Deployment{}).Complete(r)
}
