//go:build timed

package check

import (
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/yaml"

	"example.com/reckon/clients/go/reckonsim"
)

// quiet is how long the operator must write nothing to be at rest. That wait is not timed.
const quiet = time.Second

// lastWrite notes when a write was last answered.
type lastWrite struct {
	http.RoundTripper
	at *atomic.Int64
}

func (w lastWrite) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.RoundTripper.RoundTrip(request)
	if request.Method != http.MethodGet {
		w.at.Store(time.Now().UnixNano())
	}
	return response, err
}

// timeUnderEnvtest counts from the start of the servers to the operator's last write.
func timeUnderEnvtest(t *testing.T, test reckonsim.Test) time.Duration {
	var scenario struct {
		Objects []map[string]any
		Steps   []any
	}
	text, err := os.ReadFile(test.Scenario)
	must(t, err, yaml.Unmarshal(text, &scenario))
	ctrl.SetLogger(logr.Discard())
	t.Setenv("KUBEBUILDER_ASSETS", *assets)

	start := time.Now()
	environment := &envtest.Environment{
		CRDDirectoryPaths: []string{*rendered}, WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{*rendered}},
		ControlPlaneStartTimeout: 5 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config, err := environment.Start()
	must(t, err)
	t.Cleanup(func() { must(t, environment.Stop()) })
	user, err := client.New(config, client.Options{})
	must(t, err)
	for _, object := range scenario.Objects {
		must(t, user.Create(t.Context(), &unstructured.Unstructured{Object: object}))
	}

	var written atomic.Int64
	config.Wrap(func(inner http.RoundTripper) http.RoundTripper { return lastWrite{inner, &written} })
	var options ctrl.Options
	if test.Options != nil {
		options = test.Options()
	}
	hooks := environment.WebhookInstallOptions
	options.Metrics = metrics.Options{BindAddress: "0"}
	options.WebhookServer = webhook.NewServer(webhook.Options{Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir})
	mgr, err := ctrl.NewManager(config, options)
	must(t, err)
	must(t, test.Setup(mgr))
	go func() { _ = mgr.Start(t.Context()) }()
	for options.WebhookServer.StartedChecker()(nil) != nil {
		time.Sleep(5 * time.Millisecond)
	}

	var waited time.Duration
	take := func(step func() bool) {
		began := time.Now()
		if !step() {
			return
		}
		for written.Load() < began.UnixNano() || time.Since(time.Unix(0, written.Load())) < quiet {
			if time.Since(began) > time.Minute {
				t.Fatal("the operator did not act on a step, or did not come to rest")
			}
			time.Sleep(10 * time.Millisecond)
		}
		waited += time.Since(time.Unix(0, written.Load()))
	}
	for _, step := range scenario.Steps {
		take(func() bool { return takeStep(t, user, step) })
	}
	take(func() bool { return finishJobs(t, user) })
	return time.Since(start) - waited
}

// takeStep knows an apply of a new object, and a patch. It is false for a `settle`.
func takeStep(t *testing.T, user client.Client, step any) bool {
	fields, _ := step.(map[string]any)
	if object, ok := fields["apply"].(map[string]any); ok {
		must(t, client.NewNamespacedClient(user, "default").Create(t.Context(), &unstructured.Unstructured{Object: object}))
	} else if object, ok := fields["patch"].(map[string]any); ok {
		patch := &unstructured.Unstructured{Object: object}
		body, err := patch.MarshalJSON()
		must(t, err, user.Patch(t.Context(), patch, client.RawPatch(types.MergePatchType, body)))
	}
	return fields != nil
}

// finishJobs stands in for the Job controller and the kubelet, which envtest lacks.
func finishJobs(t *testing.T, user client.Client) bool {
	var jobs batchv1.JobList
	must(t, user.List(t.Context(), &jobs))
	for _, job := range jobs.Items {
		now := metav1.Now()
		job.Status = batchv1.JobStatus{Succeeded: 1, StartTime: &now, CompletionTime: &now, Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: "True"}, {Type: batchv1.JobComplete, Status: "True"},
		}}
		must(t, user.Status().Update(t.Context(), &job))
	}
	return len(jobs.Items) > 0
}
