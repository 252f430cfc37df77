//go:build go1.26

package reckonsim

import (
	"fmt"

	"example.com/reckon/clients/go/internal/gates"
	"example.com/reckon/clients/go/internal/overlay"
)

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
		"name":         s.name,
		"scenario":     test.Scenario,
		"scenarioText": test.ScenarioText,
		"files":        test.Manifests,
		"outside":      len(test.Services) > 0,
		"seeds":        test.Seeds,
		"stopAtFirst":  test.StopAtFirst,
		"logs":         test.Logs,
		"replay":       test.Replay,
		"guided":       test.Guided,
		"rerun":        s.rerun,
	}
	greeting["kubernetesVersion"], greeting["featureGates"] = test.KubernetesVersion, gates.Text(test.FeatureGates)
	if test.Keep != nil {
		greeting["keep"] = fmt.Sprint(*test.Keep) // As text, since the number 0 means none.
	}
	if test.Time != 0 {
		greeting["time"] = fmt.Sprintf("%dns", test.Time)
	}
	if overlay.Active() {
		greeting["likelyCauses"] = "state that outlives a run, as in a package's variables; real I/O; or a log made by a plain `go test`"
	} else {
		greeting["likelyCauses"] = "map order, select or math/rand/v2, which `reckon test` holds and `go test` does not; or state that outlives a run"
	}
	return greeting
}
