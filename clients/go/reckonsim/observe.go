//go:build go1.26

package reckonsim

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// Observe shows reckon a plain client-go controller, so that it can schedule its reconciles and log
// its cached reads. Call it in Main, before the informers and workers start. `kind` is an object of
// the kind that the controller's keys name. `parts` are a pointer to the controller's struct and
// its informer factories or informers; their work queues and indexers are wrapped in place.
//
//	reckonsim.Observe(&samplev1.Foo{}, controller, kubeFactory, fooFactory)
//
// A custom kind must be in the test's Scheme. A queue must be a rate-limiting one of strings,
// cache.ObjectNames, types.NamespacedNames or reconcile.Requests.
//
// A reconcile lasts from Get to Done, and AddAfter counts as RequeueAfter. AddRateLimited counts as an
// error after utilruntime.HandleError or a failed request, and otherwise as polling.
func Observe(kind runtime.Object, parts ...any) {
	p := thisProcess()
	if p == nil {
		panic("reckonsim.Observe must be called from an operator's Main or Setup")
	}
	known := cmp.Or(p.program.Scheme, scheme.Scheme)
	subject := kindOf(kind, known)
	if subject.Kind == "" {
		panic(fmt.Sprintf("reckonsim.Observe: the test's Scheme does not have %T", kind))
	}
	for _, part := range parts {
		if reflect.ValueOf(part).Kind() == reflect.Struct {
			panic(fmt.Sprintf("reckonsim.Observe needs a pointer to the %T, to wrap its fields", part))
		}
	}
	name := strings.ToLower(subject.Kind)
	found := findParts(parts...)
	informers := p.observeIndexers(found, known)
	controller := sync.OnceValue(func() *observedController { return p.newObservedController(name, subject) })
	var queues []anyWorkerQueue
	for _, place := range found.queues {
		if queue := observeWorkerQueue(place.Interface(), controller); queue != nil {
			place.Set(reflect.ValueOf(queue))
			queues = append(queues, queue)
		}
	}
	if len(queues) == 0 {
		p.noteUnobserved("the controller "+p.program.actor(name), "has no field that is a rate-limiting queue of keys")
	}
	for _, each := range informers {
		if each.kind != subject {
			continue
		}
		for _, queue := range queues {
			p.onResync(func() { queue.resync(each.Indexer.ListKeys()) })
		}
	}
}

// observeSecondCache reaches into a cache that was made without reckon, and is held directly.
func (p *process) observeSecondCache(second cache.Cache, known *runtime.Scheme) {
	if _, ours := second.(*observedCache); ours {
		return
	}
	found := findParts(second)
	p.observeIndexers(found, known)
	for _, place := range found.constructors {
		inner := place.Interface().(newInformer)
		place.Set(reflect.ValueOf(func(source toolscache.ListerWatcher, example runtime.Object, resync duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			informer := p.observeInformer(inner(source, example, resync, indexers))
			informer.indexer = p.observeIndexer(informer.SharedIndexInformer, kindOf(example, known))
			return informer
		}))
	}
	if len(found.constructors) == 0 {
		p.note(fmt.Sprintf("the reads of a cache of type %T were not logged, so no story shows them as stale", second))
	}
}

// observeIndexers puts an observed indexer wherever that of one of the informers is kept.
func (p *process) observeIndexers(found *parts, known *runtime.Scheme) map[toolscache.Indexer]*observedIndexer {
	observed := map[toolscache.Indexer]*observedIndexer{}
	for informer, example := range found.informers {
		indexer := informer.GetIndexer()
		// Two controllers may share a factory.
		if already, ok := indexer.(*observedIndexer); ok {
			observed[already.Indexer] = already
		} else {
			observed[indexer] = p.observeIndexer(informer, kindOf(example, known))
		}
	}
	for _, place := range found.indexers {
		indexer := place.Interface().(toolscache.Indexer)
		if wrapper := observed[indexer]; wrapper != nil {
			place.Set(reflect.ValueOf(wrapper))
		} else if _, ours := indexer.(*observedIndexer); !ours {
			p.note("a lister's reads were not logged, since reckonsim.Observe was not given its informer factory")
		}
	}
	return observed
}

// parts are what a walk has found in the fields of some values. Each reflect.Value can be set.
type parts struct {
	informers                      map[toolscache.SharedIndexInformer]runtime.Object // With an example of its kind.
	indexers, queues, constructors []reflect.Value

	home string // The package of the value that the walk began at.
	seen map[unsafe.Pointer]bool
}

func findParts(roots ...any) *parts {
	found := &parts{informers: map[toolscache.SharedIndexInformer]runtime.Object{}, seen: map[unsafe.Pointer]bool{}}
	for _, root := range roots {
		if value := reflect.ValueOf(root); value.IsValid() && reflect.Indirect(value).IsValid() {
			found.home = reflect.Indirect(value).Type().PkgPath()
			found.walk(value)
		}
	}
	return found
}

// enters keeps the walk out of clients, recorders and the like, which other goroutines are using.
func (f *parts) enters(structure reflect.Type) bool {
	path := structure.PkgPath()
	return path == f.home || path == "k8s.io/client-go/tools/cache" || strings.HasPrefix(path, "sigs.k8s.io/controller-runtime/pkg/cache") ||
		strings.Contains(path, "informer") || strings.Contains(path, "lister")
}

func (f *parts) walk(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		f.walk(value.Elem())
	case reflect.Pointer:
		if value.IsNil() || value.Elem().Kind() != reflect.Struct || f.seen[value.UnsafePointer()] {
			return
		}
		f.seen[value.UnsafePointer()] = true
		if informer, ok := value.Interface().(toolscache.SharedIndexInformer); ok {
			f.addInformer(informer, value.Elem())
		} else {
			f.walk(value.Elem())
		}
	case reflect.Map:
		for _, each := range value.Seq2() {
			f.walk(each)
		}
	case reflect.Slice:
		for _, each := range value.Seq2() {
			f.walk(each)
		}
	case reflect.Struct:
		if !f.enters(value.Type()) {
			return
		}
		settable := value.CanAddr()
		if !settable { // Only what it points to can be changed.
			held := value
			value = reflect.New(held.Type()).Elem()
			value.Set(held)
		}
		for index := range value.NumField() {
			if each := unlocked(value.Field(index)); !settable || !f.add(each) {
				f.walk(each)
			}
		}
	}
}

// add says whether the field holds one of the parts.
func (f *parts) add(place reflect.Value) bool {
	if kind := place.Kind(); (kind != reflect.Interface && kind != reflect.Func) || place.IsNil() {
		return false
	}
	switch place.Interface().(type) {
	case toolscache.Indexer:
		f.indexers = append(f.indexers, place)
	case interface{ ShutDownWithDrain() }:
		f.queues = append(f.queues, place)
	case newInformer:
		f.constructors = append(f.constructors, place)
	default:
		return false
	}
	return true
}

func (f *parts) addInformer(informer toolscache.SharedIndexInformer, fields reflect.Value) {
	example, indexer := fields.FieldByName("objectType"), fields.FieldByName("indexer")
	if !example.IsValid() || !indexer.IsValid() {
		f.walk(fields) // A wrapper.
		return
	}
	f.informers[informer], _ = unlocked(example).Interface().(runtime.Object)
	f.add(unlocked(indexer))
}

// unlocked lets an unexported field be read and set.
func unlocked(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
