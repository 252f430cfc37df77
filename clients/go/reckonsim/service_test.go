//go:build go1.26

package reckonsim

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// cloud numbers its buckets, and keeps whose each is.
type cloud struct {
	Service
	owners map[string]any
	made   int
}

func newCloud() *cloud {
	c := &cloud{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /owners/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, c.create(r.PathValue("name"))) })
	mux.HandleFunc("GET /owners/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, c.find(r.PathValue("name"))) })
	c.Service = Service{Name: "cloud", Host: "cloud.example.com", Handler: mux, Resources: func() map[string]any { return c.owners }}
	return c
}

func (c *cloud) reset() { c.owners, c.made = map[string]any{}, 0 }

func (c *cloud) create(owner string) string {
	c.made++
	c.owners[fmt.Sprint(c.made)] = owner
	return fmt.Sprint(c.made)
}

func (c *cloud) find(owner string) string {
	for id, each := range c.owners {
		if each == owner {
			return id
		}
	}
	return ""
}

func (c *cloud) around(test Test) Test {
	test.Services, test.BeforeRun = []*Service{&c.Service}, c.reset
	return test
}

func fetch(method, url string) (string, error) {
	request, _ := http.NewRequest(method, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// bucketsOverHTTP gives each ConfigMap a bucket, and notes its ID.
func bucketsOverHTTP(looksFirst bool) Test {
	scenario := oneMap + "  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n"
	return newCloud().around(onParents(scenario, 250, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) (err error) {
		id, url := parent.Data["bucket"], "https://cloud.example.com/owners/"+parent.Name
		if id != "" {
			return nil
		}
		if looksFirst {
			if id, err = fetch(http.MethodGet, url); err != nil {
				return err
			}
		}
		if id == "" {
			if id, err = fetch(http.MethodPost, url); err != nil {
				return err
			}
		}
		parent.Data = map[string]string{"bucket": id}
		return c.Update(ctx, parent)
	}))
}

func TestAnHTTPServiceFailsLikeAnyRequest(t *testing.T) {
	test := bucketsOverHTTP(false)
	test.ScenarioText += "faults: [lost-answer]"
	found := find(t, test, "END/outsideresources.outside.reckon.dev/extra", "one too many", "called cloud: POST /owners/a: 200 OK",
		"FAULT lost-answer: its call to cloud, POST /owners/a, is carried out")
	if !found.Reproduced {
		t.Error("it did not replay")
	}
}

func TestInventedIDsMayDifferBetweenRuns(t *testing.T) {
	var orders []string
	test := bucketsOverHTTP(true)
	test.InProcess = true
	reset, resources := test.BeforeRun, test.Services[0].Resources
	test.BeforeRun = func() {
		orders = append(orders, fmt.Sprint(resources()))
		reset()
	}
	clean(t, test)
	if !slices.Contains(orders, "map[1:a 2:b]") || !slices.Contains(orders, "map[1:b 2:a]") {
		t.Errorf("the IDs never came in another order: %v", slices.Compact(orders))
	}
}

// bucketsByCall keeps a bucket for as long as its ConfigMap is there.
func bucketsByCall(finalizerFirst bool) Test {
	const finalizer = "example.com/bucket"
	fake := newCloud()
	return fake.around(onParents(oneMap+deleteMap, 250, func(ctx context.Context, c client.Client, parent *corev1.ConfigMap) error {
		var id string
		if err := fake.Read(ctx, "FindBucket", func() error { id = fake.find(parent.Name); return nil }); err != nil {
			return err
		}
		if parent.DeletionTimestamp != nil {
			if err := fake.Call(ctx, "DeleteBucket", func() error { delete(fake.owners, id); return nil }); err != nil {
				return err
			}
			controllerutil.RemoveFinalizer(parent, finalizer)
			return c.Update(ctx, parent)
		}
		controllerutil.AddFinalizer(parent, finalizer)
		if id == "" && finalizerFirst {
			// The update also proves that the cache is not behind.
			if err := c.Update(ctx, parent); err != nil {
				return err
			}
		}
		if id == "" {
			if err := fake.Call(ctx, "CreateBucket", func() error { fake.create(parent.Name); return nil }); err != nil {
				return err
			}
		}
		return c.Update(ctx, parent)
	}))
}

func TestWhatIsLeftInAServiceIsALeak(t *testing.T) {
	find(t, bucketsByCall(false), "LEAK/outsideresources.outside.reckon.dev", "OutsideResource cloud.1 outlives ConfigMap default/a", "created OutsideResource cloud.1")
	clean(t, bucketsByCall(true))
}

func TestAServiceThatCannotBeListedIsNoted(t *testing.T) {
	test := bucketsOverHTTP(true)
	test.Seeds, test.Services[0].Resources = 1, nil
	mustSay(t, clean(t, test).Text, "note: the Service cloud has no Resources")
}

func TestAHostThatIsNotFakedIsRefused(t *testing.T) {
	find(t, onParents(oneMap, 1, func(context.Context, client.Client, *corev1.ConfigMap) error {
		_, err := fetch(http.MethodGet, "https://forgotten.invalid/")
		return err
	}), "SETTLE/configmap/errors", "forgotten.invalid:443 was dialled, and refused: fake it with a reckonsim.Service")
}

func TestStateFromBeforeRunOutlivesACrashButNotARun(t *testing.T) {
	var starts []int
	test := onParents(oneMap+"faults: [crash]", 3, idle)
	test.Setup = with(test, func(ctrl.Manager) error { starts[len(starts)-1]++; return nil }).Setup
	test.BeforeRun = func() { starts = append(starts, 0) }
	clean(t, test)
	// A schedule ends with a restart, and the last two have a crash as well.
	if got, want := starts[len(starts)-3:], []int{2, 3, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want it to end in %v", starts, want)
	}
}
