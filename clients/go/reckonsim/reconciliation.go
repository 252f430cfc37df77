//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller"
)

// observedController has reckon schedule the reconciles of one work queue.
type observedController struct {
	*process
	name string
	kind object
	// ready has the keys that wait for their turn. It is guarded by run.mu.
	ready map[types.NamespacedName]bool
}

func (p *process) newObservedController(name string, kind object) *observedController {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasController = true
	return &observedController{p, p.program.actor(name), kind, map[types.NamespacedName]bool{}}
}

func (c *observedController) about(key types.NamespacedName, what string) op {
	subject := c.kind
	subject.Namespace, subject.Name = key.Namespace, key.Name
	return op{lane: c.name + " " + key.String(), Op: what, Actor: c.name, Object: subject}
}

// enqueue calls add once all is idle, in an order that rests on no race: handlers run side by side,
// and see an informer's first objects in the order of a map. An idle worker takes the first key
// that comes, so higher priorities go first.
func (c *observedController) enqueue(key types.NamespacedName, priority int, add func()) {
	queued := c.about(key, "queued")
	c.whenIdle(-priority, c.shuffled(queued.lane), func() {
		c.tell(queued)
		c.mu.Lock()
		// Until its turn comes, a key counts as still in the queue.
		merged := c.ready[key]
		c.mu.Unlock()
		if !merged {
			add()
		}
	})
}

// polls is false in the resync probe, whose requests are so slow that polling might never rest.
func (c *observedController) polls() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.resynced
}

// begin waits for the turn of a key that this goroutine has taken from the queue.
func (c *observedController) begin(key types.NamespacedName) (*reconciliation, error) {
	ask := c.about(key, "turn")
	c.mu.Lock()
	c.ready[key] = true
	c.mu.Unlock()
	turn, err := c.await(context.Background(), ask)
	if err != nil {
		return nil, err
	}
	current := &reconciliation{id: turn.ID, lane: ask.lane, goroutine: thisGoroutineName()}
	// A breakpoint would end a test that no debugger holds.
	if current.breaks = turn.Break && debugging(); turn.Break && !current.breaks {
		fmt.Fprintf(os.Stderr, "reckon: RECKON_BREAK_AT is where %s reconciles %s, but no debugger is attached\n", c.name, key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.ready, key)
	c.reconciles[current.goroutine] = current
	return current, nil
}

func (c *observedController) end(current *reconciliation, outcome op) {
	outcome.Op = "end"
	c.tell(current.mark(outcome))
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.reconciles, current.goroutine)
}

// reconciliation is one call of a reconciler.
type reconciliation struct {
	id        int64
	lane      string
	goroutine string
	breaks    bool // Whether it is to stop in the debugger.

	// For a worker that returns no result: the error that it gave to utilruntime.HandleError, and
	// its last request's if that failed. They are guarded by run.mu.
	handledError, requestError string
}

type reconciliationKey struct{}

// reconciliationOf also knows a reconciler that passes context.TODO(), by its goroutine.
func (p *process) reconciliationOf(ctx context.Context) *reconciliation {
	if current, ok := ctx.Value(reconciliationKey{}).(*reconciliation); ok {
		return current
	}
	if controller.ReconcileIDFromContext(ctx) != "" {
		p.noteUnmanaged()
	}
	goroutine := thisGoroutineName()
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

// noteUnmanaged names the running reconciler, whose controller was not observed.
func (p *process) noteUnmanaged() {
	const library = "sigs.k8s.io/controller-runtime/"
	stack := callers()
	index := slices.IndexFunc(stack, func(function string) bool {
		return strings.HasPrefix(function, library+"pkg/internal/controller.")
	})
	for index > 0 && strings.HasPrefix(stack[index], library) {
		index--
	}
	p.mu.Lock()
	named := p.hasUnobserved
	p.mu.Unlock()
	if index > 0 && !named {
		p.note(unobserved("the controller of "+shortName(stack[index]), "was not added to the manager"))
	}
}

func (p *process) noteUnobserved(controller, why string) {
	p.mu.Lock()
	p.hasUnobserved = true
	p.mu.Unlock()
	p.note(unobserved(controller, why))
}

func unobserved(controller, why string) string {
	return fmt.Sprintf("%s %s, so its reconciles were not observed: its requests met faults, "+
		"but its leaks, lasting errors and stale reads could not be seen", controller, why)
}
