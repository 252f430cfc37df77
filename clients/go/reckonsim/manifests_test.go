//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	converting "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"example.com/reckon/clients/go/reckontest"
)

// project writes files to a new directory, and takes every command but reckon off the PATH.
func project(t *testing.T, files map[string]string) string {
	binary, err := reckontest.Binary()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("RECKON_BIN", binary)
	t.Setenv("PATH", t.TempDir())
	directory := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

var webhookLayout = map[string]string{
	"kustomization.yaml":   "resources: [manifests.yaml]\nconfigurations: [kustomizeconfig.yaml]",
	"kustomizeconfig.yaml": "varReference: [{path: metadata/annotations}]",
	"manifests.yaml": `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: mutating-webhook-configuration}
webhooks:
  - name: mconfigmap.kb.io
    clientConfig: {service: {namespace: system, name: webhook-service, path: /mutate}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    sideEffects: None
    admissionReviewVersions: [v1]
`,
}

func defaultsKey(key string) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/mutate", &admission.Webhook{Handler: admission.HandlerFunc(
			func(context.Context, admission.Request) admission.Response {
				return admission.Patched("", jsonpatch.NewOperation("add", "/data/"+key, "set"))
			})})
		return nil
	}
}

func TestAnInitialObjectIsDefaultedUnlessItIsFromADump(t *testing.T) {
	const scenario = "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, %s}, data: {v: '1'}}]"
	test := with(onParents(fmt.Sprintf(scenario, ""), 20, func(_ context.Context, _ client.Client, parent *corev1.ConfigMap) error {
		if parent.Data["size"] == "" {
			panic("no default")
		}
		return nil
	}), defaultsKey("size"))
	test.Manifests = []string{project(t, webhookLayout)}
	clean(t, test)
	test.ScenarioText = fmt.Sprintf(scenario, "uid: u, resourceVersion: '7'")
	find(t, test, "PANIC/configmap", "no default")
}

func TestWebhooksArePassedOverIfNoneIsRegisteredButNotIfAPathIsWrong(t *testing.T) {
	test := onParents(oneMap, 1, idle)
	test.Manifests = []string{project(t, webhookLayout)}
	mustSay(t, clean(t, test).Text, "no program serves the webhook /mutate, so it is skipped")
	test = with(test, func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/mutant", http.NotFoundHandler())
		return nil
	})
	test.Operators = []Operator{{Name: "helper", Setup: onParents("", 0, idle).Setup}}
	if _, err := test.Explore(t); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("got %v", err)
	}
}

func TestOperatorsWithTheSameScaffoldGetTheirOwnWebhookCalls(t *testing.T) {
	test := Test{Seeds: 3, ScenarioText: `
objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: '1'}}]
expect: [{name: both, rule: "objects.exists(o, o.metadata.name == 'a' && has(o.data.one) && has(o.data.two))"}]`}
	for _, name := range []string{"one", "two"} {
		test.Operators = append(test.Operators, Operator{Name: name, Setup: defaultsKey(name), Manifests: []string{project(t, webhookLayout)}})
	}
	clean(t, test)
}

func TestWhatCannotBeRenderedIsNamed(t *testing.T) {
	broken := project(t, map[string]string{"kustomization.yaml": "resources: [absent.yaml]"})
	chart := project(t, map[string]string{"Chart.yaml": "name: shop"})
	for manifest, cause := range map[string]string{broken: "absent.yaml", Chart{Path: chart, Release: "r"}.String(): "install helm"} {
		test := onParents(oneMap, 1, idle)
		test.Manifests = []string{manifest}
		if _, err := test.Explore(t); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", manifest, err)
		}
	}
}

// A gauge's size is a number in v1, the hub, and a string in v2.
type (
	gauge[Size any] struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Size              Size `json:"size"`
	}
	gaugeV1   gauge[int]
	gaugeV2   gauge[string]
	gaugeList struct {
		metav1.TypeMeta `json:",inline"`
		metav1.ListMeta `json:"metadata"`
		Items           []gaugeV2 `json:"items"`
	}
)

