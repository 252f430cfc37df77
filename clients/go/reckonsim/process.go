//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing/synctest"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// webhookProgram is a second replica that is not the leader. It never crashes, so a fault in the
// first does not refuse the user's steps.
const webhookProgram = "webhooks"

// process is one life of the operator.
type process struct {
	*run
	id       int
	program  string
	alive    context.Context
	fence    context.CancelFunc
	running  context.Context
	stop     context.CancelFunc
	webhooks *webhookServer

	// These are guarded by run.mu.
	waiting    map[int64]chan command
	streams    map[int64]*stream
	reconciles map[string]*reconciliation // By goroutine.
	handlers   map[*handler]bool
	shuffle    uint64
	resynced   bool
	refused    bool // Whether a request has met a fault.
}

func newProcess(r *run, id int, program string) *process {
	p := &process{
		run: r, id: id, program: program, webhooks: newWebhookServer(),
		waiting: map[int64]chan command{}, streams: map[int64]*stream{},
		reconciles: map[string]*reconciliation{}, handlers: map[*handler]bool{},
	}
	p.alive, p.fence = context.WithCancel(context.Background())
	p.running, p.stop = context.WithCancel(context.Background())
	return p
}

// kill fences the process before it stops the manager, which would spin if it still waited for
// its caches.
func (p *process) kill() {
	p.fence()
	synctest.Wait()
	p.stop()
}

func (p *process) obey(next command) error {
	p.mu.Lock()
	p.shuffle = next.Shuffle
	p.refused = p.refused || next.Status >= http.StatusTooManyRequests
	waiter, body := p.waiting[next.ID], p.streams[next.ID]
	p.mu.Unlock()
	switch next.Do {
	case "start":
		go p.main()
	case "crash":
		p.kill()
	case "depose":
		// A manager that loses its lease returns at once, and its main exits.
		p.tell(op{Op: "exit"})
		p.kill()
	case "answer", "turn":
		if waiter != nil {
			waiter <- next
		}
	case "event":
		if body != nil {
			body.feed(next)
		}
	case "webhook":
		go p.review(next)
	case "resync":
		p.resync()
	case "tick":
	default:
		return fmt.Errorf("this driver does not know the command %q", next.Do)
	}
	return nil
}

func (p *process) main() {
	defer p.reportPanic(nil)
	err := p.runManager()
	p.mu.Lock()
	refused := p.refused
	p.mu.Unlock()
	// Giving up on a server that fails is what operators do; their Pod is restarted.
	if refused {
		p.tell(op{Op: "exit"})
	} else {
		p.tell(op{Op: "panic", Error: fmt.Sprint(err)})
	}
}

func (p *process) runManager() error {
	// The name of the test binary, which differs under a debugger, must not become the field manager.
	config := &rest.Config{Host: "http://reckon.invalid", Transport: p, QPS: -1, UserAgent: "manager"}
	inner, err := ctrl.NewManager(config, p.options())
	if err != nil {
		return fmt.Errorf("cannot make a manager: %w", err)
	}
	if err := p.test.Setup(&observedManager{inner, p}); err != nil {
		return fmt.Errorf("Setup failed: %w", err)
	}
	if p.program == webhookProgram {
		inner.GetWebhookServer() // Starts it even if it has no handlers, to answer 404.
	}
	return fmt.Errorf("the manager stopped: %w", inner.Start(p.running))
}

func (p *process) options() ctrl.Options {
	var options ctrl.Options
	if p.test.Options != nil {
		options = p.test.Options()
	}
	if p.test.Scheme != nil {
		options.Scheme = p.test.Scheme
	}
	options.LeaderElection = false
	options.Metrics = metrics.Options{BindAddress: "0"}
	options.HealthProbeBindAddress, options.PprofBindAddress = "", ""
	options.WebhookServer = p.webhooks
	options.Controller.SkipNameValidation = ptr.To(true)
	options.Logger = logr.New(kindSink{next: options.Logger})
	if options.MapperProvider == nil {
		options.MapperProvider = p.newMapper
	}
	newCache := options.NewCache
	if newCache == nil {
		newCache = cache.New
	}
	options.NewCache = func(config *rest.Config, cacheOptions cache.Options) (cache.Cache, error) {
		inner, err := newCache(config, cacheOptions)
		return &observedCache{inner, p, cacheOptions.Scheme}, err
	}
	return options
}

// tell passes an op to reckon, unless the process has crashed.
func (p *process) tell(o op) {
	if p.alive.Err() == nil {
		o.Process = p.id
		p.record(o)
	}
}

// await tells reckon of a request or a turn, and gives its answer.
func (p *process) await(ctx context.Context, o op) (command, error) {
	answer := make(chan command, 1)
	p.mu.Lock()
	p.lastID++
	o.ID = p.lastID
	p.waiting[o.ID] = answer
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, o.ID)
	}()
	p.tell(o)
	select {
	case next := <-answer:
		return next, nil
	case <-p.alive.Done():
		return command{}, errCrashed
	case <-ctx.Done():
		p.tell(op{lane: o.lane, Op: "cancel", ID: o.ID})
		return command{}, ctx.Err()
	}
}

// reportPanic, when deferred, makes a finding of a panic. The reconciliation may be nil.
func (p *process) reportPanic(during *reconciliation) {
	problem := recover()
	if problem == nil {
		return
	}
	p.tell(during.mark(op{Op: "panic", Error: fmt.Sprintf("panic: %v, in %s", problem, panicSite())}))
}

// panicSite names a function and no line, so that a log outlasts edits elsewhere in the file.
func panicSite() string {
	var counters [32]uintptr
	const skipped = 3 // Callers, this and reportPanic.
	frames := runtime.CallersFrames(counters[:runtime.Callers(skipped, counters[:])])
	for {
		frame, more := frames.Next()
		if !more || !(strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime")) {
			return frame.Function[strings.LastIndex(frame.Function, "/")+1:]
		}
	}
}
