package reckontest

import "syscall"

// endWithParent stops the server even if the test times out or is killed.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
