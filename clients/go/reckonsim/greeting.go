//go:build go1.26

package reckonsim

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"example.com/reckon/clients/go/internal/gates"
	"example.com/reckon/clients/go/internal/overlay"
)

func nanoseconds(span time.Duration) string { return fmt.Sprintf("%dns", span) }

// greeting is the first message to reckon.
func (s *session) greeting() map[string]any {
	test := s.test
	var programs []map[string]any
	for _, each := range s.programs {
		entry := map[string]any{"name": each.name(), "trusted": each.Trusted, "webhooks": each.webhooks}
		// The files go with the replica that is to get the calls of the webhooks in them.
		if each.webhooks || each.Main != nil {
			entry["files"] = each.Manifests
		}
		if each.webhooks {
			entry["convertible"] = convertibleKinds(each.Scheme)
		}
		programs = append(programs, entry)
	}
	greeting := map[string]any{
		"protocol":     2,
		"hiddenTimers": true,
		"kustomizes":   true,
		"handles":      []string{"sigterm", "failed-discovery"},
		"strict":       test.Strict,
		"programs":     programs,
		"name":         s.search.Test,
		"test":         s.search.String(),
		"rawBodies":    true,
		"progress":     true,
		"workers":      test.Workers,
		"patience":     nanoseconds(s.patience()),
		"scenario":     test.Scenario,
		"scenarioText": test.ScenarioText,
		"files":        test.Manifests,
		"outside":      len(test.Services) > 0,
		"seeds":        test.Seeds,
		"stopAtFirst":  test.StopAtFirst,
		"logs":         cmp.Or(test.Logs, os.Getenv("RECKON_LOG_DIR")),
		"replay":       test.Replay,
		"guided":       test.Guided,
		"rerun":        s.rerun,
	}
	greeting["kubernetesVersion"], greeting["featureGates"] = test.KubernetesVersion, gates.Text(test.FeatureGates)
	if test.Keep != nil {
		greeting["keep"] = fmt.Sprint(*test.Keep) // As text, since the number 0 means none.
	}
	if test.Time != 0 {
		greeting["time"] = nanoseconds(test.Time)
	}
	if !s.stop.deadline.IsZero() {
		greeting["timeLeft"] = nanoseconds(time.Until(s.stop.deadline))
	}
	if len(s.link.child.ExtraFiles) > 0 {
		greeting["workerSocket"] = 3
	}
	if overlay.Active() {
		greeting["likelyCauses"] = "state that outlives a run, as in a package's variables; real I/O; or a log made by a plain `go test`"
	} else {
		greeting["likelyCauses"] = "map order, select or math/rand/v2, which `reckon test` makes deterministic and `go test` does not; or state that outlives a run"
	}
	return greeting
}
