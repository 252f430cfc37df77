//go:build go1.26

package reckonsim

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// workerQueue is the queue of a plain client-go controller. A reconcile lasts from Get to Done, and
// its outcome is read from what the worker does with the key.
type workerQueue[T comparable] struct {
	workqueue.TypedRateLimitingInterface[T]
	controller *observedController
	// These are guarded by run.mu.
	running map[T]*work
	known   map[types.NamespacedName]T
}

type work struct {
	*reconciliation
	retried      bool
	requeueAfter time.Duration
}

// anyWorkerQueue is a workerQueue of any type of key.
type anyWorkerQueue interface {
	// resync adds the objects that it has had before.
	resync(keys []string)
}

// observeWorkerQueue is nil unless `found` is a rate-limiting queue of keys that name objects.
func observeWorkerQueue(found any, controller func() *observedController) anyWorkerQueue {
	return cmp.Or(
		newWorkerQueue[string](found, controller),
		newWorkerQueue[toolscache.ObjectName](found, controller),
		newWorkerQueue[types.NamespacedName](found, controller),
		newWorkerQueue[reconcile.Request](found, controller),
		newWorkerQueue[any](found, controller),
	)
}

func newWorkerQueue[T comparable](found any, controller func() *observedController) anyWorkerQueue {
	inner, ok := found.(workqueue.TypedRateLimitingInterface[T])
	if !ok {
		return nil
	}
	return &workerQueue[T]{inner, controller(), map[T]*work{}, map[types.NamespacedName]T{}}
}

// objectKey is false for an item of a type that it does not know.
func objectKey(item any) (types.NamespacedName, bool) {
	switch key := item.(type) {
	case string:
		name, err := toolscache.ParseObjectName(key)
		if err != nil {
			return types.NamespacedName{Name: key}, true
		}
		return name.AsNamespacedName(), true
	case toolscache.ObjectName:
		return key.AsNamespacedName(), true
	case types.NamespacedName:
		return key, true
	case reconcile.Request:
		return key.NamespacedName, true
	}
	return types.NamespacedName{}, false
}

func (q *workerQueue[T]) Add(item T) {
	key, ok := objectKey(item)
	if !ok {
		q.controller.noteUnobserved("the controller "+q.controller.name, "queues items that are not keys")
		q.TypedRateLimitingInterface.Add(item)
		return
	}
	q.controller.enqueue(key, 0, func() { q.TypedRateLimitingInterface.Add(item) })
}

func (q *workerQueue[T]) Get() (T, bool) {
	item, shutdown := q.TypedRateLimitingInterface.Get()
	key, ok := objectKey(item)
	if shutdown || !ok {
		return item, shutdown
	}
	current, err := q.controller.begin(key)
	if err != nil {
		return item, true
	}
	q.controller.mu.Lock()
	q.running[item], q.known[key] = &work{reconciliation: current}, item
	q.controller.mu.Unlock()
	if current.breaks {
		runtime.Breakpoint() // Step out, to the worker.
	}
	return item, false
}

func (q *workerQueue[T]) AddRateLimited(item T) {
	q.ifOwnWork(item, func(own *work) { own.retried = true })
	q.TypedRateLimitingInterface.AddRateLimited(item)
}

func (q *workerQueue[T]) AddAfter(item T, delay time.Duration) {
	q.ifOwnWork(item, func(own *work) { own.requeueAfter = delay })
	if delay <= 0 {
		q.Add(item)
	} else if q.controller.polls() {
		q.TypedRateLimitingInterface.AddAfter(item, delay)
	}
}

// ifOwnWork tells a worker that puts its key back from a handler that adds the same key.
func (q *workerQueue[T]) ifOwnWork(item T, update func(*work)) {
	current := q.controller.reconciliationOf(context.Background())
	q.controller.mu.Lock()
	defer q.controller.mu.Unlock()
	if own := q.running[item]; own != nil && own.reconciliation == current {
		update(own)
	}
}

func (q *workerQueue[T]) Done(item T) {
	defer q.TypedRateLimitingInterface.Done(item)
	q.controller.mu.Lock()
	done := q.running[item]
	delete(q.running, item)
	var outcome op
	if done != nil {
		outcome = done.outcome()
	}
	q.controller.mu.Unlock()
	if done != nil {
		q.controller.end(done.reconciliation, outcome)
	}
}

func (w *work) outcome() op {
	// A retry is no sign of an error by itself, since workers also poll that way.
	if failure := cmp.Or(w.handledError, w.requestError); w.retried && failure != "" {
		return op{Error: failure}
	}
	return op{RequeueAfter: w.requeueAfter.Microseconds()}
}

func (q *workerQueue[T]) resync(keys []string) {
	for _, text := range keys {
		key, _ := objectKey(text)
		q.controller.mu.Lock()
		item, ok := q.known[key]
		q.controller.mu.Unlock()
		if ok {
			q.Add(item)
		}
	}
}
