package idioms

import (
	"context"
	"errors"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	idiomsv1 "example.com/reckon/examples/website-operator/idioms/api/v1"
)

const (
	portFinalizer       = "idioms.example.com/port"
	firstPort, lastPort = 9000, 9099
)

// poolKey names the ConfigMap that has, for each port in use, its App.
var poolKey = client.ObjectKey{Namespace: "default", Name: "ports"}

// Pool gives each App the lowest free port, and takes it back when the App is deleted.
//
// The bug: it looks for an App's port only in its status, so a failed write of that takes a second.
type Pool struct{ Base }

func (r *Pool) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	// From an old view it would take a port for an App that is gone, or fail to give one back.
	var app idiomsv1.App
	if err := r.APIReader.Get(ctx, req.NamespacedName, &app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.release(ctx, &app)
	}
	var pool corev1.ConfigMap
	if err := r.APIReader.Get(ctx, poolKey, &pool); err != nil {
		return ctrl.Result{}, err
	}
	if controllerutil.AddFinalizer(&app, portFinalizer) {
		if err := r.Update(ctx, &app); err != nil {
			return ctrl.Result{}, err
		}
	}
	if app.Status.Port != 0 {
		return ctrl.Result{}, nil
	}
	port, err := r.allocate(ctx, req.String(), &pool)
	if err != nil {
		return ctrl.Result{}, err
	}
	app.Status.Port = int32(port)
	return ctrl.Result{}, r.Status().Update(ctx, &app)
}

func (r *Pool) allocate(ctx context.Context, app string, pool *corev1.ConfigMap) (int, error) {
	for port, holder := range pool.Data {
		if holder == app && !r.Buggy {
			return strconv.Atoi(port)
		}
	}
	if pool.Data == nil {
		pool.Data = map[string]string{}
	}
	for port := firstPort; port <= lastPort; port++ {
		if key := strconv.Itoa(port); pool.Data[key] == "" {
			pool.Data[key] = app
			return port, r.Update(ctx, pool)
		}
	}
	return 0, errors.New("no port is free")
}

func (r *Pool) release(ctx context.Context, app *idiomsv1.App) error {
	if !controllerutil.RemoveFinalizer(app, portFinalizer) {
		return nil
	}
	var pool corev1.ConfigMap
	err := r.APIReader.Get(ctx, poolKey, &pool)
	if err == nil {
		maps.DeleteFunc(pool.Data, func(_, holder string) bool { return holder == client.ObjectKeyFromObject(app).String() })
		err = r.Update(ctx, &pool)
	}
	// With the pool gone, there is nothing to give back.
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	return client.IgnoreNotFound(r.Update(ctx, app))
}

func (r *Pool) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&idiomsv1.App{}).Complete(r)
}
