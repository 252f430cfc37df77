//go:build go1.26 && !linux

package reckonsim

import (
	"io"
	"os"
)

func direct(file *os.File) io.ReadWriter { return file }
