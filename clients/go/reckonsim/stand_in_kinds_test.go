//go:build go1.26

package reckonsim

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestAStandInKindTakesAnyFields(t *testing.T) {
	gateway := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "gateway.networking.k8s.io/v1", "kind": "Gateway",
			"metadata": map[string]any{"namespace": "default", "name": "a"}, "spec": map[string]any{"any": "thing"},
		}}
	}
	test := onParents(oneMap+`
expect:
  - name: it is stored whole
    rule: objects.exists(o, o.kind == 'Gateway' && o.spec.any == 'thing')
  - name: its plural is the real one
    rule: objects.exists(o, o.metadata.name == 'gateways.gateway.networking.k8s.io')
`, 1, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
		return client.IgnoreAlreadyExists(c.Create(ctx, gateway()))
	})
	test.StandInKinds = []client.Object{gateway(), gateway()}
	clean(t, test)
}
