//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type (
	queue       = workqueue.TypedRateLimitingInterface[reconcile.Request]
	rateLimiter = workqueue.TypedRateLimiter[reconcile.Request]
	newQueue    = func(string, rateLimiter) queue
)

// observedManager is the real manager, but sees each controller as it is added.
type observedManager struct {
	ctrl.Manager
	process *process
}

func (m *observedManager) Add(runnable manager.Runnable) error {
	if m.process.program == webhookProgram && needsLeader(runnable) {
		return nil
	}
	if added, ok := runnable.(controller.Controller); ok {
		m.observe(added)
	}
	return m.Manager.Add(runnable)
}

func needsLeader(runnable manager.Runnable) bool {
	if _, ok := runnable.(interface{ GetLogger() logr.Logger }); ok {
		return true // A controller: two of it would race.
	}
	elected, ok := runnable.(manager.LeaderElectionRunnable)
	return !ok || elected.NeedLeaderElection()
}

// observe wraps a controller's reconciler and queue: exported fields of an internal type.
func (m *observedManager) observe(added controller.Controller) {
	name, do, makeQueue := field[string](added, "Name"), field[reconcile.Reconciler](added, "Do"), field[newQueue](added, "NewQueue")
	if name == nil || do == nil || makeQueue == nil {
		return
	}
	c := &observedController{process: m.process, name: *name, inner: *do, ready: map[reconcile.Request]bool{}}
	if sink, ok := added.GetLogger().GetSink().(kindSink); ok {
		for _, version := range m.GetScheme().VersionsForGroupKind(sink.kind) {
			c.kind = object{APIVersion: version.String(), Kind: sink.kind.Kind}
			break
		}
	}
	*do = c
	inner := *makeQueue
	*makeQueue = func(name string, limiter rateLimiter) queue {
		// A queue with a name wakes twice a second for its metrics, which makes an hour costly.
		if strings.HasPrefix(runtime.FuncForPC(reflect.ValueOf(inner).Pointer()).Name(), "sigs.k8s.io/controller-runtime/") {
			name = ""
		}
		return &orderedQueue{inner(name, limiter), c}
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

type observedController struct {
	*process
	name  string
	kind  object
	inner reconcile.Reconciler
	// ready has the requests that wait for their turn. It is guarded by run.mu.
	ready map[reconcile.Request]bool
}

func (c *observedController) about(request reconcile.Request, what string) op {
	key := c.kind
	key.Namespace, key.Name = request.Namespace, request.Name
	return op{lane: c.name + " " + request.String(), Op: what, Actor: c.name, Object: key}
}

func (c *observedController) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	ask := c.about(request, "turn")
	c.mu.Lock()
	c.ready[request] = true
	c.mu.Unlock()
	turn, err := c.await(context.Background(), ask)
	if err != nil {
		return reconcile.Result{}, err
	}
	current, goroutine := &reconciliation{turn.ID, ask.lane}, goroutineName()
	c.mu.Lock()
	delete(c.ready, request)
	c.reconciles[goroutine] = current
	c.mu.Unlock()
	defer c.reportPanic(current)
	ctx = context.WithValue(ctx, reconciliationKey{}, current)

	if turn.Break && canBreak(c.name, request) {
		runtime.Breakpoint()
	}
	result, err := c.inner.Reconcile(ctx, request) // Step into this call.

	end := op{Op: "end", RequeueAfter: result.RequeueAfter.Microseconds()}
	if err != nil {
		end = op{Op: "end", Error: err.Error(), Terminal: errors.Is(err, reconcile.TerminalError(nil))}
	}
	c.tell(current.mark(end))
	return result, err
}

// canBreak is false where a breakpoint would end the test.
func canBreak(name string, request reconcile.Request) bool {
	if debugging() {
		return true
	}
	fmt.Fprintf(os.Stderr, "reckon: RECKON_BREAK_AT is where %s reconciles %s, but no debugger is attached\n", name, request)
	return false
}

// reconciliation is one call of a reconciler.
type reconciliation struct {
	id   int64
	lane string
}

type reconciliationKey struct{}

// reconciliationOf also knows a reconciler that passes context.TODO(), by its goroutine.
func (p *process) reconciliationOf(ctx context.Context) *reconciliation {
	if current, ok := ctx.Value(reconciliationKey{}).(*reconciliation); ok {
		return current
	}
	goroutine := goroutineName()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.reconciles[goroutine]
}

// mark puts an op down to the reconciliation, if there is one.
func (r *reconciliation) mark(o op) op {
	if r != nil {
		o.Reconcile, o.lane = r.id, r.lane
	}
	return o
}

// orderedQueue is the controller's own queue, with simultaneous additions sorted: handlers run
// side by side, and see an informer's first objects in the order of a map.
type orderedQueue struct {
	queue
	controller *observedController
}

func (q *orderedQueue) Add(request reconcile.Request) {
	c := q.controller
	queued := c.about(request, "queued")
	c.whenIdle(c.shuffled(queued.lane), func() {
		c.tell(queued)
		c.mu.Lock()
		// Until its turn comes, a request counts as still in the queue.
		merged := c.ready[request]
		c.mu.Unlock()
		if !merged {
			q.queue.Add(request)
		}
	})
}

// AddAfter stops polling in the resync probe, whose requests are so slow that it might never rest.
func (q *orderedQueue) AddAfter(request reconcile.Request, delay time.Duration) {
	q.controller.mu.Lock()
	resynced := q.controller.resynced
	q.controller.mu.Unlock()
	if !resynced {
		q.queue.AddAfter(request, delay)
	}
}

// kindSink learns a controller's kind from the logger that the builder gives it, which is the only
// place where that is kept.
type kindSink struct {
	next logr.Logger
	kind schema.GroupKind
}

func (s kindSink) Init(logr.RuntimeInfo)  {}
func (s kindSink) Enabled(level int) bool { return s.next.V(level).Enabled() }

func (s kindSink) Info(level int, message string, pairs ...any) {
	s.next.V(level).Info(message, pairs...)
}

func (s kindSink) Error(err error, message string, pairs ...any) {
	s.next.Error(err, message, pairs...)
}

func (s kindSink) WithName(name string) logr.LogSink {
	return kindSink{s.next.WithName(name), s.kind}
}

func (s kindSink) WithValues(pairs ...any) logr.LogSink {
	for index := 0; index+1 < len(pairs); index += 2 {
		switch pairs[index] {
		case "controllerGroup":
			s.kind.Group, _ = pairs[index+1].(string)
		case "controllerKind":
			s.kind.Kind, _ = pairs[index+1].(string)
		}
	}
	return kindSink{s.next.WithValues(pairs...), s.kind}
}