func (*gaugeV1) Hub() {}

func (g *gaugeV1) DeepCopyObject() runtime.Object { return &gaugeV1{g.TypeMeta, *g.DeepCopy(), g.Size} }
func (g *gaugeV2) DeepCopyObject() runtime.Object { return &gaugeV2{g.TypeMeta, *g.DeepCopy(), g.Size} }

func (l *gaugeList) DeepCopyObject() runtime.Object {
	return &gaugeList{l.TypeMeta, l.ListMeta, append([]gaugeV2(nil), l.Items...)}
}

func (g *gaugeV2) ConvertTo(hub conversion.Hub) (err error) {
	hub.(*gaugeV1).ObjectMeta = g.ObjectMeta
	hub.(*gaugeV1).Size, err = strconv.Atoi(g.Size)
	return err
}

func (g *gaugeV2) ConvertFrom(hub conversion.Hub) error {
	g.ObjectMeta, g.Size = hub.(*gaugeV1).ObjectMeta, strconv.Itoa(hub.(*gaugeV1).Size)
	return nil
}

func TestTypesThatConvertAreConvertedThoughTheirCRDNamesNoWebhook(t *testing.T) {
	scheme := runtime.NewScheme()
	v1, v2 := schema.GroupVersion{Group: "example.com", Version: "v1"}, schema.GroupVersion{Group: "example.com", Version: "v2"}
	scheme.AddKnownTypeWithName(v1.WithKind("Gauge"), &gaugeV1{})
	scheme.AddKnownTypeWithName(v2.WithKind("Gauge"), &gaugeV2{})
	scheme.AddKnownTypeWithName(v2.WithKind("GaugeList"), &gaugeList{})
	metav1.AddToGroupVersion(scheme, v2)
	seen := map[string]bool{}
	test := Test{Scheme: scheme, Seeds: 30, Manifests: []string{project(t, map[string]string{"crd.yaml": `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gauges.example.com}
spec:
  group: example.com
  names: {kind: Gauge, plural: gauges}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string}}}}}
`})}, ScenarioText: `
variants: []
objects:
  - {apiVersion: example.com/v2, kind: Gauge, metadata: {name: new}, size: "1"}
  - {apiVersion: example.com/v2, kind: Gauge, metadata: {name: dumped, uid: u}, size: "2"}
steps: [{apply: {apiVersion: example.com/v1, kind: Gauge, metadata: {name: applied}, size: 3}}]
`, Setup: func(mgr ctrl.Manager) error {
		// The index has the replica that converts watch a version that it must convert.
		if err := mgr.GetFieldIndexer().IndexField(t.Context(), &gaugeV2{}, "size", func(client.Object) []string { return nil }); err != nil {
			return err
		}
		serveConversion(mgr)
		return ctrl.NewControllerManagedBy(mgr).Named("gauge").For(&gaugeV2{}).Complete(
			reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				object := &gaugeV2{}
				err := mgr.GetClient().Get(ctx, request.NamespacedName, object)
				seen[object.Size] = true
				return ctrl.Result{}, err
			}))
	}}
	clean(t, test)
	if fmt.Sprint(seen) != "map[1:true 2:true 3:true]" {
		t.Errorf("the reconciler saw the sizes %v", seen)
	}
}

// serveConversion calls conversion.NewWebhookHandler, which takes a registry too from controller-runtime 0.23.
func serveConversion(mgr ctrl.Manager) {
	arguments := []reflect.Value{reflect.ValueOf(mgr.GetScheme())}
	if registry := reflect.ValueOf(mgr).MethodByName("GetConverterRegistry"); registry.IsValid() {
		arguments = append(arguments, registry.Call(nil)...)
	}
	handler := reflect.ValueOf(converting.NewWebhookHandler).Call(arguments)[0]
	mgr.GetWebhookServer().Register("/convert", handler.Interface().(http.Handler))
}
