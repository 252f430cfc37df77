//go:build go1.26

package reckonsim

import (
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// shortWait is longer than reckon takes for nearly any command, and no longer than Go lets a
// goroutine keep its thread.
const shortWait = 5 * time.Millisecond

// directFile reads and writes a non-blocking file without telling Go's scheduler, unless reckon
// takes long. A run has thousands of short waits, and each that the scheduler hears of wakes its
// monitor thread several times.
type directFile struct {
	*os.File
	raw syscall.RawConn
}

func direct(file *os.File) io.ReadWriter {
	raw, _ := file.SyscallConn()
	return directFile{file, raw}
}

// try gives the number of bytes that a read or write moved, or 0 after any failure.
func (f directFile) try(call uintptr, bytes []byte) (count int) {
	_ = f.raw.Control(func(file uintptr) {
		if call == syscall.SYS_READ {
			const pollIn = 1
			wanted := struct {
				file             int32
				events, returned int16
			}{file: int32(file), events: pollIn}
			limit := syscall.NsecToTimespec(int64(shortWait))
			ready, _, _ := syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&wanted)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
			if ready != 1 {
				return
			}
		}
		if moved, _, errno := syscall.RawSyscall(call, file, uintptr(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))); errno == 0 {
			count = int(moved)
		}
	})
	return count
}

func (f directFile) Read(bytes []byte) (int, error) {
	if count := f.try(syscall.SYS_READ, bytes); count > 0 {
		return count, nil
	}
	return f.File.Read(bytes)
}

func (f directFile) Write(bytes []byte) (int, error) {
	count := f.try(syscall.SYS_WRITE, bytes)
	if count == len(bytes) {
		return count, nil
	}
	more, err := f.File.Write(bytes[count:])
	return count + more, err
}
