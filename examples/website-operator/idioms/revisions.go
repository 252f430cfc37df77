package idioms

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

// Revisions keeps a numbered ControllerRevision of each image, up to a limit, as a StatefulSet does.
//
// The bug: it prunes only in the reconcile that made a revision, so a failure leaves one too many.
type Revisions struct{ Base }

func (r *Revisions) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	// An old spec would be recorded as a rollback, and an old list would give a number twice.
	var app idiomsv1.App
	if err := r.APIReader.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var list appsv1.ControllerRevisionList
	if err := r.APIReader.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingLabels(labelsOf(&app))); err != nil {
		return ctrl.Result{}, err
	}
	history := list.Items
	slices.SortFunc(history, func(a, b appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })

	current, err := r.revisionOf(&app)
	if err != nil {
		return ctrl.Result{}, err
	}
	current.Revision = 1
	if len(history) > 0 {
		current.Revision = history[len(history)-1].Revision + 1
	}
	index := slices.IndexFunc(history, func(each appsv1.ControllerRevision) bool { return each.Name == current.Name })
	switch {
	case index < 0:
		err = r.Create(ctx, current)
	case index < len(history)-1: // A rollback makes an old revision the newest.
		history[index].Revision = current.Revision
		err = r.Update(ctx, &history[index])
	}
	if err != nil {
		return ctrl.Result{}, err
	}

	if index >= 0 {
		history = slices.Delete(history, index, index+1)
	}
	if index < 0 || !r.Buggy {
		for _, old := range history[:max(0, len(history)-int(*app.Spec.RevisionHistoryLimit))] {
			if err := r.Delete(ctx, &old); client.IgnoreNotFound(err) != nil {
				return ctrl.Result{}, err
			}
		}
	}
	if app.Status.CurrentRevision == current.Name {
		return ctrl.Result{}, nil
	}
	app.Status.CurrentRevision = current.Name
	return ctrl.Result{}, r.Status().Update(ctx, &app)
}

// revisionOf is named by a hash of what it holds.
func (r *Revisions) revisionOf(app *idiomsv1.App) (*appsv1.ControllerRevision, error) {
	data, err := json.Marshal(map[string]string{"image": app.Spec.Image})
	if err != nil {
		return nil, err
	}
	hash := fnv.New32a()
	hash.Write(data)
	revision := &appsv1.ControllerRevision{
		ObjectMeta: childMeta(app, fmt.Sprintf("%s-%x", app.Name, hash.Sum32())),
		Data:       runtime.RawExtension{Raw: data},
	}
	return revision, ctrl.SetControllerReference(app, revision, r.Scheme())
}

func (r *Revisions) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Owns(&appsv1.ControllerRevision{}).Complete(r)
}
