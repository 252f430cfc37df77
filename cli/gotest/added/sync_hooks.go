// Added to package sync: RWMutex, Once and Map in a seeded bubble.

package sync

import (
	"internal/abi"
	"unsafe"
)

//go:linkname reckonSeeded runtime.reckonSeeded
func reckonSeeded() bool

//go:linkname reckonAwaitLock runtime.reckonAwaitLock
func reckonAwaitLock(heldOutside bool)

//go:linkname reckonPause runtime.reckonPause
func reckonPause()

//go:linkname reckonCountReaders runtime.reckonCountReaders
//go:noescape
func reckonCountReaders(rw unsafe.Pointer, change int64) int64

//go:linkname reckonOnce runtime.reckonOnce
func reckonOnce(change int32)

//go:linkname reckonNoteKey runtime.reckonNoteKey
//go:noescape
func reckonNoteKey(typ *abi.Type, key unsafe.Pointer)

//go:linkname reckonOrderKeys runtime.reckonOrderKeys
//go:noescape
func reckonOrderKeys(typ *abi.Type, keys unsafe.Pointer, order []uint32)

func (rw *RWMutex) reckonCount(change int64) int64 {
	return reckonCountReaders(unsafe.Pointer(rw), change)
}

// reckonAwaitReaders outwaits those outside the bubble, so that the wait for the rest is idle.
func (rw *RWMutex) reckonAwaitReaders() {
	for reckonSeeded() && int64(rw.readerWait.Load()) > rw.reckonCount(0) {
		reckonPause()
	}
	reckonAwaitLock(false)
}

func reckonNoteAny(key any) { reckonNoteKey(abi.TypeFor[any](), unsafe.Pointer(&key)) }

func (m *Map) reckonRange(f func(key, value any) bool) {
	var keys []any
	for key := range m.m.All() {
		keys = append(keys, key)
	}
	order := make([]uint32, len(keys))
	reckonOrderKeys(abi.TypeFor[any](), unsafe.Pointer(unsafe.SliceData(keys)), order)
	for _, index := range order {
		if value, ok := m.m.Load(keys[index]); ok && !f(keys[index], value) {
			return
		}
	}
}
