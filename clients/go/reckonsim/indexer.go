//go:build go1.26

package reckonsim

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	toolscache "k8s.io/client-go/tools/cache"
)

// observedIndexer reports the reads of a lister or a second cache, and puts lists in the
// scheduler's order. It cannot see a list's label selector, which is applied afterwards.
type observedIndexer struct {
	toolscache.Indexer
	process  *process
	informer toolscache.SharedIndexInformer
	kind     object
}

func (p *process) observeIndexer(informer toolscache.SharedIndexInformer, kind object) *observedIndexer {
	return &observedIndexer{informer.GetIndexer(), p, informer, kind}
}

func (i *observedIndexer) Get(item any) (any, bool, error) { return i.GetByKey(keyOf(item)) }

func (i *observedIndexer) GetByKey(key string) (any, bool, error) {
	item, exists, err := i.Indexer.GetByKey(key)
	count := 0
	if exists {
		count = 1
	}
	name, _ := objectKey(key)
	i.report(name.Namespace, name.Name, count)
	return item, exists, err
}

func (i *observedIndexer) List() []any { return i.listed("", i.Indexer.List()) }

func (i *observedIndexer) Index(index string, example any) ([]any, error) {
	items, err := i.Indexer.Index(index, example)
	namespace := ""
	if object, invalid := meta.Accessor(example); invalid == nil && index == toolscache.NamespaceIndex {
		namespace = object.GetNamespace()
	}
	return i.listed(namespace, items), err
}

func (i *observedIndexer) ByIndex(index, value string) ([]any, error) {
	items, err := i.Indexer.ByIndex(index, value)
	if index != toolscache.NamespaceIndex {
		value = ""
	}
	return i.listed(value, items), err
}

func (i *observedIndexer) listed(namespace string, items []any) []any {
	sortCached(i.process, items)
	i.report(namespace, "", len(items))
	return items
}

// report leaves out the informer's own reads and those of event handlers.
func (i *observedIndexer) report(namespace, name string, count int) {
	current := i.process.reconciliationOf(context.Background())
	if current == nil || i.kind.Kind == "" {
		return
	}
	read := op{Op: "read", Object: i.kind, Count: count, ResourceVersion: lastHeard(i.informer)}
	read.Object.Namespace, read.Object.Name = namespace, name
	i.process.tell(current.mark(read))
}
