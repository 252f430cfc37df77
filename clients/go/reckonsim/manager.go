//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// runManager gives nil after a graceful shutdown.
func (p *process) runManager() error {
	var options ctrl.Options
	if p.program.Options != nil {
		options = p.program.Options()
	}
	inner, err := ctrl.NewManager(p.config(), p.simulated(options))
	if err != nil {
		return fmt.Errorf("cannot make a manager: %w", err)
	}
	if err := p.program.Setup(&observedManager{inner, p}); err != nil {
		return fmt.Errorf("failed in Setup: %w", err)
	}
	if p.program.webhooks {
		inner.GetWebhookServer() // Starts it even if it has no handlers, to answer 404.
	}
	if options.LeaderElection && !p.awaitEarlierReplicas() {
		return nil
	}
	if err = p.startManager(inner); err == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.undefined) > 0 && !p.discovers {
		kinds := slices.Compact(slices.Sorted(slices.Values(p.undefined)))
		return fmt.Errorf("watches %s, which no CRD in Manifests defines, and stopped: %w", strings.Join(kinds, " and "), err)
	}
	return fmt.Errorf("stopped with an error: %w", err)
}

// startManager holds back the end of the manager's context until its caches have filled. A real
// manager heeds it no sooner, but spins meanwhile, and so would never be idle.
func (p *process) startManager(inner ctrl.Manager) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(p.running, func() {
		select {
		case <-inner.Elected():
			p.awaitIdle("", cancel)
		case <-ctx.Done():
		}
	})()
	return inner.Start(ctx)
}

// awaitEarlierReplicas stands in for leader election, whose renewals would fill every log. It is
// false if this replica is stopped first.
func (p *process) awaitEarlierReplicas() bool {
	p.mu.Lock()
	var earlier []*process
	for id := range p.id {
		if other := p.processes[id]; other != nil && other.program.name() == p.program.name() {
			earlier = append(earlier, other)
		}
	}
	p.mu.Unlock()
	for _, other := range earlier {
		select {
		case <-other.alive.Done():
		case <-p.running.Done():
		}
	}
	return p.running.Err() == nil
}

// hasEventsAPI is true from controller-runtime 0.23.
var _, hasEventsAPI = reflect.TypeFor[ctrl.Manager]().MethodByName("GetEventRecorder")

// simulated fits the operator's options to the simulation.
func (p *process) simulated(options ctrl.Options) ctrl.Options {
	if p.program.Scheme != nil {
		options.Scheme = p.program.Scheme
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
	if !hasEventsAPI && options.EventBroadcaster == nil { //nolint:staticcheck // Only where it is needed.
		// The broadcaster of those releases spins when it is shut down, unless its context ends first.
		options.EventBroadcaster = record.NewBroadcaster(record.WithContext(p.running)) //nolint:staticcheck
	}
	newCache := options.NewCache
	if newCache == nil {
		newCache = cache.New
	}
	options.NewCache = func(config *rest.Config, cacheOptions cache.Options) (cache.Cache, error) {
		return p.newObservedCache(newCache, config, cacheOptions)
	}
	return options
}

// observedManager is the real manager, but sees each controller and cache as it is added.
type observedManager struct {
	ctrl.Manager
	process *process
}

// anyController is a controller for any type of request.
type anyController interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	GetLogger() logr.Logger
}

func (m *observedManager) Add(runnable manager.Runnable) error {
	if m.process.program.webhooks && needsLeader(runnable) {
		return nil
	}
	switch added := runnable.(type) {
	case anyController:
		m.process.observeController(added, m.GetScheme())
		if warms := field[*bool](added, "EnableWarmup"); warms != nil && ptr.Deref(*warms, false) {
			runnable = &warmedController{added, make(chan struct{})}
		}
	case cache.Cache:
		m.process.observeSecondCache(added, m.GetScheme())
	case interface{ GetCache() cache.Cache }:
		m.process.observeSecondCache(added.GetCache(), m.GetScheme())
	}
	return m.Manager.Add(runnable)
}

func needsLeader(runnable manager.Runnable) bool {
	switch added := runnable.(type) {
	case interface{ GetLogger() logr.Logger }:
		return true // A controller: two of it would race.
	case interface{ GetCache() cache.Cache }:
		return false
	case manager.LeaderElectionRunnable:
		return added.NeedLeaderElection()
	}
	return true
}

// warmedController starts once it has warmed up. Otherwise Start would wait for a mutex that Warmup
// holds until the caches have filled, and a plain synctest bubble does not take that for idle.
type warmedController struct {
	anyController
	warm chan struct{}
}

func (c *warmedController) Warmup(ctx context.Context) error {
	defer close(c.warm)
	return c.anyController.(interface{ Warmup(context.Context) error }).Warmup(ctx)
}

func (c *warmedController) Start(ctx context.Context) error {
	select {
	case <-c.warm:
		return c.anyController.Start(ctx)
	case <-ctx.Done():
		return nil
	}
}
