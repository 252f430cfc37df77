//go:build !linux

package reckontest

import "syscall"

// reckon runs only on Linux. This lets a module that uses it compile elsewhere.
func endWithParent() *syscall.SysProcAttr { return nil }
