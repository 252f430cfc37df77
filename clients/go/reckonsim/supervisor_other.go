//go:build go1.26 && !linux

package reckonsim

const closeOnExec = 0
