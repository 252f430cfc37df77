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

// printNotice prints at once. A `go test` that is given packages drops their output if they pass, so it
// goes past that where it can.
func printNotice(format string, arguments ...any) {
	output := os.Stdout
	if file, err := os.OpenFile(os.Getenv(noticesVariable), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer file.Close()
		output = file
	}
	fmt.Fprintf(output, format, arguments...)
}

// announce prints the report of a test that passes.
func announce(name string, report Report) {
	verdict := "passed"
	if len(report.Findings) > 0 {
		verdict = "passed with WARNINGS"
	}
	printNotice("reckon: %s %s\n    %s\n", name, verdict, strings.ReplaceAll(strings.TrimSpace(report.Text), "\n", "\n    "))
}
