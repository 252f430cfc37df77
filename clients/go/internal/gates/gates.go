// Package gates spells feature gates as reckon's flag takes them.
package gates

import (
	"fmt"
	"slices"
	"strings"
)

// Text gives "A=true,B=false".
func Text(gates map[string]bool) string {
	var items []string
	for name, on := range gates {
		items = append(items, fmt.Sprintf("%s=%t", name, on))
	}
	slices.Sort(items)
	return strings.Join(items, ",")
}
