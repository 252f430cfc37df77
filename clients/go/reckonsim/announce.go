//go:build go1.26

package reckonsim

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// noticesVariable names the standard error of `reckon test`.
const noticesVariable = "RECKON_NOTICES"

// showsLog says whether t.Log is printed for a test that passes. Ginkgo has a -v of its own.
func showsLog(t T) bool {
	_, plain := t.(*testing.T)
	return plain && testing.Verbose()
}

// announce prints the report of a test that passes. A `go test` that is given packages drops their
// output if they pass, so it goes past that where it can.
func announce(name, report string) {
	output := os.Stdout
	if file, err := os.OpenFile(os.Getenv(noticesVariable), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer file.Close()
		output = file
	}
	fmt.Fprintf(output, "reckon: %s passed, with this to note:\n    %s\n", name, strings.ReplaceAll(strings.TrimSpace(report), "\n", "\n    "))
}
