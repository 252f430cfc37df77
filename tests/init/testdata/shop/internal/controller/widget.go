// Package controller gives each Widget a ConfigMap, which shows how the reconciler was set up.
package controller

import (
	"context"
	"os"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	shopv1 "example.com/shop/api/v1"
	"example.com/shop/internal/cloud"
)

type WidgetReconciler struct {
	client.Client
	Log      logr.Logger
	Recorder record.EventRecorder
	Clock    clock.PassiveClock
	Cloud    cloud.API
	Greeting string
}

func New(mgr ctrl.Manager, api cloud.API, greeting string) *WidgetReconciler {
	return &WidgetReconciler{mgr.GetClient(), mgr.GetLogger(), mgr.GetEventRecorderFor("widget"), clock.RealClock{}, api, greeting}
}

func (r *WidgetReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&shopv1.Widget{}).Owns(&corev1.ConfigMap{}).Complete(r)
}

func (r *WidgetReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	widget := &shopv1.Widget{}
	if err := r.Get(ctx, request.NamespacedName, widget); err != nil || widget.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	r.Log.Info("reconciling", "time", r.Clock.Now())
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	result, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		child.Data = map[string]string{"text": r.Greeting + " " + widget.Spec.Colour + " " + os.Getenv("SHOP_IMAGE")}
		return ctrl.SetControllerReference(widget, child, r.Scheme())
	})
	if result == "created" {
		r.Recorder.Event(widget, corev1.EventTypeNormal, "Created", "made its ConfigMap")
	}
	return ctrl.Result{}, err
}
