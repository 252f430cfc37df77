package pitfalls

// These go wrong when something happens between two of their requests.

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

// StandIn rolls out an image, and then announces it. It takes the first as proof of the second.
type StandIn struct {
	client.Client
	Fixed bool
}

func (r *StandIn) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	pod := serverPod(&site, site.Name)
	result, err := controllerutil.CreateOrUpdate(ctx, r.Client, pod, func() error {
		pod.Spec.Containers[0].Image = site.Spec.Image
		return nil
	})
	if err != nil || (result == controllerutil.OperationResultNone && !r.Fixed) {
		return ctrl.Result{}, err
	}
	release := &corev1.ConfigMap{ObjectMeta: ownedBy(&site, site.Name+"-release")}
	_, err = controllerutil.CreateOrUpdate(ctx, r.Client, release, func() error {
		release.Data = map[string]string{"image": site.Spec.Image}
		return nil
	})
	return ctrl.Result{}, err
}

func (r *StandIn) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Pod{}).Owns(&corev1.ConfigMap{}).Complete(r)
}

// TimeoutAsSuccess waits for the event of a create that timed out, and which may never have happened.
type TimeoutAsSuccess struct {
	client.Client
	Fixed bool
}

func (r *TimeoutAsSuccess) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.Get(ctx, req.NamespacedName, &corev1.Pod{}); !apierrors.IsNotFound(err) {
		return ctrl.Result{}, err
	}
	err := r.Create(ctx, serverPod(&site, site.Name))
	if apierrors.IsTimeout(err) && !r.Fixed {
		return ctrl.Result{}, nil // The watch will tell.
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(err)
}

func (r *TimeoutAsSuccess) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Pod{}).Complete(r)
}

// LateFinalizer publishes a host name, and only then saves the finalizer that would withdraw it.
type LateFinalizer struct {
	client.Client
	// APIReader reads the server.
	APIReader client.Reader
	Fixed     bool
}

func (r *LateFinalizer) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.APIReader.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if isDeleting(&site) {
		if err := r.Delete(ctx, dnsRecord(&site)); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
		controllerutil.RemoveFinalizer(&site, dnsFinalizer)
		return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, &site))
	}
	added := controllerutil.AddFinalizer(&site, dnsFinalizer)
	if added && r.Fixed {
		return ctrl.Result{}, r.Update(ctx, &site)
	}
	if err := publishHost(ctx, r.Client, &site); err != nil || !added {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Update(ctx, &site)
}

func (r *LateFinalizer) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Complete(r)
}

// SharedList adds its finalizer with a merge patch, which replaces the whole list.
type SharedList struct {
	client.Client
	Fixed bool
}

func (r *SharedList) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	patch := client.MergeFrom(site.DeepCopy())
	if r.Fixed {
		patch = client.MergeFromWithOptions(site.DeepCopy(), client.MergeFromWithOptimisticLock{})
	}
	change := controllerutil.AddFinalizer
	if isDeleting(&site) {
		change = controllerutil.RemoveFinalizer
	}
	if !change(&site, dnsFinalizer) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(r.Patch(ctx, &site, patch))
}

func (r *SharedList) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Complete(r)
}
