//go:build go1.26

package reckonsim

import (
	"example.com/reckon/clients/go/internal/kustomize"
	"example.com/reckon/clients/go/reckontest"
)

// Chart is a Helm chart with its values, release name and namespace. Its String goes in Manifests.
type Chart = reckontest.Chart

// greet sends the greeting, renders the kustomize directories that reckon then finds among the
// manifests, and gives the first command that follows.
func (l *link) greet(greeting map[string]any) (command, error) {
	next, err := l.exchange(greeting)
	for err == nil && next.Do == "kustomize" {
		text, failure := kustomize.Build(next.Directory)
		answer := map[string]string{"yaml": string(text)}
		if failure != nil {
			answer = map[string]string{"fail": failure.Error()}
		}
		next, err = l.exchange(answer)
	}
	return next, err
}
