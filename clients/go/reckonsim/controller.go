//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"

	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// observeController wraps a controller's reconciler and queue: exported fields of an internal type.
func (p *process) observeController(added anyController, scheme *apiruntime.Scheme) {
	name, do, makeQueue := field[string](added, "Name"), field[reconcile.Reconciler](added, "Do"), field[newQueue](added, "NewQueue")
	if name == nil {
		p.noteUnobserved(fmt.Sprintf("the controller of type %T", added), "is not controller-runtime's own")
		return
	}
	if do == nil || makeQueue == nil {
		p.noteUnobserved("the controller "+p.program.actor(*name), "has a request type of its own")
		return
	}
	var kind object
	if sink, ok := added.GetLogger().GetSink().(kindSink); ok && sink.kind.Kind != "" {
		// A kind that is watched as unstructured is in no scheme, and reckon then picks its version.
		kind = object{Group: sink.kind.Group, Kind: sink.kind.Kind}
		for _, version := range scheme.VersionsForGroupKind(sink.kind) {
			kind.APIVersion = version.String()
			break
		}
	}
	c := p.newObservedController(*name, kind)
	*do = &observedReconciler{c, *do}
	inner := *makeQueue
	*makeQueue = func(name string, limiter rateLimiter) queue {
		// A queue with a name wakes twice a second for its metrics, which makes an hour costly.
		if strings.HasPrefix(runtime.FuncForPC(reflect.ValueOf(inner).Pointer()).Name(), "sigs.k8s.io/controller-runtime/") {
			name = ""
		}
		return c.observeQueue(inner(name, limiter))
	}
}

// field is nil unless the struct has an exported field of that name and type.
func field[T any](pointer any, name string) *T {
	value := reflect.Indirect(reflect.ValueOf(pointer))
	if value.Kind() != reflect.Struct {
		return nil
	}
	if value = value.FieldByName(name); !value.CanSet() {
		return nil
	}
	typed, _ := value.Addr().Interface().(*T)
	return typed
}

type observedReconciler struct {
	*observedController
	inner reconcile.Reconciler
}

func (r *observedReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	current, err := r.begin(request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	defer r.reportPanic(current)
	ctx = context.WithValue(ctx, reconciliationKey{}, current)

	if current.breaks {
		runtime.Breakpoint()
	}
	result, err := r.inner.Reconcile(ctx, request) // Step into this call.

	end := op{RequeueAfter: result.RequeueAfter.Microseconds()}
	if err != nil {
		end = op{Error: err.Error(), Terminal: errors.Is(err, reconcile.TerminalError(nil))}
	}
	r.end(current, end)
	return result, err
}
