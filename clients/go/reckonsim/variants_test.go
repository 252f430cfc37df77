//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const sizedWidget = `
faults: []
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: object, properties: {size: {type: integer}, unread: {type: integer}}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1, unread: 1}}
`

// onWidgets keeps each Widget's size in a ConfigMap, which `owns` gives an owner.
func onWidgets(scenario string, owns bool) Test {
	newWidget := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
	}
	return Test{ScenarioText: scenario, Seeds: 60, Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newWidget()).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			widget, child := newWidget(), &corev1.ConfigMap{}
			if err := mgr.GetClient().Get(ctx, request.NamespacedName, widget); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			child.Namespace, child.Name = request.Namespace, request.Name
			_, err := controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), child, func() error {
				size, _, _ := unstructured.NestedInt64(widget.Object, "spec", "size")
				child.Data = map[string]string{"size": fmt.Sprint(size)}
				if !owns {
					return nil
				}
				return ctrl.SetControllerReference(widget, child, mgr.GetScheme())
			})
			return ctrl.Result{}, err
		}))
	}}
}

func TestAFailureInAVariantGivesAScenarioThatShowsIt(t *testing.T) {
	test := onWidgets(sizedWidget+"variants: [delete]", false)
	found := find(t, test, "LEAK/configmaps", "to keep it", "- delete:")
	if found.Variant != "delete" || found.Schedules == 0 {
		t.Errorf("got %+v", found)
	}
	test.ScenarioText, test.Seeds = found.Scenario, 1
	find(t, test, "LEAK/configmaps")
}

func TestCoverageSaysWhatEditsDid(t *testing.T) {
	coverage := explore(t, onWidgets(sizedWidget+"variants: [edit]", true)).Coverage
	if want := []FieldCoverage{{"Widget", "spec.size", "effect"}, {"Widget", "spec.unread", "no-effect"}}; !slices.Equal(coverage.Fields, want) {
		t.Errorf("got %+v", coverage.Fields)
	}
	if len(coverage.Variants) != 1 || coverage.Variants[0].Kind != "edit" || coverage.Variants[0].Tried == 0 {
		t.Errorf("got %+v", coverage.Variants)
	}
}

func TestTheOperatorRunsAsItsServiceAccount(t *testing.T) {
	withVerbs := func(verbs string) Test {
		test := onWidgets(sizedWidget+"variants: [edit]", true)
		test.Manifests = []string{filepath.Join(t.TempDir(), "rbac.yaml")}
		if err := os.WriteFile(test.Manifests[0], []byte(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
  - {apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, `+verbs+`]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager}
subjects: [{kind: ServiceAccount, namespace: system, name: manager}]
`), 0o600); err != nil {
			t.Fatal(err)
		}
		return test
	}
	find(t, withVerbs("create"), "FORBIDDEN/configmaps/update", `verbs: ["update"]`)
	report := explore(t, withVerbs("create, update, delete"))
	if !report.Passed || !slices.Equal(report.Coverage.ServiceAccounts, []string{"system/manager"}) ||
		!slices.Contains(report.Coverage.UnusedPermissions, "configmaps: delete") {
		t.Errorf("got %+v", report)
	}
}
