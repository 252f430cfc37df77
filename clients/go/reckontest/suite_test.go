package reckontest_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/reckon/clients/go/reckontest"
)

func TestASuiteTellsItsTestsAndActorsApart(t *testing.T) {
	cluster := reckontest.Options{}.Start(t)
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) {
			reckontest.Mark(t, cluster.Config)
			object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Data: map[string]string{"a": "1"}}
			create(t, reckontest.As(name+"-actor", reckontest.As("outer", cluster.Config)), object)
			if manager := object.ManagedFields[0].Manager; manager != "reckontest.test" {
				t.Errorf("the field manager became %q", manager)
			}
		})
	}
	binary, err := reckontest.Binary()
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(binary, "log", cluster.Log, "--test", "first").CombinedOutput()
	own := regexp.MustCompile(`began the test \S+/first\n.* first-actor +created ConfigMap default/first\n`)
	if err != nil || !own.Match(output) || strings.Contains(string(output), "second") {
		t.Errorf("reckon log: %v\n%s", err, output)
	}
}
