package e2e

import "testing"

func TestEndToEnd(t *testing.T) { t.Fatal("this needs a real cluster") }
