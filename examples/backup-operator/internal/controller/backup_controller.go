// Package controller runs one Job for each Backup. It has the race that docs/tutorial.md finds and fixes.
package controller

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dbv1 "example.com/backup-operator/api/v1"
)

// BackupReconciler reconciles Backups.
type BackupReconciler struct {
	client.Client
}

// Reconcile starts the Backup's Job, unless it has one.
func (r *BackupReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var backup dbv1.Backup
	if err := r.Get(ctx, req.NamespacedName, &backup); err != nil || backup.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	labels := client.MatchingLabels{"backup": backup.Name}
	var jobs batchv1.JobList
	if err := r.List(ctx, &jobs, client.InNamespace(backup.Namespace), labels); err != nil || len(jobs.Items) > 0 {
		return ctrl.Result{}, err
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: backup.Namespace, Labels: labels}}
	job.GenerateName = backup.Name + "-"
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "dump", Image: "postgres:17", Args: []string{"pg_dump", backup.Spec.Database}}},
	}
	if err := ctrl.SetControllerReference(&backup, job, r.Scheme()); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Create(ctx, job)
}

// SetupWithManager registers the controller.
func (r *BackupReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&dbv1.Backup{}).Owns(&batchv1.Job{}).Complete(r)
}
