//go:build go1.26

package reckonsim

import "syscall"

const closeOnExec = syscall.MSG_CMSG_CLOEXEC
