// Package check searches an operator that others wrote, and judges reckon's report.
package check

import (
	"os/exec"
	"strings"
	"testing"
)

// ModuleDirectory gives the directory of a module that the test depends on.
func ModuleDirectory(t *testing.T, module string) string {
	t.Helper()
	directory, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatalf("cannot find %s: %v", module, err)
	}
	return strings.TrimSpace(string(directory))
}

// Bug is one that reading the operator's code has confirmed.
type Bug struct {
	// Finding is its name.
	Finding string
	// Story is a pattern for the cause, in the report of its replay.
	Story string
	// Intended says that the operator means to do it, so that it must be no more than a warning.
	Intended bool
}
