//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"slices"
	"testing/synctest"

	"k8s.io/client-go/rest"
)

// process is one life of a program.
type process struct {
	*run
	id       int
	program  program
	webhooks *webhookServer
	// Whether its discovery may fail or lack a kind, so that it must read its own.
	discovers bool
	// Once alive has ended, nothing that the process does is heard.
	alive context.Context
	fence context.CancelFunc
	// running is the operator's own context, which SIGTERM ends too.
	running context.Context
	stop    context.CancelFunc

	// These are guarded by run.mu.
	waiting    map[int64]chan command
	streams    map[int64]*stream
	reconciles map[string]*reconciliation // By goroutine.
	events     map[string]sentEvent       // By path.
	undefined  []string                   // The kinds that it has tried to watch in vain.
	resyncs    []func()
	shuffle    uint64
	resynced   bool
	// Whether it has a controller that is observed, and one that the report names as not.
	hasController, hasUnobserved bool
}

func newProcess(r *run, id int, program program, discovers bool) *process {
	p := &process{
		run: r, id: id, program: program, discovers: discovers, webhooks: newWebhookServer(),
		waiting: map[int64]chan command{}, streams: map[int64]*stream{},
		reconciles: map[string]*reconciliation{}, events: map[string]sentEvent{},
	}
	p.alive, p.fence = context.WithCancel(context.Background())
	p.running, p.stop = context.WithCancel(context.Background())
	return p
}

// kill fences the process first, so that nothing of its shutdown reaches the cluster.
func (p *process) kill() {
	p.fence()
	synctest.Wait()
	p.stop()
}

func (p *process) obey(next command) error {
	p.mu.Lock()
	p.shuffle = next.Shuffle
	waiter, body := p.waiting[next.ID], p.streams[next.ID]
	p.mu.Unlock()
	switch next.Do {
	case "start":
		resetMetrics()
		p.spawn(p.main)
	case "crash":
		p.kill()
	case "terminate":
		p.stop()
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
		p.spawn(func() { p.review(next) })
	case "resync":
		p.resync()
	case "tick":
	default:
		return fmt.Errorf("this driver does not know the command %q", next.Do)
	}
	return nil
}

// main leaves it to reckon whether an error is a finding: a process may rightly give up on a server
// that fails or is slow, and its Pod is then restarted.
func (p *process) main() {
	if err := p.runProgram(); err != nil {
		p.tell(op{Op: "exit", Error: err.Error()})
		return
	}
	// A Main may leave its work to goroutines, and return at once.
	<-p.running.Done()
	p.awaitIdle("", func() {
		// The reconciles that the shutdown has cut short are told first.
		p.tell(op{lane: lastLane, Op: "exit"})
		p.fence()
	})
}

// runProgram words its error to follow the name of the process.
func (p *process) runProgram() error {
	if p.program.Main == nil {
		return p.runManager()
	}
	if err := p.program.Main(p.running, p.config()); err != nil {
		return fmt.Errorf("failed in Main: %w", err)
	}
	return nil
}

func (p *process) config() *rest.Config {
	return &rest.Config{Host: "http://" + apiHost, Transport: p, QPS: -1, UserAgent: p.program.userAgent()}
}

func (p *process) onResync(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resyncs = append(p.resyncs, work)
}

func (p *process) resync() {
	p.mu.Lock()
	p.resynced = true
	resyncs := slices.Clone(p.resyncs)
	unobserved := p.program.Main != nil && !p.hasController && !p.hasUnobserved
	p.mu.Unlock()
	// By now it has had all the time that it needs to call Observe.
	if unobserved && !p.program.Trusted {
		p.noteUnobserved("the Main of "+p.program.Name, "never called reckonsim.Observe")
	}
	for _, work := range resyncs {
		p.spawn(work)
	}
}

// tell passes an op to reckon, unless the process has crashed.
func (p *process) tell(o op) {
	if p.alive.Err() == nil {
		o.Process = p.id
		p.record(o)
	}
}

// await tells reckon of a request, a call or a turn, and gives its answer.
func (p *process) await(ctx context.Context, o op) (command, error) {
	answer := make(chan command, 1)
	o.ID = p.newID()
	p.mu.Lock()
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
