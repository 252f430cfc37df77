//go:build go1.26

package reckonsim

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
)

type (
	duration     = time.Duration
	eventHandler = toolscache.ResourceEventHandler
	registration = toolscache.ResourceEventHandlerRegistration
	newInformer  = func(toolscache.ListerWatcher, runtime.Object, duration, toolscache.Indexers) toolscache.SharedIndexInformer
)

// observedInformer keeps its handlers, so that a resync can be had on demand.
type observedInformer struct {
	toolscache.SharedIndexInformer
	process *process
	indexer toolscache.Indexer
}

func (p *process) observeInformer(inner toolscache.SharedIndexInformer) *observedInformer {
	return &observedInformer{inner, p, inner.GetIndexer()}
}

// lastHeard is the resourceVersion that tells reckon which watch fills the informer: "0" if it has
// not filled, and empty if that is not known.
func lastHeard(informer toolscache.SharedIndexInformer) string {
	version := informer.LastSyncResourceVersion()
	if version == "" && !informer.HasSynced() {
		return "0"
	}
	return version
}

func (i *observedInformer) GetIndexer() toolscache.Indexer { return i.indexer }

func (i *observedInformer) AddEventHandler(inner eventHandler) (registration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{})
}

func (i *observedInformer) AddEventHandlerWithResyncPeriod(inner eventHandler, period duration) (registration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (i *observedInformer) AddEventHandlerWithOptions(inner eventHandler, options toolscache.HandlerOptions) (registration, error) {
	p := i.process
	h := &handler{process: p, inner: inner, seen: map[string]any{}}
	added, err := i.SharedIndexInformer.AddEventHandlerWithOptions(h, options)
	if err != nil {
		return nil, err
	}
	h.registration = added
	p.onResync(h.resync)
	// A controller's source asks next whether all has synced, and the answer must not depend on a
	// race. Other callers must not wait, since they may hold a mutex.
	if reflect.Indirect(reflect.ValueOf(inner)).Type().PkgPath() == "sigs.k8s.io/controller-runtime/pkg/internal/source" {
		p.awaitIdle("", func() {})
	}
	return h, nil
}

func (i *observedInformer) RemoveEventHandler(added registration) error {
	if h, ok := added.(*handler); ok {
		added = h.registration
		defer func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.removed = true
		}()
	}
	return i.SharedIndexInformer.RemoveEventHandler(added)
}

// handler stands for its own registration too.
type handler struct {
	*process
	registration
	inner eventHandler
	// These are guarded by run.mu.
	seen    map[string]any
	removed bool
}

func (h *handler) OnAdd(item any, initial bool) {
	defer h.reportPanic(nil)
	h.see(item)
	h.inner.OnAdd(item, initial)
}

func (h *handler) OnUpdate(old, item any) {
	defer h.reportPanic(nil)
	h.see(item)
	h.inner.OnUpdate(old, item)
}

func (h *handler) OnDelete(item any) {
	defer h.reportPanic(nil)
	h.mu.Lock()
	delete(h.seen, keyOf(item))
	h.mu.Unlock()
	h.inner.OnDelete(item)
}

func (h *handler) see(item any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seen[keyOf(item)] = item
}

// resync does what informers do every ten hours: each object is updated to itself.
func (h *handler) resync() {
	h.mu.Lock()
	seen, removed := maps.Clone(h.seen), h.removed
	h.mu.Unlock()
	if removed {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		h.inner.OnUpdate(seen[key], seen[key])
	}
}
