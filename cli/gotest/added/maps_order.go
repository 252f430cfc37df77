// Added to package internal/runtime/maps: in a seeded bubble, an iterator visits a copy of the keys.
// As the language allows, it never meets an entry that is added on the way.

package maps

import (
	"internal/abi"
	"unsafe"
)

//go:linkname reckonSeeded runtime.reckonSeeded
func reckonSeeded() bool

//go:linkname reckonHashKey runtime.reckonHashKey
func reckonHashKey() uint64

//go:linkname reckonNoteKey runtime.reckonNoteKey
//go:noescape
func reckonNoteKey(typ *abi.Type, key unsafe.Pointer)

//go:linkname reckonOrderKeys runtime.reckonOrderKeys
//go:noescape
func reckonOrderKeys(typ *abi.Type, keys unsafe.Pointer, order []uint32)

// The compiler knows the size of an Iter, so it can have no new field. If its dirIdx is
// reckonCopied, its group points to a reckonCopy.
const reckonCopied = -2

type reckonCopy struct {
	keys unsafe.Pointer
	// order has the indexes of the keys, in the order to visit them.
	order []uint32
	small [abi.MapGroupSlots]uint32
}

func (it *Iter) reckonInit() {
	if it.m.used < 2 || !reckonSeeded() {
		return
	}
	it.entryOffset, it.dirOffset = 0, 0
	typ, count := it.typ.Key, int(it.m.used)
	keys := newarray(typ, count)
	all := *it
	for i := range count {
		all.Next()
		if all.key == nil {
			fatal("concurrent map iteration and map write")
		}
		if !typ.Equal(all.key, all.key) {
			return // A NaN cannot be looked up.
		}
		typedmemmove(typ, unsafe.Add(keys, uintptr(i)*typ.Size_), all.key)
	}
	copied := new(reckonCopy)
	copied.keys = keys
	if count <= len(copied.small) {
		copied.order = copied.small[:count]
	} else {
		copied.order = make([]uint32, count)
	}
	reckonOrderKeys(typ, keys, copied.order)
	it.dirIdx, it.group.data = reckonCopied, unsafe.Pointer(copied)
}

func (it *Iter) reckonNext() {
	copied := (*reckonCopy)(it.group.data)
	// The place is kept in the Iter, which reflect lets its user copy.
	for it.entryIdx < uint64(len(copied.order)) {
		key := unsafe.Add(copied.keys, uintptr(copied.order[it.entryIdx])*it.typ.Key.Size_)
		it.entryIdx++
		if key, elem, ok := it.m.getWithKey(it.typ, key); ok {
			it.key, it.elem = key, elem
			return
		}
	}
	it.key, it.elem = nil, nil
}

func reckonNotePointer(typ *abi.Type, key unsafe.Pointer) { reckonNoteKey(typ, unsafe.Pointer(&key)) }
