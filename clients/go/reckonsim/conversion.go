//go:build go1.26

package reckonsim

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
)

// convertibleKinds gives each kind, as "Kind.group", whose versions are a hub and its spokes. As
// under envtest, their CRDs get the operator's conversion webhook whether or not they name one.
func convertibleKinds(scheme *runtime.Scheme) []string {
	if scheme == nil {
		return nil
	}
	kinds := map[string]bool{}
	for kind := range scheme.AllKnownTypes() {
		object, err := scheme.New(kind)
		if _, isHub := object.(interface{ Hub() }); err != nil || !isHub {
			continue
		}
		if converts, err := conversion.IsConvertible(scheme, object); converts && err == nil {
			kinds[kind.GroupKind().String()] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}
