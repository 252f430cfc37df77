// Added to package runtime: the order of a map's keys in a seeded bubble.
//
// A map's layout depends on its own random seed and on its history, which may reach back to an
// earlier run. So the keys are sorted, and then shuffled by the bubble's seed. Addresses differ
// between runs, so pointers sort by when they were last stored in a key.

package runtime

import (
	"internal/abi"
	"internal/bytealg"
	"internal/runtime/atomic"
	"unsafe"
)

// reckonTable maps addresses to numbers. A Go map would call back into this file, and would show
// the race detector accesses that are not the program's.
type reckonTable struct {
	lock  mutex
	slots []reckonSlot // Its length is a power of two.
	used  int
}

type reckonSlot struct {
	address uintptr
	value   int64
}

// find gives the address's slot, or the empty one where it belongs.
func (t *reckonTable) find(address uintptr) *reckonSlot {
	for i := reckonMix(uint64(address), 0); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; slot.address == address || slot.address == 0 {
			return slot
		}
	}
}

// add changes an address's number, which is at first 0, and gives it. None goes below 0.
func (t *reckonTable) add(address uintptr, change int64) int64 {
	lock(&t.lock)
	for 2*t.used >= len(t.slots) {
		size := max(2*len(t.slots), 256)
		unlock(&t.lock) // Allocation may have to help the collector.
		slots := make([]reckonSlot, size)
		lock(&t.lock)
		if size > len(t.slots) {
			slots, t.slots = t.slots, slots
			for _, slot := range slots {
				if slot.address != 0 {
					*t.find(slot.address) = slot
				}
			}
		}
	}
	slot := t.find(address)
	if slot.address == 0 && change > 0 {
		slot.address = address
		t.used++
	}
	value := max(slot.value+change, 0)
	slot.value = value
	unlock(&t.lock)
	return value
}

// reckonNoteKey is called as a key that may hold pointers is stored in a map.
//
//go:linkname reckonNoteKey
func reckonNoteKey(t *_type, key unsafe.Pointer) {
	b := reckonBubbleOf(getg())
	if b == nil || !t.Pointers() {
		return
	}
	switch t.Kind() {
	case abi.Pointer, abi.UnsafePointer, abi.Chan:
		if address := *(*uintptr)(key); inheap(address) {
			b.serials.add(address, b.lastSerial.Add(1)-b.serials.add(address, 0))
		}
	case abi.Interface:
		if inner, value := reckonUnwrap(t, key); inner != nil && !reckonIsType(inner) {
			reckonNoteKey(inner, value)
		}
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			reckonNoteKey(field.Typ, add(key, field.Offset))
		}
	case abi.Array:
		array := t.ArrayType()
		for i := range array.Len {
			reckonNoteKey(array.Elem, add(key, i*array.Elem.Size_))
		}
	}
}

// reckonUnwrap gives the type and the address of the value in an interface.
func reckonUnwrap(t *_type, p unsafe.Pointer) (*_type, unsafe.Pointer) {
	e := (*eface)(p)
	inner := e._type
	if inner != nil && len(t.InterfaceType().Methods) > 0 {
		inner = (*iface)(p).tab.Type
	}
	if inner != nil && inner.IsDirectIface() {
		return inner, unsafe.Pointer(&e.data)
	}
	return inner, e.data
}

// reckonIsType says whether t is what a reflect.Type holds.
func reckonIsType(t *_type) bool {
	return t.Kind() == abi.Pointer && toRType(t).string() == "*reflect.rtype"
}

func reckonCompareAt[T ~uint8 | ~uint32 | ~int64 | ~uintptr](p, q *T) int {
	switch {
	case *p < *q:
		return -1
	case *p > *q:
		return 1
	}
	return 0
}

