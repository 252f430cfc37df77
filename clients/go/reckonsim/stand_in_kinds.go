//go:build go1.26

package reckonsim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// withStandInKinds gives the test's Manifests, after a file with the CRDs of its StandInKinds.
func (test Test) withStandInKinds(t T) ([]string, error) {
	if len(test.StandInKinds) == 0 {
		return test.Manifests, nil
	}
	var kinds []schema.GroupKind
	versions := map[schema.GroupKind][]string{}
	for _, object := range test.StandInKinds {
		kind, err := apiutil.GVKForObject(object, cmp.Or(test.Scheme, clientgoscheme.Scheme))
		if err != nil {
			return nil, fmt.Errorf("one of StandInKinds is not in the Scheme: %w", err)
		}
		known := versions[kind.GroupKind()]
		if known == nil {
			kinds = append(kinds, kind.GroupKind())
		}
		if !slices.Contains(known, kind.Version) {
			versions[kind.GroupKind()] = append(known, kind.Version)
		}
	}
	file, err := os.CreateTemp("", "reckon-stand-ins-*.json")
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = os.Remove(file.Name()) })
	for _, kind := range kinds {
		err = errors.Join(err, json.NewEncoder(file).Encode(standInCRD(kind, versions[kind])))
	}
	// First, so that a real CRD wins.
	return append([]string{file.Name()}, test.Manifests...), errors.Join(err, file.Close())
}

func standInCRD(kind schema.GroupKind, versions []string) any {
	type object = map[string]any
	var served []object
	for index, version := range versions {
		served = append(served, object{
			"name": version, "served": true, "storage": index == 0, "subresources": object{"status": object{}},
			"schema": object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
		})
	}
	scope := "Namespaced"
	if strings.HasPrefix(kind.Kind, "Cluster") && kind.Kind != "Cluster" {
		scope = "Cluster"
	}
	resource := plural(strings.ToLower(kind.Kind))
	return object{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		// A group that ends in k8s.io needs the annotation.
		"metadata": object{"name": resource + "." + kind.Group, "annotations": object{"api-approved.kubernetes.io": "unapproved, a stand-in"}},
		"spec":     object{"group": kind.Group, "scope": scope, "names": object{"kind": kind.Kind, "plural": resource}, "versions": served},
	}
}

var endsInConsonantAndY, endsInSibilant = regexp.MustCompile(`[^aeiou]y$`), regexp.MustCompile(`(s|x|z|ch|sh)$`)

// plural must agree with the operator's Role. That of apimachinery gives "gatewaies".
func plural(noun string) string {
	switch {
	case endsInConsonantAndY.MatchString(noun):
		return strings.TrimSuffix(noun, "y") + "ies"
	case endsInSibilant.MatchString(noun):
		return noun + "es"
	}
	return noun + "s"
}
