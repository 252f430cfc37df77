package controller

import (
	"os"
	"path/filepath"
	"testing"
)

// It stands for an envtest suite, which is slow to compile.
func TestEnvtestHasItsPrograms(t *testing.T) {
	for _, program := range []string{"etcd", "kube-apiserver"} {
		if _, err := os.Stat(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), program)); err != nil {
			t.Error(err)
		}
	}
}
