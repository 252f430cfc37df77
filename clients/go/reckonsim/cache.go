//go:build go1.26

package reckonsim

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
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
	// informers has one for each namespace that is cached apart. It is guarded by run.mu.
	informers map[representation][]toolscache.SharedIndexInformer
}

// representation is a kind as typed, unstructured or metadata only, which each have an informer.
type representation struct {
	kind   object
	goType string
}

func (p *process) newObservedCache(newCache cache.NewCacheFunc, config *rest.Config, options cache.Options) (cache.Cache, error) {
	c := &observedCache{process: p, scheme: options.Scheme, informers: map[representation][]toolscache.SharedIndexInformer{}}
	inner := options.NewInformer
	if inner == nil {
		inner = toolscache.NewSharedIndexInformer
	}
	options.NewInformer = func(source toolscache.ListerWatcher, example runtime.Object, resync duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		informer, key := inner(source, example, resync, indexers), c.representationOf(example)
		p.mu.Lock()
		c.informers[key] = append(c.informers[key], informer)
		p.mu.Unlock()
		return p.observeInformer(informer)
	}
	var err error
	c.Cache, err = newCache(config, options)
	return c, err
}

// representationOf gives the same for a list as for its items.
func (c *observedCache) representationOf(example runtime.Object) representation {
	key := representation{kindOf(example, c.scheme), reflect.TypeOf(example).String()}
	if meta.IsListType(example) {
		key.kind.Kind, key.goType = strings.TrimSuffix(key.kind.Kind, "List"), strings.TrimSuffix(key.goType, "List")
	}
	return key
}

// kindOf is empty for a type that is not in the scheme.
func kindOf(example runtime.Object, scheme *runtime.Scheme) (kind object) {
	if found, err := apiutil.GVKForObject(example, scheme); err == nil {
		kind.APIVersion, kind.Kind = found.ToAPIVersionAndKind()
	}
	return kind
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
	sortCached(c.process, items)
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

// GetInformer keeps the cause of a controller's failure to start, which its manager tells only as a
// timeout.
func (c *observedCache) GetInformer(ctx context.Context, kind client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, kind, options...)
	if meta.IsNoMatchError(err) {
		c.process.mu.Lock()
		defer c.process.mu.Unlock()
		c.process.undefined = append(c.process.undefined, kindOf(kind, c.scheme).Kind)
	}
	return informer, err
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
	if current == nil {
		return
	}
	key := c.representationOf(into)
	read.Op, read.Object.APIVersion, read.Object.Kind = "read", key.kind.APIVersion, key.kind.Kind
	c.process.mu.Lock()
	informers := c.informers[key]
	c.process.mu.Unlock()
	if len(informers) == 1 {
		read.ResourceVersion = lastHeard(informers[0])
	}
	c.process.tell(current.mark(read))
}

// sortCached puts a cached list in the scheduler's order.
func sortCached[Item any](p *process, items []Item) {
	places := make(map[any]string, len(items))
	for _, item := range items {
		places[item] = p.shuffled(keyOf(item))
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(places[a], places[b]) })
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
