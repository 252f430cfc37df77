// Package reckontest gives a test a Kubernetes API of its own, served by reckon.
//
//	config := reckontest.Start(t, "config/crd/bases")
//
// The server stops when the test ends. A test that fails prints the end of the cluster's
// timeline, and keeps the log.
package reckontest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/reckon/clients/go/internal/gates"
)

// timelineEvents is how much of the timeline a failed test prints.
const timelineEvents = 30

// Options says how to start a cluster. The zero value gives an empty one.
type Options struct {
	// Manifests are applied first: files, directories, kustomize directories and Helm charts.
	// A Chart's String gives one with values.
	Manifests []string
	// NoCollect turns garbage collection off, as it is under envtest.
	NoCollect bool
	// KubernetesVersion is a release such as "1.35"; by default the newest.
	// RECKON_KUBERNETES_VERSION overrides it.
	KubernetesVersion string
	// FeatureGates are the gates to switch. RECKON_FEATURE_GATES overrides them.
	FeatureGates map[string]bool
}

// Cluster is a running server.
type Cluster struct {
	// Config is an administrator's, with no rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file that says the same, for kubectl and Helm.
	Kubeconfig string
	// Log is the path that `reckon log`, `get` and the other reading commands take.
	Log string
}

// Start starts a cluster that has the given manifests, or fails the test.
func Start(t testing.TB, manifests ...string) *rest.Config {
	t.Helper()
	return Options{Manifests: manifests}.Start(t).Config
}

// Start starts a cluster, or fails the test. The log is kept if the test fails, or if
// RECKON_LOG_DIR names a directory to keep it in.
func (o Options) Start(t testing.TB) *Cluster {
	t.Helper()
	binary, err := Binary()
	if err != nil {
		t.Fatal(err)
	}
	keepIn := os.Getenv("RECKON_LOG_DIR")
	directory, err := newDirectory(keepIn)
	if err != nil {
		t.Fatalf("reckon: %v", err)
	}
	cluster := &Cluster{Kubeconfig: filepath.Join(directory, "kubeconfig"), Log: filepath.Join(directory, "log")}
	server, err := o.serve(binary, cluster)
	if err != nil {
		_ = os.RemoveAll(directory)
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.stop(); err != nil {
			t.Error(err)
		}
		for line := range strings.Lines(server.output.String()) {
			if strings.HasPrefix(line, "warning: ") {
				t.Logf("reckon: %s", strings.TrimSpace(line))
			}
		}
		if t.Failed() {
			t.Logf("the end of the cluster's timeline:\n%s\nall of it: reckon log %s", timelineEnd(binary, cluster.Log), cluster.Log)
		} else if keepIn == "" {
			_ = os.RemoveAll(directory)
		}
	})
	if cluster.Config, err = clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig); err != nil {
		t.Fatalf("reckon: %v", err)
	}
	cluster.Config.QPS = -1
	Mark(t, cluster.Config)
	return cluster
}

// Binary finds reckon: at $RECKON_BIN, or else on the PATH.
func Binary() (string, error) {
	name := os.Getenv("RECKON_BIN")
	if name == "" {
		name = "reckon"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot find reckon: %w\n"+
			"In a checkout of reckon, run `tools/reckon --help` to build it. "+
			"Then copy bazel-bin/cli/reckon to a directory on your PATH, or set RECKON_BIN to its path", err)
	}
	return path, nil
}

func (o Options) serve(binary string, cluster *Cluster) (*server, error) {
	manifests, err := withKustomizeRendered(o.Manifests, filepath.Dir(cluster.Log))
	if err != nil {
		return nil, fmt.Errorf("reckon: %w", err)
	}
	arguments := []string{"serve", cluster.Log, "--kubeconfig", cluster.Kubeconfig}
	for _, path := range manifests {
		arguments = append(arguments, "-f", path)
	}
	if o.NoCollect {
		arguments = append(arguments, "--no-collect")
	}
	// A flag overrides its variable, which is to override the test.
	if o.KubernetesVersion != "" {
		arguments = append(arguments, "--kubernetes-version", cmp.Or(os.Getenv("RECKON_KUBERNETES_VERSION"), o.KubernetesVersion))
	}
	if len(o.FeatureGates) > 0 {
		arguments = append(arguments, "--feature-gates", gates.Text(o.FeatureGates)+","+os.Getenv("RECKON_FEATURE_GATES"))
	}
	return startServer(exec.Command(binary, arguments...), cluster.Kubeconfig)
}

// newDirectory is not t.TempDir, which a failed test would lose.
func newDirectory(parent string) (string, error) {
	if parent != "" {
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(parent, "reckon-")
}

func timelineEnd(binary, log string) string {
	output, err := exec.Command(binary, "log", log).CombinedOutput()
	if err != nil {
		return fmt.Sprintf("reckon log: %v: %s", err, output)
	}
	lines := strings.Split(strings.TrimRight(string(output), "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-timelineEvents):], "\n")
}
