package idioms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

const jobsToKeep = 2

// Schedule starts a Job at each multiple of an App's period, and keeps the latest, as a CronJob does.
//
// The bug: it only logs a failure to start a Job, and sets no timer, so the schedule stops.
type Schedule struct{ Base }

func (r *Schedule) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	// From an old status it would start a Job that has run and been pruned.
	var app idiomsv1.App
	if err := r.APIReader.Get(ctx, req.NamespacedName, &app); err != nil || !app.DeletionTimestamp.IsZero() || app.Spec.Every == nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	due := time.Now().Truncate(app.Spec.Every.Duration)
	if last := app.Status.LastScheduleTime; last == nil || last.Time.Before(due) {
		if err := r.start(ctx, &app, due); err != nil {
			if !r.Buggy {
				return ctrl.Result{}, err
			}
			ctrl.LoggerFrom(ctx).Error(err, "cannot start the Job")
			return ctrl.Result{}, nil
		}
		app.Status.LastScheduleTime = &metav1.Time{Time: due}
		if err := r.Status().Update(ctx, &app); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := r.prune(ctx, &app); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: max(time.Second, time.Until(due.Add(app.Spec.Every.Duration)))}, nil
}

// start names the Job by its time, so that none is started twice.
func (r *Schedule) start(ctx context.Context, app *idiomsv1.App, due time.Time) error {
	job := &batchv1.Job{ObjectMeta: childMeta(app, fmt.Sprintf("%s-%d", app.Name, due.Unix()))}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "app", Image: app.Spec.Image}},
	}
	if err := ctrl.SetControllerReference(app, job, r.Scheme()); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(r.Create(ctx, job))
}

func (r *Schedule) prune(ctx context.Context, app *idiomsv1.App) error {
	var jobs batchv1.JobList
	if err := r.List(ctx, &jobs, client.InNamespace(app.Namespace), client.MatchingLabels(labelsOf(app))); err != nil {
		return err
	}
	slices.SortFunc(jobs.Items, func(a, b batchv1.Job) int { return cmp.Compare(a.Name, b.Name) })
	for _, old := range jobs.Items[:max(0, len(jobs.Items)-jobsToKeep)] {
		if err := r.Delete(ctx, &old, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (r *Schedule) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Owns(&batchv1.Job{}).Complete(r)
}
