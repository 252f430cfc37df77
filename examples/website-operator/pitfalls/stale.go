package pitfalls

// These take their cache for the truth.

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

// UnseenCreate runs one server. Its own create may not be in the cache at the next reconcile.
type UnseenCreate struct {
	client.Client
	Fixed bool
}

func (r *UnseenCreate) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var pods corev1.PodList
	err := r.List(ctx, &pods, client.InNamespace(site.Namespace), client.MatchingFields{"site": site.Name})
	if err != nil || len(pods.Items) > 0 {
		return ctrl.Result{}, err
	}
	pod := serverPod(&site, "")
	if r.Fixed {
		pod.Name = site.Name
	} else {
		pod.GenerateName = site.Name + "-"
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(r.Create(ctx, pod))
}

func (r *UnseenCreate) SetupWithManager(mgr ctrl.Manager) error {
	bySite := func(pod client.Object) []string { return []string{pod.GetLabels()[siteLabel]} }
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, "site", bySite); err != nil {
		return err
	}
	return forWebsites(mgr).Owns(&corev1.Pod{}).Complete(r)
}

// OldSpec keeps a numbered server for each replica. After a restart its cache can go back in
// time, and it then deletes a server that is wanted.
type OldSpec struct {
	client.Client
	Fixed bool
}

func (r *OldSpec) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	const madeFor = "web.example.com/generation"
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var pods corev1.PodList
	if err := r.List(ctx, &pods, client.InNamespace(site.Namespace), client.MatchingLabels(labelsOf(&site))); err != nil {
		return ctrl.Result{}, err
	}
	surplus := map[string]*corev1.Pod{}
	for index, pod := range pods.Items {
		generation, _ := strconv.ParseInt(pod.Annotations[madeFor], 10, 64)
		owner := metav1.GetControllerOf(&pod)
		if r.Fixed && (generation > site.Generation || owner != nil && owner.UID != site.UID) {
			return ctrl.Result{}, nil // A newer Website is on its way, or the server of an older one will go.
		}
		surplus[pod.Name] = &pods.Items[index]
	}
	for ordinal := range *site.Spec.Replicas {
		pod := serverPod(&site, fmt.Sprintf("%s-%d", site.Name, ordinal))
		pod.Annotations = map[string]string{madeFor: strconv.FormatInt(site.Generation, 10)}
		if surplus[pod.Name] == nil {
			if err := r.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
				return ctrl.Result{}, err
			}
		}
		delete(surplus, pod.Name)
	}
	for _, pod := range pods.Items {
		if surplus[pod.Name] != nil {
			return ctrl.Result{}, client.IgnoreNotFound(r.Delete(ctx, &pod, client.Preconditions{UID: &pod.UID}))
		}
	}
	return ctrl.Result{}, nil
}

func (r *OldSpec) SetupWithManager(mgr ctrl.Manager) error {
	return forWebsites(mgr).Owns(&corev1.Pod{}).Complete(r)
}

// Tombstone replaces a server that is deleted, but ignores a deletion that it learns of by
// listing again.
type Tombstone struct {
	client.Client
	Fixed bool
}

func (r *Tombstone) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || isDeleting(&site) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(r.Create(ctx, serverPod(&site, site.Name)))
}

func (r *Tombstone) SetupWithManager(mgr ctrl.Manager) error {
	deletions := handler.Funcs{
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) {
			if r.Fixed || !e.DeleteStateUnknown {
				queue.Add(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)})
			}
		},
	}
	return forWebsites(mgr, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, deletions).
		Complete(r)
}
