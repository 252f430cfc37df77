package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

type fakeRates struct {
	Merge float64 `json:"merge"`
	Apply float64 `json:"apply"`
}

// rate calls write with a new label each time. It must give the label that was stored.
func rate(duration time.Duration, write func(label string) (string, error)) (float64, error) {
	var start time.Time
	for count := 0; ; count++ {
		label := strconv.Itoa(count + 1)
		stored, err := write(label)
		if err != nil {
			return 0, err
		}
		if stored != label {
			return 0, fmt.Errorf("the fake client stored %q, not %q", stored, label)
		}
		// The first write also parses the client's schemas.
		if count == 0 {
			start = time.Now()
		} else if elapsed := time.Since(start); elapsed > duration {
			return float64(count) / elapsed.Seconds(), nil
		}
	}
}

func measureFake(path string, duration time.Duration) (rates fakeRates, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return rates, err
	}
	deployment, whole := &appsv1.Deployment{}, &unstructured.Unstructured{}
	for _, object := range []client.Object{deployment, whole} {
		if err := json.Unmarshal(text, object); err != nil {
			return rates, err
		}
		object.SetNamespace("default")
	}
	// The fake client's cost grows with its scheme, so this is its best case.
	scheme := runtime.NewScheme()
	if err := appsv1.AddToScheme(scheme); err != nil {
		return rates, err
	}
	ctx, cluster := context.Background(), fake.NewClientBuilder().WithScheme(scheme).Build()
	if err := cluster.Create(ctx, deployment); err != nil {
		return rates, err
	}

	rates.Merge, err = rate(duration, func(label string) (string, error) {
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{"revision":%q}}}`, label)
		err := cluster.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, patch))
		return deployment.Labels["revision"], err
	})
	if err != nil {
		return rates, err
	}
	rates.Apply, err = rate(duration, func(label string) (string, error) {
		applied, labels := whole.DeepCopy(), whole.GetLabels()
		labels["revision"] = label
		applied.SetLabels(labels)
		err := cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied),
			client.FieldOwner("applier"), client.ForceOwnership)
		return applied.GetLabels()["revision"], err
	})
	return rates, err
}
