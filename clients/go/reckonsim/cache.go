//go:build go1.26

package reckonsim

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// observedCache is the real cache. It reports reads, and puts lists in the scheduler's order.
type observedCache struct {
	cache.Cache
	process *process
	scheme  *runtime.Scheme
}

func (c *observedCache) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	err := c.Cache.Get(ctx, key, into, options...)
	if client.IgnoreNotFound(err) == nil {
		read := op{Object: object{Namespace: key.Namespace, Name: key.Name}}
		if err == nil {
			read.Count = 1
		}
		c.report(ctx, into, read)
	}
	return err
}

func (c *observedCache) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	asked := (&client.ListOptions{}).ApplyOptions(options)
	limit := int(asked.Limit)
	asked.Limit = 0 // The cache would keep whichever came first in a map.
	if err := c.Cache.List(ctx, into, asked); err != nil {
		return err
	}
	items, err := meta.ExtractList(into)
	if err != nil {
		return err
	}
	places := make(map[runtime.Object]string, len(items))
	for _, item := range items {
		places[item] = c.process.shuffled(keyOf(item))
	}
	slices.SortFunc(items, func(a, b runtime.Object) int { return cmp.Compare(places[a], places[b]) })
	if limit > 0 {
		items = items[:min(limit, len(items))]
	}
	read := op{Object: object{Namespace: asked.Namespace}, Count: len(items)}
	if asked.LabelSelector != nil {
		read.LabelSelector = asked.LabelSelector.String()
	}
	c.report(ctx, into, read)
	return meta.SetList(into, items)
}

// WaitForCacheSync lets the manager of a crashed process go on to its end.
func (c *observedCache) WaitForCacheSync(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.process.alive, cancel)()
	return c.Cache.WaitForCacheSync(ctx) || c.process.alive.Err() != nil
}

// report leaves out the reads of event handlers, which come in no fixed order.
func (c *observedCache) report(ctx context.Context, into runtime.Object, read op) {
	current := c.process.reconciliationOf(ctx)
	kind, err := apiutil.GVKForObject(into, c.scheme)
	if current == nil || err != nil {
		return
	}
	read.Op = "read"
	read.Object.APIVersion, read.Object.Kind = kind.ToAPIVersionAndKind()
	if read.Object.Name == "" {
		read.Object.Kind = strings.TrimSuffix(kind.Kind, "List")
	}
	c.process.tell(current.mark(read))
}

func keyOf(item any) string {
	key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(item)
	return key
}

// shuffled gives what to sort by: the key itself, unless the scheduler has asked for any order.
func (p *process) shuffled(key string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shuffle == 0 {
		return key
	}
	hash := sha256.Sum256(fmt.Append(nil, p.shuffle, key))
	return string(hash[:])
}

func (c *observedCache) GetInformer(ctx context.Context, kind client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	return c.observe(c.Cache.GetInformer(ctx, kind, options...))
}

func (c *observedCache) GetInformerForKind(ctx context.Context, kind schema.GroupVersionKind, options ...cache.InformerGetOption) (cache.Informer, error) {
	return c.observe(c.Cache.GetInformerForKind(ctx, kind, options...))
}

func (c *observedCache) observe(inner cache.Informer, err error) (cache.Informer, error) {
	if err != nil {
		return nil, err
	}
	return &observedInformer{inner, c.process}, nil
}

type (
	eventHandler = toolscache.ResourceEventHandler
	registration = toolscache.ResourceEventHandlerRegistration
)

// observedInformer keeps its handlers, so that a resync can be had on demand.
type observedInformer struct {
	cache.Informer
	process *process
}

func (i *observedInformer) AddEventHandler(inner eventHandler) (registration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{})
}

func (i *observedInformer) AddEventHandlerWithResyncPeriod(inner eventHandler, period time.Duration) (registration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (i *observedInformer) AddEventHandlerWithOptions(inner eventHandler, options toolscache.HandlerOptions) (registration, error) {
	p := i.process
	h := &handler{process: p, inner: inner, seen: map[string]any{}}
	added, err := i.Informer.AddEventHandlerWithOptions(h, options)
	if err != nil {
		return nil, err
	}
	h.registration = added
	p.mu.Lock()
	p.handlers[h] = true
	p.mu.Unlock()
	// The caller asks next whether all has synced, and the answer must not depend on a race.
	idle := make(chan struct{})
	p.whenIdle("", func() { close(idle) })
	<-idle
	return h, nil
}

func (i *observedInformer) RemoveEventHandler(added registration) error {
	if h, ok := added.(*handler); ok {
		added = h.registration
		h.mu.Lock()
		delete(h.handlers, h)
		h.mu.Unlock()
	}
	return i.Informer.RemoveEventHandler(added)
}

// handler stands for its own registration too.
type handler struct {
	*process
	registration
	inner eventHandler
	seen  map[string]any // Guarded by run.mu.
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
func (p *process) resync() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resynced = true
	for h := range p.handlers {
		seen := maps.Clone(h.seen)
		go func() {
			for _, key := range slices.Sorted(maps.Keys(seen)) {
				h.OnUpdate(seen[key], seen[key])
			}
		}()
	}
}
