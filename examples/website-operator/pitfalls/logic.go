package pitfalls

// These need no fault: a real server, and time, are enough.

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

// RebuiltChildren makes a missing child even while its Website is being deleted.
type RebuiltChildren struct {
	client.Client
	Fixed bool
}

func (r *RebuiltChildren) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if r.Fixed && isDeleting(&site) {
		return ctrl.Result{}, nil
	}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, serverPod(&site, site.Name), nil)
	return ctrl.Result{}, err
}

func (r *RebuiltChildren) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Pod{}).Complete(r)
}

// ClockInStatus checks on its Website each hour, and dates its condition anew on every pass.
type ClockInStatus struct {
	client.Client
	Fixed bool
}

func (r *ClockInStatus) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := site.Status.DeepCopy()
	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionTrue, Reason: "Serving",
		ObservedGeneration: site.Generation, LastTransitionTime: metav1.Now(),
	}
	if r.Fixed {
		meta.SetStatusCondition(&site.Status.Conditions, ready)
	} else {
		site.Status.Conditions = []metav1.Condition{ready}
	}
	if !equality.Semantic.DeepEqual(before, &site.Status) {
		if err := r.Status().Update(ctx, &site); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{RequeueAfter: time.Hour}, nil
}

func (r *ClockInStatus) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Complete(r)
}

// DefaultsFight sets a Service's ports without the fields that the server fills in.
type DefaultsFight struct {
	client.Client
	Fixed bool
}

func (r *DefaultsFight) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	service := &corev1.Service{ObjectMeta: ownedBy(&site, site.Name)}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, service, func() error {
		service.Spec.Selector = labelsOf(&site)
		if !r.Fixed || len(service.Spec.Ports) != 1 {
			service.Spec.Ports = make([]corev1.ServicePort, 1)
		}
		service.Spec.Ports[0].Port = 80
		return nil
	})
	return ctrl.Result{}, err
}

func (r *DefaultsFight) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Service{}).Complete(r)
}

// AdditionsOnly copies a Website's labels to its server, and never takes one off.
type AdditionsOnly struct {
	client.Client
	Fixed bool
}

func (r *AdditionsOnly) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	pod := serverPod(&site, site.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, pod, func() error {
		if r.Fixed {
			pod.Labels = labelsOf(&site)
		}
		maps.Copy(pod.Labels, site.Labels)
		return nil
	})
	return ctrl.Result{}, err
}

func (r *AdditionsOnly) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Pod{}).Complete(r)
}

// LostStatus gives each Website a preview, which starts as not yet approved. CreateOrPatch patches
// the status of an object that exists, but sends a new one's in the create, where it is dropped.
type LostStatus struct {
	client.Client
	Fixed bool
}

func (r *LostStatus) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) || metav1.GetControllerOf(&site) != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	preview := &webv1.Website{ObjectMeta: ownedBy(&site, site.Name+"-preview")}
	_, err := controllerutil.CreateOrPatch(ctx, r.Client, preview, func() error {
		preview.Spec.Image = site.Spec.Image
		isNew := preview.CreationTimestamp.IsZero()
		if r.Fixed {
			isNew = meta.FindStatusCondition(preview.Status.Conditions, "Approved") == nil
		}
		if isNew {
			pending := metav1.Condition{Type: "Approved", Status: metav1.ConditionFalse, Reason: "AwaitingReview"}
			meta.SetStatusCondition(&preview.Status.Conditions, pending)
		}
		return nil
	})
	return ctrl.Result{}, err
}

func (r *LostStatus) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&webv1.Website{}).Complete(r)
}