func (b *reckonBubble) compare(t *_type, p, q unsafe.Pointer) int {
	switch t.Kind() {
	case abi.String:
		return bytealg.CompareString(*(*string)(p), *(*string)(q))
	case abi.Pointer, abi.UnsafePointer, abi.Chan:
		return b.comparePointers(*(*uintptr)(p), *(*uintptr)(q))
	case abi.Interface:
		return b.compareInterfaces(t, p, q)
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if order := b.compare(field.Typ, add(p, field.Offset), add(q, field.Offset)); order != 0 {
				return order
			}
		}
	case abi.Array:
		array := t.ArrayType()
		for i := range array.Len {
			offset := i * array.Elem.Size_
			if order := b.compare(array.Elem, add(p, offset), add(q, offset)); order != 0 {
				return order
			}
		}
	default:
		for i := range t.Size_ {
			if order := reckonCompareAt((*uint8)(add(p, i)), (*uint8)(add(q, i))); order != 0 {
				return order
			}
		}
	}
	return 0
}

// comparePointers puts nil and globals first, by address. Those that were stored only outside the
// bubble tie, and so keep the map's own order, which up to eight keys is the order of insertion.
func (b *reckonBubble) comparePointers(p, q uintptr) int {
	rank := func(address uintptr) int64 {
		if !inheap(address) {
			return int64(uint64(address) | 1<<63)
		}
		return b.serials.add(address, 0)
	}
	left, right := rank(p), rank(q)
	return reckonCompareAt(&left, &right)
}

// compareInterfaces orders types by their hash, which is the same in every build.
func (b *reckonBubble) compareInterfaces(t *_type, p, q unsafe.Pointer) int {
	left, p := reckonUnwrap(t, p)
	right, q := reckonUnwrap(t, q)
	if left == right && left != nil {
		if !reckonIsType(left) {
			return b.compare(left, p, q)
		}
		left, right = *(**_type)(p), *(**_type)(q)
	}
	if left != nil && right != nil && left.Hash != right.Hash {
		return reckonCompareAt(&left.Hash, &right.Hash)
	}
	return b.comparePointers(uintptr(unsafe.Pointer(left)), uintptr(unsafe.Pointer(right)))
}

// reckonSorted is an array of keys, which never changes, and their indexes in sorted order.
type reckonSorted struct {
	typ   *_type
	keys  unsafe.Pointer
	order []uint32
}

// A large map that does not change, such as a scheme's table of types, is sorted once for all runs.
var reckonLatestSorted [16]atomic.Pointer[reckonSorted]

const reckonFewestKeysToKeep = 32

// reckonSortsByContent says whether keys of this type sort alike in every bubble.
func reckonSortsByContent(t *_type) bool {
	if t.Kind() == abi.Struct {
		for _, field := range t.StructType().Fields {
			if !reckonSortsByContent(field.Typ) {
				return false
			}
		}
		return true
	}
	return t.Kind() == abi.String || !t.Pointers()
}

// reckonOrderKeys fills order with the indexes of an array of keys, in the order to visit them.
// If the keys sort by content, the array must be on the heap, and never change.
//
//go:linkname reckonOrderKeys
func reckonOrderKeys(t *_type, keys unsafe.Pointer, order []uint32) {
	b := &getg().bubble.reckon
	slot := &reckonLatestSorted[(uint(len(order))+uint(t.Hash))%uint(len(reckonLatestSorted))]
	if known := slot.Load(); known != nil && known.typ == t && len(known.order) == len(order) &&
		memequal(known.keys, keys, uintptr(len(order))*t.Size_) {
		copy(order, known.order)
	} else if b.sort(t, keys, order); len(order) >= reckonFewestKeysToKeep && reckonSortsByContent(t) {
		slot.Store(&reckonSorted{t, keys, append([]uint32(nil), order...)})
	}
	reckonShuffle(order, reckonMix(b.seed, uint64(len(order))))
}

func (b *reckonBubble) sort(t *_type, keys unsafe.Pointer, order []uint32) {
	before := func(i, j uint32) bool {
		result := b.compare(t, add(keys, uintptr(i)*t.Size_), add(keys, uintptr(j)*t.Size_))
		return result < 0 || result == 0 && i < j
	}
	for i := range order {
		order[i] = uint32(i)
	}
	// This is Shell's sort, since the runtime cannot import package slices.
	for gap := len(order); gap > 1; {
		gap = gap/3 + 1
		for i := gap; i < len(order); i++ {
			for j := i; j >= gap && before(order[j], order[j-gap]); j -= gap {
				order[j], order[j-gap] = order[j-gap], order[j]
			}
		}
	}
}
