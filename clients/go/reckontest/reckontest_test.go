package reckontest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/reckon/clients/go/reckontest"
)

// innerTest is a test that may fail without failing the one that runs it.
type innerTest struct {
	testing.TB
	failed   bool
	output   string
	cleanups []func()
}

func (t *innerTest) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }
func (t *innerTest) Failed() bool                    { return t.failed }
func (t *innerTest) Logf(format string, args ...any) { t.output += fmt.Sprintf(format, args...) }
func (t *innerTest) Error(args ...any)               { t.failed = true; t.output += fmt.Sprint(args...) }
func (t *innerTest) Fatal(args ...any)               { t.Error(args...); runtime.Goexit() }

func runInner(t *testing.T, body func(testing.TB)) *innerTest {
	t.Setenv("TMPDIR", t.TempDir())
	inner := &innerTest{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		body(inner)
	}()
	<-done
	for _, cleanup := range slices.Backward(inner.cleanups) {
		cleanup()
	}
	return inner
}

func create(t testing.TB, config *rest.Config, object client.Object) client.Client {
	c, err := client.New(config, client.Options{})
	if err == nil {
		err = c.Create(t.Context(), object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
}

func TestStartInstallsDefinitions(t *testing.T) {
	widget := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget",
		"metadata": map[string]any{"namespace": "default", "name": "a"},
	}}
	create(t, reckontest.Start(t, "testdata"), widget)
	if widget.GetGeneration() != 1 {
		t.Errorf("generation = %d, want 1", widget.GetGeneration())
	}
}

func TestOrphansAreCollectedUnlessThatIsOff(t *testing.T) {
	for _, noCollect := range []bool{false, true} {
		orphan := configMap("orphan")
		orphan.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "gone", UID: "1"}}
		c := create(t, reckontest.Options{NoCollect: noCollect}.Start(t).Config, orphan)
		err := c.Get(t.Context(), client.ObjectKeyFromObject(orphan), orphan)
		if apierrors.IsNotFound(err) == noCollect {
			t.Errorf("with NoCollect %v, getting the orphan gave %v", noCollect, err)
		}
	}
}

func TestTheReleaseAndItsGatesDecideWhatIsStored(t *testing.T) {
	for _, gate := range []bool{false, true} {
		stored := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Pod",
			"metadata": map[string]any{"namespace": "default", "name": "a"},
			"spec":     map[string]any{"hostnameOverride": "other", "containers": []any{map[string]any{"name": "a", "image": "a"}}},
		}}
		options := reckontest.Options{KubernetesVersion: "1.34", FeatureGates: map[string]bool{"HostnameOverride": gate}}
		create(t, options.Start(t).Config, stored)
		if _, kept := stored.Object["spec"].(map[string]any)["hostnameOverride"]; kept != gate {
			t.Errorf("with the gate %v, the spec is %v", gate, stored.Object["spec"])
		}
	}
}

func TestLogIsKeptOnlyAfterFailureOrOnRequest(t *testing.T) {
	for _, c := range []struct {
		fail, kept bool
		keepIn     string
	}{{}, {fail: true, kept: true}, {keepIn: filepath.Join(t.TempDir(), "logs"), kept: true}} {
		t.Setenv("RECKON_LOG_DIR", c.keepIn)
		var cluster *reckontest.Cluster
		inner := runInner(t, func(t testing.TB) {
			cluster = reckontest.Options{}.Start(t)
			create(t, cluster.Config, configMap("last-words"))
			if c.fail {
				t.Error("it broke")
			}
		})
		if _, err := os.Stat(cluster.Log); (err == nil) != c.kept || !strings.HasPrefix(cluster.Log, c.keepIn) {
			t.Errorf("%+v: the log is %s: %v", c, cluster.Log, err)
		}
		if told := strings.Contains(inner.output, "last-words") && strings.Contains(inner.output, cluster.Log); told != c.fail {
			t.Errorf("%+v: the test printed %q", c, inner.output)
		}
	}
}

func TestBadManifestIsNamed(t *testing.T) {
	inner := runInner(t, func(t testing.TB) { reckontest.Start(t, "testdata/missing.yaml") })
	if !inner.failed || !strings.Contains(inner.output, "testdata/missing.yaml") {
		t.Errorf("the test printed %q", inner.output)
	}
}

func TestMissingBinarySaysHowToGetIt(t *testing.T) {
	t.Setenv("RECKON_BIN", "")
	t.Setenv("PATH", t.TempDir())
	inner := runInner(t, func(t testing.TB) { reckontest.Start(t) })
	if !inner.failed || !strings.Contains(inner.output, "tools/reckon") {
		t.Errorf("the test printed %q", inner.output)
	}
}

func TestAKustomizeDirectoryNeedsNoCommandAndWhatIsSkippedIsTold(t *testing.T) {
	binary, err := reckontest.Binary()
	if err != nil {
		t.Fatal(err)
	}
	directory := t.TempDir()
	t.Setenv("RECKON_BIN", binary)
	t.Setenv("PATH", directory)
	for name, text := range map[string]string{
		"kustomization.yaml": "{namespace: shop, resources: [issuer.yaml], configMapGenerator: [{name: settings}]}",
		"issuer.yaml":        "{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}}",
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inner := runInner(t, func(t testing.TB) {
		create(t, reckontest.Start(t, directory), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "a"}})
	})
	if inner.failed || !strings.Contains(inner.output, "skipped Issuer own") {
		t.Errorf("failed: %v, with the output %q", inner.failed, inner.output)
	}
}
