//go:build go1.26

package reckonsim

import (
	"reflect"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type (
	queue         = workqueue.TypedRateLimitingInterface[reconcile.Request]
	priorityQueue = priorityqueue.PriorityQueue[reconcile.Request]
	rateLimiter   = workqueue.TypedRateLimiter[reconcile.Request]
	newQueue      = func(string, rateLimiter) queue
)

// observeQueue gives a priority queue only for a priority queue, since handlers ask which they have.
func (c *observedController) observeQueue(inner queue) queue {
	ordered := &orderedQueue{inner, c}
	if prioritized, ok := inner.(priorityQueue); ok {
		return &orderedPriorityQueue{ordered, prioritized}
	}
	return ordered
}

// orderedQueue is a controller-runtime controller's own queue, with simultaneous additions sorted.
type orderedQueue struct {
	queue
	controller *observedController
}

func (q *orderedQueue) Add(request reconcile.Request) {
	q.controller.enqueue(request.NamespacedName, 0, func() { q.queue.Add(request) })
}

func (q *orderedQueue) AddAfter(request reconcile.Request, delay time.Duration) {
	if delay <= 0 {
		q.Add(request)
	} else if q.controller.polls() {
		q.queue.AddAfter(request, delay)
	}
}

type orderedPriorityQueue struct {
	*orderedQueue
	inner priorityQueue
}

func (q *orderedPriorityQueue) GetWithPriority() (reconcile.Request, int, bool) {
	return q.inner.GetWithPriority()
}

func (q *orderedPriorityQueue) AddWithOpts(options priorityqueue.AddOpts, requests ...reconcile.Request) {
	if options.RateLimited || options.After > 0 {
		if options.RateLimited || q.controller.polls() {
			q.inner.AddWithOpts(options, requests...)
		}
		return
	}
	priority := 0
	// It is an int in controller-runtime 0.21, and later a pointer.
	if value := reflect.Indirect(reflect.ValueOf(options.Priority)); value.IsValid() {
		priority = int(value.Int())
	}
	for _, request := range requests {
		q.controller.enqueue(request.NamespacedName, priority, func() { q.inner.AddWithOpts(options, request) })
	}
}
