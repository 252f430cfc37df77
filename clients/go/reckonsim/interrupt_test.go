//go:build go1.26

package reckonsim

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// strayOnFailure makes a Secret, and a stray one if that fails. It calls afterBugs at its second stray.
func strayOnFailure(afterBugs func()) Test {
	var bugs atomic.Int32
	test := onMaps(oneMap+"faults: [throttle, server-error, timeout]\n", 5000,
		func(ctx context.Context, c client.Client, _ ctrl.Request) (ctrl.Result, error) {
			result, err := createSecret(ctx, c, "wanted", "")
			if err != nil {
				_ = c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "stray"}})
				if bugs.Add(1) == 2 {
					afterBugs()
				}
			}
			return result, err
		})
	test.StopAtFirst = false
	return test
}

type overdue struct{ *testing.T }

func (overdue) Deadline() (time.Time, bool) { return time.Now(), true }

func TestASearchThatRunsOutOfTimeIsNoPass(t *testing.T) {
	_, err := strayOnFailure(func() {}).Explore(overdue{t})
	if err == nil {
		t.Fatal("want an error")
	}
	mustSay(t, err.Error(), "INTERRUPTED", "a longer -timeout")
}

func TestASignalEndsTheProgramOnceTheFindingsAreToldAndSaved(t *testing.T) {
	const variable = "RECKONSIM_INTERRUPTED_LOGS"
	if logs := os.Getenv(variable); logs != "" {
		test := strayOnFailure(func() { _ = syscall.Kill(-os.Getpid(), syscall.SIGTERM) })
		test.Logs = logs
		test.Run(t)
		return
	}
	logs := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+logs)
	// The child signals its whole group, as a terminal or a CI runner does.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := child.CombinedOutput()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Fatalf("want death by SIGTERM, got %v\n%s", err, output)
	}
	mustSay(t, string(output), "FOUND ", "stray", "interrupted by SIGTERM")
	if saved, _ := filepath.Glob(logs + "/*/HEAD"); len(saved) == 0 {
		t.Errorf("no log was saved in %s", logs)
	}
}
